"""The reads behind the note panel. They are declared as verbs are, but no other surface lists them."""

from math import inf
from typing import Any
from urllib.parse import quote

import msgspec
from msgspec import Struct

from vaultkit.core.view import View
from vaultkit.declare.declaration import verb
from vaultkit.errors import VaultError
from vaultkit.index.kinds import ending_of
from vaultkit.index.read.history import steps_of
from vaultkit.index.read.node import Node
from vaultkit.index.read.succession import span_of
from vaultkit.notes.identity import is_identity
from vaultkit.notes.property_spellings import with_spelt_numbers
from vaultkit.results import NoteRef, Report
from vaultkit.showing.events import Event, event, summary
from vaultkit.showing.reading import data_within_limit
from vaultkit.web.rendering import PICTURES, Rendering, TableChoice, file_html, property_html, revision
from vaultkit.web.tracking import TrackedNote, holding_instead

_MOST_IN_LINE = 30
_MOST_VERSIONS = 50


class Fact(Struct, frozen=True):
    """A note of a supersession chain, and the spans in which it is the valid one, in Unix seconds."""

    path: str
    name: str
    spans: list[tuple[float | None, float | None]]


class Version(Event, frozen=True, kw_only=True):
    path: str
    summary: str


class ShownNote(Report, frozen=True, kw_only=True):
    note: NoteRef | None = None  # None if it is not in the vault at this time
    instead: NoteRef | None = None  # what holds in its place
    blob: str = ""
    hidden: bool = False
    html: str = ""
    properties: dict[str, str] = {}  # as HTML
    attachments: dict[str, str] = {}  # the revision of each that is shown, by path
    line: list[Fact] = []
    obsidian: str = ""
    versions: list[Version] = []  # the latest, also those after `when`
    version_count: int = 0
    last_known: Event | None = None  # if it is not there, the nearest commit that has it


class Picture(Report, frozen=True, kw_only=True):
    media_type: str
    data: bytes


class Revisions(Report, frozen=True, kw_only=True):
    attachments: dict[str, str]


class Hidden(Report, frozen=True, kw_only=True):
    paths: list[str]


@verb
def page_note(
    view: View,
    path: str,
    blob: str = "",
    committed_as: str = "",
    part: str = "",
    follow: bool = False,
    tables: dict[str, Any] | None = None,
) -> ShownNote:
    """A file as HTML, whatever it is called at this time.

    `blob` tells it from others that had its path, and `committed_as` is its path in the last commit.
    With `follow`, a note that is not true gives way to the one of its line that is.
    """
    tracked = TrackedNote(view, path, blob, committed_as)
    if not (node := tracked.node):
        return _missing(view, tracked)
    instead = None if view.is_valid(node) else holding_instead(view, node)
    if follow and instead:
        node, instead = instead, None
    rendering, note = Rendering(view, _choices(tables)), view.note(node)
    spelt = with_spelt_numbers(view.text(node)) if node.kind == "note" and note.properties else {}
    properties = {
        name: property_html(rendering, node, name, value)
        for name, value in (note.properties | spelt).items()
        if not is_identity(name, value)
    }
    notices = [f"{problem.kind}: {problem.detail}" for problem in note.problems[:3]]
    try:
        html = file_html(rendering, node, part)
    except VaultError as error:
        html, notices = "", [error.message]
    if rendering.is_cut:
        notices.append("This note is long, or embeds much. Not all of it is shown.")
    versions, count = _versions(view, node)
    return ShownNote(
        note=view.ref(node),
        instead=view.ref(instead) if instead else None,
        blob=node.blob,
        hidden=bool(node.hidden),
        html=html,
        properties=properties,
        attachments=rendering.attachments,
        line=_line(view, node),
        obsidian=f"obsidian://open?path={quote(str(view.workspace.root / node.path), safe='')}",
        versions=versions,
        version_count=count,
        notices=tuple(notices),
    )


@verb
def page_picture(view: View, path: str) -> Picture:
    """The bytes of a picture."""
    node, media_type = view.file(path), PICTURES.get(ending_of(path))
    if not node or node.kind == "ignored" or not media_type:
        raise VaultError("not_found", f"There is no picture {path[:200]}.")
    return Picture(media_type=media_type, data=data_within_limit(view, node))


@verb
def page_revisions(view: View, paths: list[str]) -> Revisions:
    """The revisions of these attachments, by which the page tells that one has been saved."""
    return Revisions(attachments={path: revision(view, node) for path in paths if (node := view.file(path))})


@verb
def page_hidden(view: View, paths: list[str]) -> Hidden:
    """Those of these files that are hidden from agents."""
    return Hidden(paths=[path for path in paths if (node := view.file(path)) and node.hidden])


def _choices(tables: dict[str, Any] | None) -> dict[str, TableChoice]:
    try:
        return msgspec.convert(tables or {}, dict[str, TableChoice])
    except msgspec.ValidationError as error:
        raise VaultError("usage", f"tables: {error}.") from error


def _missing(view: View, tracked: TrackedNote) -> ShownNote:
    if not (nearest := tracked.nearest):
        return ShownNote()
    versions, count = _versions(view, nearest)
    believed = tracked.believed_instead()
    return ShownNote(
        instead=view.ref(believed) if believed else None,
        versions=versions,
        version_count=count,
        last_known=event(view, nearest.first, Event) if nearest.is_committed else None,
    )


def _versions(view: View, node: Node) -> tuple[list[Version], int]:
    today = view.at_present()
    steps = steps_of(today, node)
    latest = [
        event(today, step.position, Version, path=step.path, summary=summary(today, step))
        for step in steps[:_MOST_VERSIONS]
    ]
    return latest, len(steps)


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
