"""A question's answer often stands beside the note that has its words, so hits credit their neighbours."""

from collections.abc import Iterator

from vaultkit.core.view import View
from vaultkit.index.read.edges import incoming, is_live, outgoing
from vaultkit.index.read.links import has_more_links_than
from vaultkit.index.read.node import Node
from vaultkit.index.text.reader import Scores
from vaultkit.notes.note import DEFAULT_WEIGHT

SHARE = 0.6  # of a hit's score, over a link of the default weight; a second link passes that share again
MOST_SHARE = 0.8
SECOND_OFFER = 0.5  # what counts of the next best hit that leads to a note
# A link says less the more of them a note has. Beyond the first number the share is divided; beyond the
# second it is too small to be worth reading a hub's thousands of edges for.
FULL_LINKS, MOST_LINKS = 2, 16


def passed_credit(view: View, givers: list[tuple[Node, float]]) -> tuple[Scores, dict[int, Node]]:
    """By version: what the hits pass to a note, and which of them passes most."""
    offers: dict[int, dict[Node, float]] = {}
    for giver, score in givers:
        for version, share in _reach(view, giver):
            if version != giver.version:
                own = offers.setdefault(version, {})
                own[giver] = max(score * share, own.get(giver, 0))
    credits, sources = Scores(), dict[int, Node]()
    for version, own in offers.items():
        best, second, *_ = [*sorted(own.values(), reverse=True), 0]
        credits[version] = best + SECOND_OFFER * second
        sources[version] = max(own, key=own.__getitem__)
    return credits, sources


def _reach(view: View, giver: Node) -> Iterator[tuple[int, float]]:
    near = _neighbours(view, giver)
    for node, share in near.items():
        yield node.version, share
        if len(near) <= FULL_LINKS:
            yield from ((far.version, share * more) for far, more in _neighbours(view, node).items())


def _neighbours(view: View, node: Node) -> dict[Node, float]:
    def shares() -> dict[Node, float]:
        weights: dict[Node, float] = {}
        is_hub = has_more_links_than(view, node, MOST_LINKS)
        for edge in [] if is_hub else outgoing(view, node) + incoming(view, node):
            other = edge.target if edge.source == node else edge.source
            if is_live(view, edge) and view.is_valid(other):
                weights[other] = max(edge.weight, weights.get(other, 0))
        share = SHARE * FULL_LINKS / max(len(weights), FULL_LINKS)
        return {other: min(share * weight / DEFAULT_WEIGHT, MOST_SHARE) for other, weight in weights.items()}

    return view.remember_here(("neighbours", node.version), shares)
