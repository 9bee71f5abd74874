"""Where the last conversation stopped."""

from itertools import pairwise

from vaultkit.core.view import View
from vaultkit.features.conversations.note_text import speaker_of
from vaultkit.features.conversations.readers.values import moment
from vaultkit.index.read.commits import recorded_at
from vaultkit.index.read.conversations import latest_conversations
from vaultkit.index.read.node import Node
from vaultkit.notes.literal import from_literal
from vaultkit.showing.entries import shortened


def last_conversation(view: View) -> tuple[Node, float] | None:
    """The note with the latest turn, and that turn's time."""

    def found() -> tuple[Node, float] | None:
        ends = [(node, _end(view, node)) for node in latest_conversations(view)]
        return max(ends, key=lambda each: (each[1], each[0].valid_from or 0, each[0].version), default=None)

    return view.remember_here("last conversation", found)


def last_exchange(view: View, node: Node, size: int) -> str:
    """The last prompt, the last answer to it and the files changed, in about `size` bytes."""
    text, headings = view.text(node), view.note(node).headings
    said: dict[str, str] = {}
    for heading, (start, end) in zip(
        headings, pairwise([*(each.start for each in headings), len(text)]), strict=True
    ):
        if speaker := speaker_of(heading.text):
            if speaker == "Person":
                said = {}
            said[speaker] = text[start:end].partition("\n")[2]
    lines: dict[str, str] = {}
    for speaker in sorted(said, key=lambda each: len(said[each])):
        words = " ".join(from_literal(said[speaker]).split())
        lines[speaker] = shortened(f"{speaker}: {words}", size // (len(said) - len(lines)))
        size -= len(lines[speaker].encode())
    return "\n".join(lines[speaker] for speaker in said)


def _end(view: View, node: Node) -> float:
    """When it ended: no later than its commit, or a client's wrong clock would keep it the last."""
    recorded = recorded_at(view, view.changed_at(node))
    return min(moment(view.note(node).properties.get("ended")) or node.valid_from or recorded, recorded)
