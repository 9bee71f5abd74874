"""A note with some of its text, as lists and briefings show it."""

import re
from typing import Any, TypeVar

from vaultkit.core.view import View
from vaultkit.index.read.node import Node
from vaultkit.notes.sections import links_span
from vaultkit.results import NoteRef, clip

GIST_BYTES = 160
_ELLIPSIS = "…"


class Entry(NoteRef, frozen=True, kw_only=True):
    text: str = ""  # ends in "…" if the note goes on
    remark: str | None = None  # why it is shown

    def _marks(self) -> list[str]:
        return super()._marks() + ([self.remark] if self.remark else [])

    def _cells(self) -> dict[str, str]:
        return super()._cells() | {"text": self.text}

    def _text(self) -> str:
        # Indented, so that no line of a note can pass for a line of the reply.
        said = self.text.splitlines() if self.text.rstrip(".") != self.name else []
        return "\n  ".join((super()._text(), *said))


EntryT = TypeVar("EntryT", bound=Entry)


def entry(view: View, node: Node, shape: type[EntryT], size: int = GIST_BYTES, **more: Any) -> EntryT:
    """With at most `size` bytes of its text."""
    text = opening(view, node, size) if size else ""
    return view.ref(node, shape, text=text, **more)


def opening(view: View, node: Node, size: int = GIST_BYTES) -> str:
    """The note's first words. A gist is one line; anything longer keeps the note's lines."""

    def start() -> str:
        text = prose(view, node).strip()
        title, _, rest = text.partition("\n")
        if title.lstrip("# ") == node.name and rest:
            text = rest.lstrip()
        head = text[: 4 * size]
        tidy = " ".join(head.split()) if size <= GIST_BYTES else re.sub(r"\s*\n", "\n", head)
        return shortened(tidy if head == text else tidy + _ELLIPSIS, size)

    return view.remember(("opening", node.version, size), start)


def prose(view: View, node: Node) -> str:
    """The body without its `## Links`."""
    note, body = view.note(node), view.body(node)
    if span := links_span(" " * note.body_start + body, note.headings):
        return body[: span[0] - note.body_start] + body[span[1] - note.body_start :]
    return body


def shortened(text: str, size: int) -> str:
    if len(text.encode()) <= size:
        return text
    kept = clip(text, max(size - len(_ELLIPSIS.encode()), 0))
    whole_words = kept.rpartition(" ")[0]
    return (whole_words if len(kept) - len(whole_words) < 20 and whole_words else kept).rstrip() + _ELLIPSIS
