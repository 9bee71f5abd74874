"""A file as `at` returns it: in full, by section, or from an offset."""

from collections.abc import Iterator
from hashlib import sha256
from typing import Any

import msgspec

from vaultkit.config import CONFIG_FILE, MAX_FILE_BYTES
from vaultkit.core.view import View
from vaultkit.errors import VaultError
from vaultkit.index.kinds import ending_of
from vaultkit.index.read.history import steps_at
from vaultkit.index.read.node import Node
from vaultkit.index.read.pdfs import is_extracted, whole_extract
from vaultkit.notes.identity import is_identity
from vaultkit.notes.note import Note, Problem
from vaultkit.notes.property_spellings import shown_spellings
from vaultkit.notes.sections import section_span
from vaultkit.notes.text import decode
from vaultkit.results import CUT_NOTICE_BYTES, NoteReport, clip
from vaultkit.showing.events import Event, event, summary
from vaultkit.showing.tables import Embed

IMAGES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
}
# The first line of a reply says these already.
_IN_THE_MARKS = frozenset({"type", "layer", "status", "valid_from", "valid_to"})


class Reading(NoteReport, frozen=True, kw_only=True):
    id: str | None = None
    body: str
    properties: dict[str, Any]
    spellings: dict[str, str] = {}  # where the file says more than the value: 01234 for 1234
    hash: str
    offset: int = 0
    outline: list[str] = []
    media_type: str | None = None
    image: bytes | None = None
    embeds: list[Embed] = []  # the bases and queries in `body`

    def _head(self) -> Iterator[str]:
        yield " · ".join((self.path, *self._marks()))
        yield f"hash {self.hash}"
        for name, value in self.properties.items() if not self.offset else ():
            is_said = is_identity(name, value) or (name in _IN_THE_MARKS and "[[" not in str(value))
            if value not in (None, "", []) and not is_said:
                yield f"{name}: {self.spellings.get(name) or property_text(value)}"

    def _lines(self) -> Iterator[str]:
        yield from self._head()
        yield f"\n{self.body.rstrip()}"
        yield from self._embed_lines()

    def _embed_lines(self) -> Iterator[str]:
        if self.embeds:
            call = f"query source={msgspec.json.encode(self.path).decode()} view=NUMBER"
            yield f"\nShown in Obsidian, and no part of the text (all rows: {call}):"
        for embed in self.embeds:
            yield from embed.text_lines()

    def _fitted(self, size: int) -> str:
        embedded = "".join(f"\n{clip(line, 400)}" for line in self._embed_lines())
        # The text comes first: it leaves these a third of the reply, or what it does not need.
        room = max(size // 3, size * 3 // 4 - len(self.body.encode()) - 2)
        if len(embedded.encode()) > room:
            embedded = clip(embedded, room - 20) + "\n… more rows cut"
        return self._fitted_text(size - len(embedded.encode())) + embedded

    def _fitted_text(self, size: int) -> str:
        head = "\n".join(self._head())
        if len(head.encode()) > size // 4:
            head = clip(head, size // 4) + "…"
        room = size - len(head.encode()) - 2
        if len(self.body) <= room and len(self.body.encode()) <= room:
            return f"{head}\n\n{self.body}"
        outline = (
            clip("\nOutline (use heading): " + " | ".join(self.outline), size // 8) if self.outline else ""
        )
        part = clip(self.body, room - CUT_NOTICE_BYTES - len(outline.encode()))
        end, total = self.offset + len(part), self.offset + len(self.body)
        return f"{head}\n\n{part}\n… cut at {end} of {total} characters; offset={end} for more{outline}"


def property_text(value: object) -> str:
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return ", ".join(value)
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def read_file(view: View, node: Node, heading: str | None = None, offset: int = 0) -> Reading:
    if view.hide and node.path == CONFIG_FILE:
        raise VaultError("forbidden", f"{CONFIG_FILE} is for people. config shows what an agent needs.")
    note, ending = view.note(node), ending_of(node.path)
    if view.is_unread(node):
        raise _unreadable(node, note.problems[0])
    if is_extracted(node):
        note, text = _pdf_text(view, node)
        data = view.data(node)
    else:
        data = data_within_limit(view, node)
        text = "" if ending in IMAGES else _text(node, data)
    whole = note.body_start if node.kind == "note" else 0, len(text)
    start, end = whole if heading is None else section_span(text, note, heading)
    return view.ref(
        node,
        Reading,
        id=note.id,
        body=text[start:end][offset:],
        properties=note.properties if node.kind == "note" else {},
        spellings=shown_spellings(text) if node.kind == "note" else {},
        hash=sha256(data).hexdigest(),
        offset=offset,
        outline=[f"{'#' * each.level} {each.text}" for each in note.headings],
        media_type=IMAGES.get(ending),
        image=data if ending in IMAGES else None,
        notices=tuple(f"{problem.kind}: {problem.detail}" for problem in note.problems[:3]),
    )


def data_within_limit(view: View, node: Node) -> bytes:
    if view.is_present and (view.index.store.stamp(node.path) or (0,))[0] > MAX_FILE_BYTES:
        raise VaultError(
            "limit", f"{node.path} is over {MAX_FILE_BYTES >> 20} MB, so it is known by name only."
        )
    return view.data(node)


def read_commit(view: View, position: int, offset: int = 0) -> Reading:
    """A commit as a read-only node."""
    steps, shown = steps_at(view, position), event(view, position, Event)
    if position > view.position or (view.hide and not steps):
        raise VaultError("not_found", "No such commit is in this vault's history.")
    changes = [f"- {step.path}: {summary(view, step) if len(steps) < 200 else step.change}" for step in steps]
    body = "\n\n".join(filter(None, (shown.subject, shown.why, "\n".join(changes))))
    return Reading(
        path=shown.commit,
        name=shown.subject,
        handle=shown.commit[:10],
        type="audit_event",
        valid=True,
        body=body[offset:],
        properties={
            name: getattr(shown, name)
            for name in ("commit", "recorded_at", "role", "actor", "verb", "session")
        },
        hash=sha256(body.encode()).hexdigest(),
        offset=offset,
    )


def _text(node: Node, data: bytes) -> str:
    try:
        return decode(data)
    except UnicodeDecodeError as error:
        raise VaultError("format", f"{node.path} is not UTF-8 text, an image or a PDF.") from error


def _pdf_text(view: View, node: Node) -> tuple[Note, str]:
    extract = whole_extract(view, node)
    if extract.problem and not extract.pages and extract.problem.kind != "scanned":
        raise _unreadable(node, extract.problem)
    return extract.for_reading()


def _unreadable(node: Node, problem: Problem) -> VaultError:
    code = {"too_large": "limit", "locked": "git_state"}.get(problem.kind, "format")
    return VaultError(code, f"{node.path} {problem.detail}.")  # type: ignore[arg-type]
