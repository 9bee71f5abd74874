"""Recall: verbs that read one note."""

from collections.abc import Iterator
from itertools import groupby
from typing import Annotated

from msgspec.structs import asdict, replace

from vaultkit.core.linked_part import name_and_part
from vaultkit.core.lookup import ANY_FILE, lookup, resolve, resolve_ever
from vaultkit.core.view import View
from vaultkit.declare.declaration import NoteName, verb
from vaultkit.errors import VaultError
from vaultkit.features.query import with_embeds
from vaultkit.index.read.edges import incoming, inherited, is_live, outgoing
from vaultkit.index.read.history import steps_at, steps_of
from vaultkit.index.read.links import Edge
from vaultkit.index.read.moments import commit_position
from vaultkit.index.read.node import Node
from vaultkit.index.read.page import Page
from vaultkit.notes.note import DEFAULT_WEIGHT
from vaultkit.results import Listing, NoteRef, NoteReport
from vaultkit.showing.entries import opening
from vaultkit.showing.events import Event, event, summary
from vaultkit.showing.reading import Reading, read_commit, read_file


class Recalled(NoteReport, frozen=True, kw_only=True):
    id: str | None

    def _lines(self) -> Iterator[str]:
        yield " · ".join((self.path, f"id {self.id}" if self.id else "no id", *self._marks()))


class Neighbour(NoteRef, frozen=True, kw_only=True):
    edge_type: str
    weight: float = DEFAULT_WEIGHT
    via: str | None = None  # the superseded note that the edge really points at

    def _marks(self) -> list[str]:
        weight = [f"weight {self.weight:g}"] if self.weight != DEFAULT_WEIGHT else []
        return super()._marks() + weight + ([f"to the earlier {self.via}"] if self.via else [])


class Drilled(NoteReport, frozen=True, kw_only=True):
    excerpt: str
    outgoing: list[Neighbour]
    incoming: list[Neighbour]
    outgoing_total: int
    incoming_total: int
    not_valid: int = 0
    offset: int = 0

    def _lines(self, most: int | None = None) -> Iterator[str]:
        yield " · ".join((self.path, *self._marks()))
        yield f"  {self.excerpt}"
        sides = (
            ("outgoing", self.outgoing, self.outgoing_total),
            ("incoming", self.incoming, self.incoming_total),
        )
        for side, neighbours, total in sides:
            end = self.offset + len(neighbours[:most])
            yield f"{side}: {total}" + (f" (offset={end} for more)" if end < total else "")
            for edge_type, group in groupby(neighbours[:most], key=lambda each: each.edge_type):
                yield f" {edge_type}"
                yield from (f"  {each._text()}" for each in group)
        if self.not_valid:
            yield f"({self.not_valid} not valid, left out)"

    def _fitted(self, size: int) -> str:
        most = max(len(self.outgoing), len(self.incoming))
        while len((text := "\n".join(self._lines(most))).encode()) > size and most > 1:
            most = most * 3 // 4
        return text


class Version(Event, frozen=True, kw_only=True):
    path: str
    change: str  # created, edited, renamed or removed
    summary: str

    def _cells(self) -> dict[str, str]:
        cells = super()._cells()
        return cells | {"what": f"{self.verb or self.subject}: {self.summary}"}


@verb(everyday=True)
def at(
    view: View,
    name: NoteName,
    heading: Annotated[str | None, "Only this section or ^block"] = None,
    offset: Annotated[int, "In characters"] = 0,
) -> Reading:
    """Read a note in full. With valid_at, reads the version of the fact that was true then.

    Also reads a template, a base, a canvas, an image, a PDF's text, a daily note (@today) or a commit.
    """
    if position := _commit_named(view, name):
        return read_commit(view, position, offset)
    name, heading = name_and_part(view, name, heading)
    named = resolve(view, name, ANY_FILE)
    if view.is_valid(named) or not (current := _valid_in_its_place(view, named)):
        return _read(view, named, heading, offset)
    if view.valid_at_given:
        shown, notice = current, f'This held then, in place of "{named.name}".'
    else:
        shown, notice = named, f'What holds instead is "{view.handle(current)}".'
    reading = _read(view, shown, heading, offset)
    return replace(reading, notices=(notice, *reading.notices))


@verb
def recall(view: View, name: NoteName) -> Recalled:
    """Turn an exact name into its id and path."""
    node = resolve(view, name)
    return view.ref(node, Recalled, id=view.note(node).id)


@verb(everyday=True)
def drill(view: View, page: Page, name: NoteName) -> Drilled:
    """An excerpt of a note and its links and backlinks, by edge type."""
    if position := _commit_named(view, name):
        return _drilled_commit(view, page, position)
    node = resolve(view, name, ANY_FILE)
    edges_out, edges_in = outgoing(view, node), incoming(view, node) + inherited(view, node)
    live_out, live_in = ([edge for edge in edges if is_live(view, edge)] for edges in (edges_out, edges_in))

    def neighbour(edge: Edge, other: Node, via: str | None = None) -> Neighbour:
        return view.ref(other, Neighbour, edge_type=edge.type, weight=edge.weight, via=via)

    def source(edge: Edge) -> Neighbour:
        return neighbour(edge, edge.source, edge.target.name if edge.target != node else None)

    return view.ref(
        node,
        Drilled,
        excerpt=opening(view, node),
        outgoing=[neighbour(edge, edge.target) for edge in page.cut(live_out)],
        incoming=[source(edge) for edge in page.cut(live_in)],
        outgoing_total=len(live_out),
        incoming_total=len(live_in),
        not_valid=len(edges_out) + len(edges_in) - len(live_out) - len(live_in),
        offset=page.offset,
    )


@verb(everyday=True)
def history(view: View, page: Page, name: NoteName) -> Listing[Version]:
    """Each version of a note, newest first: when, who, why, what changed. Works on forgotten notes too."""
    node = resolve_ever(view, name)
    steps = steps_of(view, node)
    items = [
        event(view, step.position, Version, path=step.path, change=step.change, summary=summary(view, step))
        for step in page.cut(steps)
    ]
    edited = view.is_present and not node.is_committed
    notices = ("It also has a hand edit that is not committed yet.",) if edited else ()
    return Listing(items=items, total=len(steps), offset=page.offset, notices=notices)


def _valid_in_its_place(view: View, node: Node) -> Node | None:
    valid = filter(view.is_valid, view.joined_notes(node))
    return max(valid, key=lambda each: each.valid_from or float("-inf"), default=None)


def _read(view: View, node: Node, heading: str | None, offset: int) -> Reading:
    return with_embeds(view, node, read_file(view, node, heading, offset))


def _commit_named(view: View, name: str) -> int | None:
    if not name.strip().isalnum() or lookup(view, name, ANY_FILE):
        return None
    try:
        commit = commit_position(view.index, name)
    except VaultError as error:
        if error.code == "not_found":
            return None
        raise
    return commit[0] if commit else None


def _drilled_commit(view: View, page: Page, position: int) -> Drilled:
    commit, steps = read_commit(view, position), steps_at(view, position)
    touched = [
        view.but(position=node.first).ref(node, Neighbour, edge_type=step.change)
        for step in page.cut(steps)
        if (node := step.after or step.before)
    ]
    shared = {name: value for name, value in asdict(commit).items() if name in NoteRef.__struct_fields__}
    return Drilled(
        **shared, excerpt=commit.name, outgoing=touched, incoming=[], outgoing_total=len(steps),
        incoming_total=0, offset=page.offset,
    )  # fmt: skip
