"""Notes under review: those that a live `contradicts` edge points at."""

from vaultkit.core.view import View
from vaultkit.index.read.node import Node
from vaultkit.index.read.where import MAY_BE_DOUBTED
from vaultkit.showing.entries import Entry, entry, opening


def under_review(view: View) -> list[Node]:
    return view.remember_here(
        "under review", lambda: [each for each in view.notes(MAY_BE_DOUBTED) if view.doubts(each)]
    )


def as_review(view: View, node: Node) -> Entry:
    """The doubted note, with the words of its latest doubt."""
    doubt = max(view.doubts(node), key=view.changed_at)
    return entry(view, node, Entry, 0, remark=f"doubt: {opening(view, doubt, 120) or doubt.name}")
