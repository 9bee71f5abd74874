"""A note as a traversal shows it: with the edge that led to it."""

from msgspec.structs import replace

from vaultkit.core.view import View
from vaultkit.index.read.graph import Arc, Graph
from vaultkit.index.read.initiatives import initiative_names, initiatives_of
from vaultkit.index.read.node import Node
from vaultkit.notes.note import DEFAULT_WEIGHT
from vaultkit.showing.entries import Entry, entry


class Hop(Entry, frozen=True, kw_only=True):
    depth: int
    via: str | None = None  # the note before it; this and the edge are None where a path starts
    edge_type: str | None = None
    direction: str | None = None  # outgoing or incoming, as seen from `via`
    weight: float | None = None
    crosses_to: list[str] = []  # its initiatives, if it shares none with `via`

    def _marks(self) -> list[str]:
        marks = super()._marks()
        if self.edge_type:
            edge = self.edge_type + (f" {self.weight:g}" if self.weight != DEFAULT_WEIGHT else "")
            marks.append(
                f"{self.via} -{edge}-> it" if self.direction == "outgoing" else f"it -{edge}-> {self.via}"
            )
        return [*marks, f"crosses to {', '.join(self.crosses_to)}"] if self.crosses_to else marks

    def _cells(self) -> dict[str, str]:
        return {"depth": str(self.depth)} | super()._cells()

    def _text(self) -> str:
        return f"{self.depth} {super()._text()}"


def hop(view: View, node: Node, depth: int, before: Node | None, arc: Arc | None, size: int = 0) -> Hop:
    """With at most `size` bytes of its text."""
    found = entry(view, node, Hop, size, depth=depth)
    if not (before and arc):
        return found
    via, direction = view.handle(before), "outgoing" if arc.outgoing else "incoming"
    to = crossing(view, before, node)
    return replace(found, via=via, edge_type=arc.type, direction=direction, weight=arc.weight, crosses_to=to)


def hops_along(view: View, nodes: list[Node], size: int = 0) -> list[Hop]:
    graph = Graph(view)
    return [
        hop(view, node, depth, before, graph.hop(before, node) if before else None, size)
        for depth, (before, node) in enumerate(zip([None, *nodes], nodes, strict=False))
    ]


def crossing(view: View, start: Node, end: Node) -> list[str]:
    """The initiatives of `end`, if both notes have some and share none."""

    def homes(node: Node) -> list[str]:
        return view.remember(("initiatives of", node.version), lambda: initiatives_of(view, node))

    if len(initiative_names(view)) < 2:
        return []
    left, entered = {name.casefold() for name in homes(start)}, homes(end)
    return entered if left and left.isdisjoint(name.casefold() for name in entered) else []
