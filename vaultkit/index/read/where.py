"""Conditions on notes, as SQL over the version `v`. Values are always bound, never spliced in."""

from collections.abc import Iterable
from functools import reduce
from operator import or_
from typing import Any, Literal
from unicodedata import normalize

from msgspec import Struct, json

from vaultkit.index.schema import PULLED, SEVERAL
from vaultkit.index.scope import Membership
from vaultkit.notes.names import fold
from vaultkit.notes.resolution import name_key

Mark = Literal["anchors", "pinned", "protected", "includes", "problem", "shared", "team", "checkbox"]


class Where(Struct, frozen=True):
    sql: str = "1"
    values: tuple[Any, ...] = ()
    needs_past: bool = False  # It tests what only the history can tell.

    def __and__(self, other: "Where") -> "Where":
        return self._joined(f"{self.sql} AND {other.sql}", other)

    def __or__(self, other: "Where") -> "Where":
        return self._joined(f"(({self.sql}) OR ({other.sql}))", other)

    def __invert__(self) -> "Where":
        return Where(f"NOT coalesce(({self.sql}), 0)", self.values, self.needs_past)

    def _joined(self, sql: str, other: "Where") -> "Where":
        return Where(sql, self.values + other.values, self.needs_past or other.needs_past)


EVERYTHING = Where()
HAS_OPEN_TODOS = Where("v.open_todos > 0")
NOTES = Where("v.kind = 'note'")
IS_PULLED = Where(f"v.flags & {PULLED}")
# As a range of the terms, which is quicker than to test every note's flags.
HAS_CHECKS = Where(
    "v.content IN (SELECT content FROM terms WHERE kind = 'property' AND value GLOB 'check_*')"
)
# Going by names alone: `doubts` says whether the link is a live edge to this note.
MAY_BE_DOUBTED = Where(
    "v.key IN (SELECT key FROM links INDEXED BY links_contradicts WHERE type = 'contradicts')"
)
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


def with_versions(versions: Iterable[int]) -> Where:
    return among("v.id", versions)


def with_id(note_id: str) -> Where:
    return Where("v.note_id = ?", (fold(note_id),))


def with_name(name: str) -> Where:
    return Where("v.key = ?", (name_key(name),))


def changed_after(position: int) -> Where:
    return Where("v.first > ?", (position,), needs_past=True)


def unchanged_since(position: int) -> Where:
    return Where("v.first <= ?", (position,), needs_past=True)


def path_ends_with(*endings: str) -> Where:
    return reduce(or_, (_path_like(f"%{_escaped(ending)}") for ending in endings))


def path_contains(text: str) -> Where:
    return _path_like(f"%{_escaped(text)}%")


def under(folder: str) -> Where:
    """As `in_folder`, but spelt exactly, which lets it be read from an index."""
    return Where("v.path > ? AND v.path < ?", (f"{folder}/", f"{folder}0"))  # "0" follows "/"


def has_term(
    kind: Literal["mark", "tag", "alias", "own_id", "initiative", "property", "field", "from"], value: str
) -> Where:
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
        return _path_like(f"{_escaped(prefix)}/%")
    return Where("instr(fold(v.path), ?) = 1", (f"{prefix}/",))


def member_of(members: Membership, *, few: bool = True) -> Where:
    """With `few`, each row's tags are probed, which suits a query that a limit or a condition cuts short."""
    return reduce(or_, ways_to_belong(members, few=few))


def ways_to_belong(members: Membership, *, few: bool) -> list[Where]:
    """Being the hub, naming the initiative, and then each tag and folder that the hub includes."""
    return [
        Where("v.path IS ?", (members.hub,)),
        or_(*naming(members.key)),
        *(Where(_PROBE_TERM if few else _HAS_TERM, ("tag", fold(tag))) for tag in members.tags),
        *map(in_folder, members.folders),
    ]


def naming(key: str) -> tuple[Where, Where]:
    """The notes that name this initiative alone, and those that name it among others."""
    several = Where("v.initiative = ?", (SEVERAL,))
    return Where("v.initiative = ?", (key,)), several & Where(_PROBE_TERM, ("initiative", key))


def _path_like(pattern: str) -> Where:
    # SQLite's own LIKE knows the case of ASCII letters only, but is many times faster than `fold`.
    return Where("v.path LIKE ? ESCAPE '!'", (pattern,))


def _escaped(text: str) -> str:
    return text.replace("!", "!!").replace("%", "!%").replace("_", "!_")
