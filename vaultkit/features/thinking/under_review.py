"""Notes under review: those that a live `contradicts` edge points at."""

from vaultkit.core.view import View
from vaultkit.index.read.node import Node
from vaultkit.index.read.where import Where
from vaultkit.showing.entries import Entry, entry, opening

_DOUBTED = Where("v.key IN (SELECT key FROM links INDEXED BY links_contradicts WHERE type = 'contradicts')")


def under_review(view: View) -> list[Node]:
    return view.remember_here(
        "under review", lambda: [each for each in view.notes(_DOUBTED) if view.doubts(each)]
    )


def as_review(view: View, node: Node) -> Entry:
    """The doubted note, with the words of its latest doubt."""
    doubt = max(view.doubts(node), key=lambda each: each.first)
    return entry(view, node, Entry, 0, remark=f"doubt: {opening(view, doubt, 120) or doubt.name}")
