"""Lines: notes joined by `supersedes`, and the spans in which later ones mask earlier ones."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import inf

from msgspec import Struct

from vaultkit.index.schema import PULLED
from vaultkit.index.sidecar import Catalog
from vaultkit.notes.resolution import resolve_link

Span = tuple[float, float]


class _Version(Struct, frozen=True, gc=False):
    id: int
    path: str
    key: str
    first: int
    last: int
    pulled: int


class _Claim(Struct, frozen=True, gc=False):
    """A `supersedes` link, with the span that both its source and the link cover."""

    source: _Version
    key: str
    target: str
    span: Span


class Succession(Struct, frozen=True):
    """Some lines at one position, by version id."""

    predecessors: dict[int, list[int]]
    successors: dict[int, list[int]]
    masks: dict[int, list[Span]]
    in_cycles: list[tuple[int, int]]  # links that mask nothing

    def line_of(self, version: int) -> set[int]:
        return reachable(version, self.predecessors, self.successors)


def reachable(start: int, *graphs: dict[int, list[int]]) -> set[int]:
    found, waiting = {start}, [start]
    while waiting:
        current = waiting.pop()
        new = {other for graph in graphs for other in graph.get(current, ())} - found
        found |= new
        waiting += new
    return found


class _Family:
    """All that could ever be one line, going by names. Its successions are worked out on demand."""

    def __init__(self) -> None:
        self.claims: list[_Claim] = []
        self.named: dict[str, list[_Version]] = {}
        self._turning_points: list[float] = []
        self._successions: dict[Span, Succession] = {}

    def at(self, position: int) -> Succession:
        era = self.era(position)
        if era not in self._successions:
            if len(self._successions) > 16:
                self._successions.clear()
            self._successions[era] = _succession(list(self._links(position)))
        return self._successions[era]

    def era(self, position: int) -> Span:
        """The positions around this one at which the same versions stand."""
        if not self._turning_points:
            versions = [claim.source for claim in self.claims] + [
                v for each in self.named.values() for v in each
            ]
            points = {point for each in versions for point in (each.first, each.last + 1)}
            self._turning_points = [-inf, *sorted(points), inf]
        following = bisect_right(self._turning_points, position)
        return self._turning_points[following - 1], self._turning_points[following]

    def _links(self, position: int) -> Iterable[tuple[int, int, Span]]:
        for claim in self.claims:
            if claim.source.first <= position <= claim.source.last:
                named = {
                    each.path: each for each in self.named[claim.key] if each.first <= position <= each.last
                }
                target = named.get(resolve_link(claim.target, claim.source.path, list(named)) or "")
                if target and (target.pulled or not claim.source.pulled):
                    yield claim.source.id, target.id, claim.span


class Lines:
    """Every `supersedes` link of any time. It stays good until a note in a line changes."""

    def __init__(self, db: Catalog, *, hide: bool) -> None:
        shown = "AND NOT v.hidden" if hide else ""
        version = f"v.id, v.path, v.key, v.first, v.last, v.flags & {PULLED}"
        links = "links l INDEXED BY links_supersedes"
        claims = [
            _Claim(_Version(*row[:6]), row[6], row[7], (row[8], row[9]))
            for row in db.execute(
                f"""SELECT {version}, l.key, l.target,
                    max(coalesce(v.valid_from, -9e999), coalesce(l.valid_from, -9e999)),
                    min(coalesce(v.valid_to, 9e999), coalesce(l.valid_to, 9e999))
                FROM {links} CROSS JOIN versions v USING (content)
                WHERE l.type = 'supersedes' AND v.kind = 'note' {shown}"""
            )
        ]
        named = defaultdict(list)
        for row in db.execute(
            f"""SELECT {version} FROM versions v
            WHERE v.key IN (SELECT key FROM {links} WHERE type = 'supersedes') {shown}"""
        ):
            named[row[2]].append(_Version(*row))
        self._family_of = _families(claims, named)
        self._families = list({id(family): family for family in self._family_of.values()}.values())
        self.exist = bool(claims)
        self._prepared: int | None = None
        self._key_of = {version.id: key for key in self._family_of for version in named[key]}
        # By version, as last asked for: an era, and the version's masks in it. A search asks about hundreds.
        self._masks: dict[int, tuple[float, float, Sequence[Span]]] = dict.fromkeys(self._key_of, (0, 0, ()))

    def around(self, key: str, position: int) -> Succession:
        """The succession that holds the line of any note with this name key."""
        return self._family_of[key].at(position) if key in self._family_of else _NO_SUCCESSION

    def everywhere(self, position: int) -> list[Succession]:
        return [family.at(position) for family in self._families]

    def is_masked(self, position: int, moment: float, version: int) -> bool:
        if not (known := self._masks.get(version)):
            return False
        if not known[0] <= position < known[1]:
            family = self._family_of[self._key_of[version]]
            known = (*family.era(position), family.at(position).masks.get(version, ()))
            self._masks[version] = known
        for start, end in known[2]:  # noqa: SIM110, since any() takes three times as long
            if start <= moment < end:
                return True
        return False

    def prepare(self, position: int) -> None:
        """Does now what the first reads at this position would have to."""
        if self._prepared != position:
            for version in self._key_of:
                self.is_masked(position, 0, version)
            self._prepared = position


_NO_SUCCESSION = Succession({}, {}, {}, [])


def _families(claims: list[_Claim], named: dict[str, list[_Version]]) -> dict[str, _Family]:
    neighbours, by_source = defaultdict(list), defaultdict(list)
    for claim in claims:
        neighbours[claim.key].append(claim.source.key)
        neighbours[claim.source.key].append(claim.key)
        by_source[claim.source.key].append(claim)
    family_of: dict[str, _Family] = {}
    for start in neighbours:
        family, waiting = _Family(), [start]
        while waiting:
            if (key := waiting.pop()) not in family_of:
                family_of[key] = family
                family.claims += by_source[key]
                family.named[key] = named[key]
                waiting += neighbours[key]
    return family_of


def _succession(links: list[tuple[int, int, Span]]) -> Succession:
    from graphlib import CycleError, TopologicalSorter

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
        rest = _succession([link for link in links if link[:2] not in cyclic])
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
