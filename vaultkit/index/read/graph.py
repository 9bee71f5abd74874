"""A reader's live edges as a graph over paths: loaded as far as traversals go, kept until a file changes."""

from collections.abc import Iterable
from heapq import heappop, heappush
from itertools import pairwise
from math import inf

from msgspec import Struct

from vaultkit.index.read.edges import live_edges
from vaultkit.index.read.links import Links
from vaultkit.index.read.node import Node
from vaultkit.index.read.reader import Reader
from vaultkit.notes.note import DEFAULT_WEIGHT

# A path's cost is one whole number: millionths of weight, then hops. Sums of floats would not tie.
_WEIGHT_STEPS, _HOP_LIMIT = 10**6, 2**20
_MOST_KEPT = 50_000  # notes that stay in memory between calls


class Arc(Struct, frozen=True, gc=False):
    """An edge, as seen from one of its ends."""

    other: str
    type: str
    weight: float
    outgoing: bool


class Reach(Struct, frozen=True):
    """Which edges a walk follows."""

    outgoing: bool = True
    incoming: bool = True
    types: frozenset[str] | None = None  # None for all


class _Loaded:
    def __init__(self) -> None:
        self.nodes: dict[str, Node] = {}
        self.leaving: dict[str, list[Arc]] = {}
        self.arriving: dict[str, dict[str, list[Arc]]] = {}  # by name key, then by path
        self.neighbours: dict[Reach, dict[str, dict[str, Arc]]] = {}
        self.costs: dict[str, list[tuple[str, int]]] = {}


class Graph:
    def __init__(self, reader: Reader) -> None:
        self._reader, self._links = reader, Links(reader)
        self._loaded = reader.but(initiative=None).remember_here("graph", _Loaded)
        if len(self._loaded.nodes) > _MOST_KEPT:
            vars(self._loaded).update(vars(_Loaded()))
        self._nodes = self._loaded.nodes

    def node(self, path: str) -> Node:
        """One that a traversal has reached."""
        return self._nodes[path]

    def neighbours(self, path: str, reach: Reach) -> dict[str, Arc]:
        """By path, the strongest edge to each."""
        known = self._loaded.neighbours.setdefault(reach, {})
        if path not in known:
            node = self._nodes[path]
            arcs = (self._leaving(node) if reach.outgoing else []) + (
                self._arriving(node.key).get(path, []) if reach.incoming else []
            )
            known[path] = _strongest(arc for arc in arcs if reach.types is None or arc.type in reach.types)
        return known[path]

    def hop(self, start: Node, end: Node) -> Arc | None:
        """The strongest edge between two notes, either way."""
        self._nodes[start.path] = start
        return self.neighbours(start.path, Reach()).get(end.path)

    def levels(self, start: Node, reach: Reach, depth: float) -> list[set[str]]:
        """The notes at each distance from `start`, from 0 on."""
        self._nodes[start.path] = start
        levels, seen = [{start.path}], {start.path}
        known = self._loaded.neighbours.setdefault(reach, {})
        while len(levels) <= depth:
            for path in levels[-1].difference(known):
                self.neighbours(path, reach)
            if not (level := set[str]().union(*map(known.__getitem__, levels[-1])) - seen):
                break
            seen |= level
            levels.append(level)
        return levels

    def ways_in(self, paths: list[str], nearer: set[str], reach: Reach) -> dict[str, tuple[str, Arc]]:
        """For each path, the strongest edge that gets there from the level before, and its start."""
        wanted, ways = set(paths), dict[str, tuple[str, Arc]]()
        for start in sorted(nearer):
            arcs = self.neighbours(start, reach)
            for path in arcs.keys() & wanted:
                if path not in ways or arcs[path].weight > ways[path][1].weight:
                    ways[path] = start, arcs[path]
        return {path: ways[path] for path in paths}

    def strongest_path(self, start: Node, end: Node) -> list[Node]:
        """Least sum of (1 - weight), then fewest hops. Empty if there is none.

        Dijkstra's search from both ends, which meets long before it has seen the whole vault.
        """
        self._nodes.update({start.path: start, end.path: end})
        ends = (start.path, end.path)
        costs: list[dict[str, int]] = [{path: 0} for path in ends]
        came_from: list[dict[str, str]] = [{}, {}]
        heaps = [[(0, path)] for path in ends]
        best, meeting = (0, start.path) if start == end else (inf, None)
        while heaps[0] and heaps[1] and heaps[0][0][0] + heaps[1][0][0] < best:
            side = len(heaps[1]) < len(heaps[0])
            heap, mine, theirs, before = heaps[side], costs[side], costs[not side], came_from[side]
            so_far, path = heappop(heap)
            if so_far > mine[path]:
                continue
            for other, cost in self._costs(path):
                cost += so_far
                if cost < mine.get(other, best) and (self._nodes[other].type != "chain" or other in ends):
                    mine[other], before[other] = cost, path
                    heappush(heap, (cost, other))
                    if other in theirs and cost + theirs[other] < best:
                        best, meeting = cost + theirs[other], other
        if meeting is None:
            return []
        there, back = (_unwound(meeting, each) for each in came_from)
        return [self._nodes[path] for path in there[::-1] + back[1:]]

    def is_joined(self, nodes: list[Node]) -> bool:
        return all(self.hop(start, end) for start, end in pairwise(nodes))

    def _costs(self, path: str) -> list[tuple[str, int]]:
        if path not in self._loaded.costs:
            self._loaded.costs[path] = sorted(
                (other, round((1 - arc.weight) * _WEIGHT_STEPS) * _HOP_LIMIT + 1)
                for other, arc in self.neighbours(path, Reach()).items()
            )
        return self._loaded.costs[path]

    def _leaving(self, node: Node) -> list[Arc]:
        leaving = self._loaded.leaving
        if node.path not in leaving:
            edges = live_edges(self._reader, self._links.leaving(node))
            self._nodes.update((edge.target.path, edge.target) for edge in edges)
            leaving[node.path] = [Arc(edge.target.path, edge.type, edge.weight, True) for edge in edges]
        return leaving[node.path]

    def _arriving(self, key: str) -> dict[str, list[Arc]]:
        """Notes of one name share the links that may mean them, so they are sorted out together."""
        arriving = self._loaded.arriving
        if key not in arriving:
            found: dict[str, list[Arc]] = {}
            for edge in live_edges(self._reader, self._links.naming(key)):
                source = self._nodes.setdefault(edge.source.path, edge.source)
                found.setdefault(edge.target.path, []).append(Arc(source.path, edge.type, edge.weight, False))
            arriving[key] = found
        return arriving[key]


def _strongest(arcs: Iterable[Arc]) -> dict[str, Arc]:
    # A weight that someone wrote speaks for the same edge mentioned in prose too.
    ranked = sorted(arcs, key=lambda arc: (arc.weight, arc.type != "refers_to", arc.outgoing, arc.type))
    weighed = {(arc.other, arc.type, arc.outgoing) for arc in ranked if arc.weight != DEFAULT_WEIGHT}
    return {
        arc.other: arc
        for arc in ranked
        if not weighed or arc.weight != DEFAULT_WEIGHT or (arc.other, arc.type, arc.outgoing) not in weighed
    }


def _unwound(path: str, came_from: dict[str, str]) -> list[str]:
    paths = [path]
    while paths[-1] in came_from:
        paths.append(came_from[paths[-1]])
    return paths
