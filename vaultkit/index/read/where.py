"""Conditions on notes, as SQL over the version `v`. Values are always bound, never spliced in."""

from collections.abc import Iterable
from typing import Any, Literal
from unicodedata import normalize

from msgspec import Struct, json

from vaultkit.index.schema import SEVERAL
from vaultkit.index.scope import Membership
from vaultkit.notes.names import fold
from vaultkit.notes.resolution import name_key

Mark = Literal["pinned", "protected", "includes", "problem", "shared", "team", "done_checkbox"]


class Where(Struct, frozen=True):
    sql: str = "1"
    values: tuple[Any, ...] = ()

    def __and__(self, other: "Where") -> "Where":
        return Where(f"{self.sql} AND {other.sql}", self.values + other.values)

    def __or__(self, other: "Where") -> "Where":
        return Where(f"(({self.sql}) OR ({other.sql}))", self.values + other.values)

    def __invert__(self) -> "Where":
        return Where(f"NOT coalesce(({self.sql}), 0)", self.values)


EVERYTHING = Where()
HAS_OPEN_TODOS = Where("v.open_todos > 0")
_HAS_TERM = "v.content IN (SELECT content FROM terms WHERE kind = ? AND value = ?)"
_PROBE_TERM = "EXISTS (SELECT 1 FROM terms WHERE kind = ? AND value = ? AND content = v.content)"


def one_of(column: Literal["type", "tier", "layer", "status", "key", "kind"], *values: str) -> Where:
    test = f"v.{column} IN ({', '.join('?' * len(values))})"
    # SQLite has no statistics on these, so it is told that most notes are warm and most files are notes.
    if column == "layer" and "warm" in values:
        test = f"+{test}"
    if column == "kind" and "note" not in values:
        test += " AND v.kind != 'note'"
    return Where(test, tuple(normalize("NFC", each.lower()) for each in values))


def among(column: str, values: Iterable[int] | Iterable[str]) -> Where:
    """For any number of values, which SQLite would not take as so many parameters."""
    return Where(f"{column} IN (SELECT value FROM json_each(?))", (json.encode(list(values)).decode(),))


def has_term(kind: Literal["mark", "tag", "alias", "own_id", "initiative", "property"], value: str) -> Where:
    return Where(_HAS_TERM, (kind, name_key(value) if kind == "initiative" else fold(value)))


def marked(mark: Mark) -> Where:
    return has_term("mark", mark)


def tagged(tag: str) -> Where:
    """Nested tags count too."""
    return has_term("tag", tag.removeprefix("#").strip("/"))


def in_folder(folder: str) -> Where:
    prefix = fold(folder.replace("\\", "/").strip("/")).removeprefix("./")
    if prefix in ("", "."):
        return EVERYTHING
    if prefix.isascii() and "ss" not in prefix:  # ß folds to ss
        # SQLite's own LIKE knows the case of ASCII letters only, but is many times faster.
        escaped = prefix.replace("!", "!!").replace("%", "!%").replace("_", "!_")
        return Where("v.path LIKE ? ESCAPE '!'", (f"{escaped}/%",))
    return Where("instr(fold(v.path), ?) = 1", (f"{prefix}/",))


def member_of(members: Membership, *, few: bool = True) -> Where:
    """With `few`, each row's tags are probed, which suits a query that a limit or a condition cuts short."""
    alone, among_others = naming(members.key)
    where = alone | among_others | Where("v.path IS ?", (members.hub,))
    for tag in members.tags:
        where |= Where(_PROBE_TERM if few else _HAS_TERM, ("tag", fold(tag)))
    for folder in members.folders:
        where |= in_folder(folder)
    return where


def naming(key: str) -> tuple[Where, Where]:
    """The notes that name this initiative alone, and those that name it among others."""
    several = Where("v.initiative = ?", (SEVERAL,))
    return Where("v.initiative = ?", (key,)), several & Where(_PROBE_TERM, ("initiative", key))
