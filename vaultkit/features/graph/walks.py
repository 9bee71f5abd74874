"""Graph: typed walks, provenance, and the strongest path."""

from math import inf
from typing import Annotated, Literal

from vaultkit.core.lookup import resolve
from vaultkit.core.transaction import Transaction
from vaultkit.core.view import View
from vaultkit.declare.declaration import NoteName, verb
from vaultkit.editing.linking import set_edge
from vaultkit.errors import VaultError
from vaultkit.features.graph.hops import Hop, crossing, hop, hops_along
from vaultkit.index.read.edges import inherited, is_live, outgoing
from vaultkit.index.read.graph import Graph, Reach
from vaultkit.index.read.links import Edge
from vaultkit.index.read.node import Node
from vaultkit.index.read.page import Page
from vaultkit.notes.names import edge_name
from vaultkit.notes.note import DEFAULT_WEIGHT
from vaultkit.notes.times import short_time
from vaultkit.results import Item, Listing, Written
from vaultkit.showing.entries import GIST_BYTES

_PROVENANCE = Reach(incoming=False, types=frozenset({"derived_from", "supersedes"}))


class Connection(Item, frozen=True, kw_only=True):
    source: str  # a path, as is the target
    target: str
    edge_type: str
    weight: float
    valid_from: str | None
    valid_to: str | None
    inherited: bool  # the target is a note that one of the two superseded
    crosses_to: list[str]

    def _cells(self) -> dict[str, str]:
        marks = (
            self.weight != DEFAULT_WEIGHT and f"weight {self.weight:g}",
            self.valid_from and f"since {self.valid_from}",
            self.valid_to and f"until {self.valid_to}",
            self.inherited and "to an earlier note of the line",
            self.crosses_to and f"crosses to {', '.join(self.crosses_to)}",
        )
        edge = f"{self.source} -{self.edge_type}-> {self.target}"
        return {"edge": edge, "about": " · ".join(str(mark) for mark in marks if mark)}


@verb(cost="moderate")
def walk(
    view: View,
    page: Page,
    name: NoteName,
    edge_types: Annotated[list[str] | None, "Default: all"] = None,
    direction: Literal["both", "outgoing", "incoming", "out", "in"] = "both",
    depth: int = 2,
) -> Listing[Hop]:
    """Related notes: those within some hops, the nearest first, each with the edge that leads to it."""
    types = frozenset(edge_name(each) for given in edge_types or () for each in given.split(","))
    reach = Reach(not direction.startswith("in"), not direction.startswith("out"), types or None)
    return _reached(view, view, page, resolve(view, name), reach, depth, 0)


@verb
def trace(view: View, page: Page, name: NoteName) -> Listing[Hop]:
    """A note's provenance: back along derived_from and supersedes to its sources, valid or not."""
    return _reached(view, view.but(valid_at=None), page, resolve(view, name), _PROVENANCE, inf, GIST_BYTES)


@verb
def between(view: View, page: Page, a: NoteName, b: NoteName) -> Listing[Connection]:
    """How two notes are connected: the edges between them, both ways."""
    one, other = resolve(view, a), resolve(view, b)
    edges = [
        edge
        for source, target in dict.fromkeys(((one, other), (other, one)))
        for edge in (
            *(edge for edge in outgoing(view, source) if edge.target == target),
            *(edge for edge in inherited(view, target) if edge.source == source),
        )
    ]
    live = [_connection(view, edge, edge.target not in (one, other)) for edge in edges if is_live(view, edge)]
    return page.listing(live, len(edges) - len(live))


@verb(cost="moderate")
def path(view: View, page: Page, from_: NoteName, to: NoteName) -> Listing[Hop]:
    """The strongest way from one note to another: the least sum of (1 - weight), then the fewest hops.

    It follows edges either way, and never passes through a chain.
    """
    start, end = resolve(view, from_), resolve(view, to)
    if nodes := Graph(view).strongest_path(start, end):
        return page.listing(hops_along(view, nodes))
    return Listing(items=[], total=0, notices=(f"No edges lead from {start.name} to {end.name}.",))


@verb
def reweight(
    tx: Transaction,
    from_: NoteName,
    to: NoteName,
    weight: Annotated[float, "0 to 1"],
    edge_type: Annotated[str | None, "Default: every edge from the one to the other"] = None,
) -> Written:
    """Change how strong an existing edge is, and so which paths are the strongest."""
    view = tx.view
    source, target = resolve(view, from_), resolve(view, to)
    wanted = edge_type and edge_name(edge_type)
    edges = [edge for edge in outgoing(view, source) if edge.target == target and wanted in (None, edge.type)]
    if not edges:
        reverse = any(edge.target == source for edge in outgoing(view, target))
        advice = "One leads the other way: swap from and to." if reverse else "Use link to add one."
        what = f"{wanted} edge" if wanted else "edge"
        raise VaultError("not_found", f"No {what} leads from {source.name} to {target.name}. {advice}")
    for edge in [edge for edge in edges if is_live(view, edge)] or edges:
        start = None if edge.valid_from is None else short_time(edge.valid_from, view.zone)
        set_edge(tx, source.path, target.path, edge.type, weight=weight, valid_from=start)
    return tx.commit(f"reweight: {source.name} -> {target.name}, {weight:g}", source.path)


def _reached(
    view: View, followed: View, page: Page, start: Node, reach: Reach, depth: float, size: int
) -> Listing[Hop]:
    """Edges are live by `followed`. Only the levels that the page touches are sorted."""
    graph = Graph(followed)
    levels = graph.levels(start, reach, depth)
    items: list[Hop] = []
    skipped, room = page.offset, sum(map(len, levels)) if page.size is None else page.size
    for distance, level in enumerate(levels[1:], 1):
        if len(items) < room and skipped < len(level):
            wanted = sorted(level)[skipped : skipped + room - len(items)]
            for path, (before, arc) in graph.ways_in(wanted, levels[distance - 1], reach).items():
                items.append(hop(view, graph.node(path), distance, graph.node(before), arc, size))
        skipped = max(skipped - len(level), 0)
    return Listing(items=items, total=sum(map(len, levels)) - 1, offset=page.offset)


def _connection(view: View, edge: Edge, is_inherited: bool) -> Connection:
    return Connection(
        source=edge.source.path,
        target=edge.target.path,
        edge_type=edge.type,
        weight=edge.weight,
        valid_from=view.time(edge.valid_from),
        valid_to=view.time(edge.valid_to),
        inherited=is_inherited,
        crosses_to=crossing(view, edge.source, edge.target),
    )
