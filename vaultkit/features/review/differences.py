"""What changed in a note's meaning: its name, properties, edges, validity and words."""

from collections.abc import Iterator
from typing import Any, TypeVar

from msgspec import Struct

from vaultkit.core.view import View
from vaultkit.features.review.word_diff import Piece, marked_up, word_diff
from vaultkit.index.kinds import PARSED_KINDS
from vaultkit.index.read.history import Step
from vaultkit.index.read.node import Node, name_of
from vaultkit.notes.identity import is_identity
from vaultkit.notes.note import DEFAULT_WEIGHT, NOT_EDGES, Note
from vaultkit.notes.property_spellings import shown_spellings
from vaultkit.notes.text import clean
from vaultkit.results import Item
from vaultkit.showing.reading import property_text
from vaultkit.store import File


class PropertyChange(Struct, frozen=True, omit_defaults=True):
    name: str
    before: Any  # None if it was not there
    after: Any
    incidental: bool = False  # the UUID of a note that comes, goes or moves, which is not worth showing
    spelt_before: str | None = None  # where the file says more than the value: 01234 for 1234
    spelt_after: str | None = None

    def _text(self) -> str:
        before = self.spelt_before or property_text(self.before)
        after = self.spelt_after or property_text(self.after)
        if self.before is None or self.after is None:
            return f"+ {self.name}: {after}" if self.before is None else f"- {self.name}: {before}"
        return f"{self.name}: {before} -> {after}"


class WrittenEdge(Struct, frozen=True):
    edge_type: str
    target: str  # as the link spells it
    weight: float
    valid_from: str | None
    valid_to: str | None

    def _text(self) -> str:
        weight = f"{self.weight:g}" if self.weight != DEFAULT_WEIGHT else None
        more = {"weight": weight, "from": self.valid_from, "until": self.valid_to}
        details = "".join(f", {name} {value}" for name, value in more.items() if value)
        return f"edge {self.edge_type} {self.target}{details}"


class NoteChange(Item, frozen=True, kw_only=True):
    path: str
    name: str
    change: str  # created, edited, renamed or removed
    old_path: str | None = None  # before a rename
    properties: list[PropertyChange] = []
    edges_added: list[WrittenEdge] = []
    edges_removed: list[WrittenEdge] = []
    was_valid: bool | None = None  # None where there is no note, and in a proposal
    valid: bool | None = None
    body: list[Piece] = []  # empty if the body is the same
    remark: str | None = None  # on a change that is in none of the above, such as one of line endings

    def _title(self) -> str:
        marks = [f"renamed from {self.old_path}" if self.old_path else self.change]
        if self.valid is not None and self.valid != (self.was_valid is not False):
            marks.append(
                "valid again" if self.valid else "no longer valid" if self.was_valid else "not valid"
            )
        return " · ".join((self.path, *marks))

    def _details(self) -> Iterator[str]:
        yield from (each._text() for each in self.properties if not each.incidental)
        yield from (f"+ {edge._text()}" for edge in self.edges_added)
        yield from (f"- {edge._text()}" for edge in self.edges_removed)
        if self.body:
            yield marked_up(self.body)
        if self.remark:
            yield self.remark

    def _cells(self) -> dict[str, str]:
        return {"note": self._title(), "change": "\n".join(self._details())}

    def _text(self) -> str:
        return "\n".join((self._title(), *self._details())).replace("\n", "\n  ")


ChangeT = TypeVar("ChangeT", bound=NoteChange)


def describe_step(view: View, step: Step, shape: type[ChangeT], /, **more: Any) -> ChangeT:
    """Validity is judged at the view's `valid_at`, by what the vault knew before and after."""

    def side(node: Node | None, position: int) -> tuple[File | None, bool | None]:
        if node is None:
            return None, None
        then = view.but(position=position, valid_at=view.moment if view.valid_at is None else view.valid_at)
        data = then.data(node) if node.has_text and _is_shown(view, node.path) else b""
        return File(node.path, data), then.is_valid(node)

    (before, was_valid), (after, valid) = side(step.before, step.since), side(step.after, step.position)
    return describe(view, before, after, shape, was_valid=was_valid, valid=valid, **more)


def describe(
    view: View, before: File | None, after: File | None, shape: type[ChangeT], /, **more: Any
) -> ChangeT:
    path = next(file.path for file in (after, before) if file)
    old_path = before.path if before and before.path != path else None
    (old, old_body), (new, new_body) = _parsed(view, before), _parsed(view, after)
    old_edges, new_edges = _edges(view, old), _edges(view, new)
    change = "removed" if not after else "created" if not before else "renamed" if old_path else "edited"
    properties = list(_property_changes(old, new, change, _spellings(before, old), _spellings(after, new)))
    remark = _remark(view, before, after) if before and after else None
    if before and after and not properties and old_body == new_body and _is_shown(view, path):
        # Only the way in which the frontmatter is written may differ: a comment, quotes, the order.
        old_body, new_body = _text(before), _text(after)
    return shape(
        path=path,
        name=name_of(path),
        change=change,
        old_path=old_path,
        properties=properties,
        edges_added=[edge for edge in new_edges if edge not in old_edges],
        edges_removed=[edge for edge in old_edges if edge not in new_edges],
        body=word_diff(old_body, new_body) if old_body != new_body else [],
        remark=remark,
        **more,
    )


def _property_changes(
    old: Note, new: Note, change: str, old_spellings: dict[str, str], new_spellings: dict[str, str]
) -> Iterator[PropertyChange]:
    """A property without a value says nothing, nor does an empty one of a note that comes or goes whole."""
    whole = change in ("created", "removed")
    for name in old.properties | new.properties:
        before, after = old.properties.get(name), new.properties.get(name)
        is_empty = (after if before is None else before) in ("", [], {})
        was_spelt, is_spelt = old_spellings.get(name), new_spellings.get(name)
        # repr, since 1 == True.
        if (repr(before), was_spelt) != (repr(after), is_spelt) and not (whole and is_empty):
            incidental = change != "edited" and is_identity(name, after or before)
            yield PropertyChange(name, before, after, incidental, was_spelt, is_spelt)


def _spellings(file: File | None, note: Note) -> dict[str, str]:
    return shown_spellings(_text(file)) if file and note.properties else {}


def _remark(view: View, before: File, after: File) -> str | None:
    if before.path != after.path:
        return None
    if not _is_shown(view, after.path) or not (before.data or after.data):
        return "Its contents changed, and cannot be shown."
    if before.data == after.data or _text(before) != _text(after):
        return None
    old, new = _line_endings(before.data), _line_endings(after.data)
    if old != new:
        return f"Line endings changed from {old} to {new}."
    return "Only line endings or the byte order mark changed."


def _line_endings(data: bytes) -> str:
    both = data.count(b"\r\n")
    counts = {"CRLF": both, "LF": data.count(b"\n") - both, "CR": data.count(b"\r") - both}
    return " and ".join(name for name, count in counts.items() if count)


def _is_shown(view: View, path: str) -> bool:
    return view.index.rules.kind(path) in PARSED_KINDS or path.lower().endswith(".base")


def _text(file: File) -> str:
    return clean(file.data.decode("utf-8-sig", errors="replace"))


def _parsed(view: View, file: File | None) -> tuple[Note, str]:
    from vaultkit.notes.parse import parse_note

    if file is None or not _is_shown(view, file.path):
        return Note(), ""
    text = _text(file)
    note = parse_note(text, view.zone) if view.index.rules.kind(file.path) in ("note", "template") else Note()
    # Frontmatter that cannot be read has no properties to compare, so it is compared as text.
    broken = any(problem.kind == "bad_yaml" for problem in note.problems)
    return note, text if broken else text[note.body_start :]


def _edges(view: View, note: Note) -> dict[WrittenEdge, None]:
    return dict.fromkeys(
        WrittenEdge(
            link.edge_type, link.target, link.weight, view.time(link.valid_from), view.time(link.valid_to)
        )
        for link in note.links
        if link.target and link.edge_type not in NOT_EDGES
    )
