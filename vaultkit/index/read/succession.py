"""Who supersedes whom, and the spans in which later notes mask earlier ones."""

from collections import defaultdict
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter
from math import inf

from msgspec import Struct

Span = tuple[float, float]


class Succession(Struct, frozen=True):
    """Who supersedes whom in one family at one position, by version id."""

    predecessors: dict[int, list[int]]
    successors: dict[int, list[int]]
    masks: dict[int, list[Span]]
    in_cycles: list[tuple[int, int]]  # links that mask nothing

    def joined_to(self, version: int) -> set[int]:
        return reachable(version, self.predecessors, self.successors)

    def branches_beside(self, version: int) -> set[int]:
        """Those that took over from a note that it took over from, and are neither before nor after it."""
        earlier = reachable(version, self.predecessors)
        splits = [each for each in earlier - {version} if len(set(self.successors[each])) > 1]
        later = {each for split in splits for each in reachable(split, self.successors)}
        return later - earlier - reachable(version, self.successors)


def reachable(start: int, *graphs: dict[int, list[int]]) -> set[int]:
    found, waiting = {start}, [start]
    while waiting:
        current = waiting.pop()
        new = {other for graph in graphs for other in graph.get(current, ())} - found
        found |= new
        waiting += new
    return found


def succession_of(links: list[tuple[int, int, Span]]) -> Succession:
    predecessors, successors = defaultdict(list), defaultdict(list)
    for source, target, _ in links:
        predecessors[source].append(target)
        successors[target].append(source)
    try:
        newest_first = list(TopologicalSorter(successors).static_order())
    except CycleError:
        cyclic = {
            (source, target) for source, target, _ in links if source in reachable(target, predecessors)
        }
        rest = succession_of([link for link in links if link[:2] not in cyclic])
        return Succession(rest.predecessors, rest.successors, rest.masks, sorted(cyclic))
    direct = defaultdict(list)
    for _, target, span in links:
        direct[target].append(span)
    masks: dict[int, list[Span]] = {}
    for version in newest_first:
        inherited = [span for successor in successors.get(version, ()) for span in masks.get(successor, ())]
        if spans := merged(direct[version] + inherited):
            masks[version] = spans
    return Succession(dict(predecessors), dict(successors), masks, [])


def merged(spans: Iterable[Span]) -> list[Span]:
    """The same instants as few, ordered, non-empty spans."""
    result: list[Span] = []
    for start, end in sorted(span for span in spans if span[0] < span[1]):
        if result and start <= result[-1][1]:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        else:
            result.append((start, end))
    return result


def span_of(start: float | None, end: float | None) -> Span:
    return -inf if start is None else start, inf if end is None else end


def is_covered(span: Span, cover: Iterable[Span]) -> bool:
    return span[0] >= span[1] or any(start <= span[0] and span[1] <= end for start, end in merged(cover))
