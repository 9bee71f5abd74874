"""Reads that only a page needs. They are declared as verbs are, but no other surface lists them."""

from collections.abc import Sequence
from hashlib import sha256
from math import inf
from typing import TypeVar
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from vaultkit.core.proposals import PROPOSALS
from vaultkit.core.view import View
from vaultkit.declare.declaration import NoteName, verb
from vaultkit.features.recall import at
from vaultkit.index.read.activity import files_fingerprint
from vaultkit.index.read.commits import find_commits, record_of
from vaultkit.index.read.moments import latest_bound, validity_bounds
from vaultkit.index.read.node import Node
from vaultkit.index.read.succession import span_of
from vaultkit.results import Report
from vaultkit.showing.reading import Reading
from vaultkit.web.rendering import note_html, property_html

T = TypeVar("T")
# A slider has no more pixels than this to tell its stops apart.
_MOST_STOPS = 400
_MOST_RENDERED = 200_000
_MOST_IN_LINE = 30


class Fact(Struct, frozen=True):
    """A note of a supersession chain, and the spans in which it is the valid one, in Unix seconds."""

    path: str
    name: str
    spans: list[tuple[float | None, float | None]]


class ShownNote(Report, frozen=True, kw_only=True):
    note: Reading  # without its body
    html: str
    properties: dict[str, str]  # as HTML
    line: list[Fact]
    obsidian: str


class Stop(Struct, frozen=True):
    commit: str
    time: float
    actor: str
    role: str
    subject: str


class State(Report, frozen=True, kw_only=True):
    mark: str  # another one whenever the page may have something new to show
    name: str = ""
    zone: str = ""
    commits: list[Stop] = []
    turns: list[float] = []  # when something starts or stops being true


@verb
def page_note(view: View, name: NoteName) -> ShownNote:
    """What `at` reads, as HTML, with when it and the notes of its supersession chain are valid."""
    reading = at.function(view, name)
    assert isinstance(reading, Reading)
    node, body = view.file(reading.path), reading.body[:_MOST_RENDERED]
    cut = ("Only the start of this long note is shown.",) if body != reading.body else ()
    return ShownNote(
        note=replace(reading, body="", properties={}, notices=()),
        html=note_html(view, reading.path, body, as_source=bool(node and node.kind != "note")),
        properties={key: property_html(view, reading.path, each) for key, each in reading.properties.items()},
        line=_line(view, node) if node else [],
        obsidian=f"obsidian://open?path={quote(str(view.workspace.root / reading.path), safe='')}",
        notices=reading.notices + cut,
    )


@verb
def page_state(view: View, seen: str = "") -> State:
    """The stops of the two sliders, or the mark alone if it is the one last seen."""
    store = view.index.store
    signs = files_fingerprint(view), store.head(), store.refs(PROPOSALS), view.index.has_past
    mark = sha256(repr((signs, latest_bound(view.index, view.moment))).encode()).hexdigest()[:16]
    if mark == seen:
        return State(mark=mark)
    # A long history is indexed in the background; the present does not wait for it.
    positions = find_commits(view.at_present())[::-1] if view.index.has_past else []
    commits = [record_of(view, position) for position in _spread(positions)]
    return State(
        mark=mark,
        name=view.workspace.root.name,
        zone=str(view.zone),
        commits=[Stop(each.id, each.time, each.actor, each.role, each.subject) for each in commits],
        turns=_spread(validity_bounds(view.index)),
    )


def _spread(stops: Sequence[T]) -> list[T]:
    """Evenly many of them, the first and the last included."""
    if len(stops) <= _MOST_STOPS:
        return list(stops)
    return [stops[step * (len(stops) - 1) // (_MOST_STOPS - 1)] for step in range(_MOST_STOPS)]


def _line(view: View, node: Node) -> list[Fact]:
    succession = view.succession(node)
    notes = view.joined_notes(node)
    ordered = sorted(notes, key=lambda each: (span_of(each.valid_from, each.valid_to), each.path))
    first = max(ordered.index(node) - _MOST_IN_LINE // 2, 0)
    facts = []
    for each in ordered[first : first + _MOST_IN_LINE]:
        spans = [span_of(each.valid_from, each.valid_to)]
        for mask_start, mask_end in succession.masks.get(each.version, ()):
            if mask_start < mask_end:
                parts = (((start, min(end, mask_start)), (max(start, mask_end), end)) for start, end in spans)
                spans = [(start, end) for pair in parts for start, end in pair if start < end]
        open_ended = [(None if start == -inf else start, None if end == inf else end) for start, end in spans]
        facts.append(Fact(each.path, each.name, open_ended))
    return facts
