"""Corrects the times of commits made with a wrong clock. Every clone decides alike.

A commit that was written before its parent shows that one of two clocks was wrong. Either the commit was
behind, and will take its parent's time, or some ancestors were ahead, and are moved back before it.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from heapq import heapify, heappop, heappush
from math import inf

from msgspec import Struct


class Dated(Struct, frozen=True):
    parents: Sequence[str]
    stated: float
    written: float  # later than `stated` after a rebase or an amend
    by_verb: bool

    def is_before(self, moment: float) -> bool:
        # git keeps whole seconds.
        return self.written + 1 < moment


Ancestry = Mapping[str, Dated]


def in_order(
    ancestry: Ancestry, corrected: Mapping[str, float], earliest: float = 0.0
) -> Iterator[tuple[float, str]]:
    """(time, id) by time, then ancestry, then id. No commit is earlier than its parents."""
    children = _children(ancestry)
    awaited = {id: len(ancestry.keys() & each.parents) for id, each in ancestry.items()}

    def timed(id: str, floor: float) -> tuple[float, str]:
        return max(corrected.get(id, ancestry[id].stated), floor), id

    ready = [timed(id, earliest) for id, count in awaited.items() if not count]
    heapify(ready)
    while ready:
        moment, id = heappop(ready)
        yield moment, id
        for child in children[id]:
            awaited[child] -= 1
            if not awaited[child]:
                heappush(ready, timed(child, moment))


class Clocks:
    """`corrected` has new times for commits that were ahead; `disputing`, those written before a parent."""

    def __init__(self, ancestry: Ancestry) -> None:
        self.corrected: dict[str, float] = {}
        self.disputing: set[str] = set()
        self._ancestry, self._children = ancestry, _children(ancestry)
        self._times: dict[str, float] = {}
        behind: set[str] = set()
        for _, id in in_order(ancestry, {}):
            commit = ancestry[id]
            floor = self._floor(commit)
            if commit.is_before(floor):
                self.disputing.add(id)
                still_behind = len(commit.parents) == 1 and commit.parents[0] in behind
                if still_behind or not self._overrule(id, floor):
                    behind.add(id)
            self._times[id] = max(commit.stated, self._floor(commit))

    def _floor(self, commit: Dated) -> float:
        return max((self._times.get(parent, 0.0) for parent in commit.parents), default=0.0)

    def _overrule(self, id: str, floor: float) -> bool:
        """Moves back the ancestors that are later than this commit, if it was they that were wrong."""
        commit = self._ancestry[id]
        later, before = self._later_ancestors(commit)
        times = {self._times[each] for each in later}
        agreeing = self._agreeing(id, floor)
        # A fast clock shows as a leap ahead that is longer than all that was then written under it.
        leapt = before is not None and min(times) - before >= floor - min(times)
        newest_write = commit.by_verb and not self._children[id]
        if leapt:
            believed = len(times) == 1 or agreeing > 1 or newest_write
        else:
            believed = agreeing >= max(len(times), 2)
        if believed:
            # They were ahead by this gap at least. Twice the gap keeps a small error small, and keeps a
            # large one out of an `undo --since` of the minutes before this commit.
            moment = commit.stated - (floor - commit.written)
            for each in later:
                self.corrected[each] = min(moment, self.corrected.get(each, inf), self._ancestry[each].stated)
                self._times[each] = max(moment, before or 0.0)
        return believed

    def _later_ancestors(self, commit: Dated) -> tuple[set[str], float | None]:
        """The ancestors dated after the commit, and the time of the latest other one."""
        later, others, waiting = set[str](), list[float](), list(commit.parents)
        while waiting:
            if (id := waiting.pop()) in self._times and id not in later:
                if commit.is_before(self._times[id]):
                    later.add(id)
                    waiting += self._ancestry[id].parents
                else:
                    others.append(self._times[id])
        return later, max(others, default=None)

    def _agreeing(self, id: str, floor: float) -> int:
        """How many commits in a row, from this one on, were written before `floor`."""
        run = [id]
        for each in run:
            following = ((child, self._ancestry[child]) for child in self._children[each])
            run += [child for child, dated in following if len(dated.parents) == 1 and dated.is_before(floor)]
        return len(run)


def _children(ancestry: Ancestry) -> dict[str, list[str]]:
    children: dict[str, list[str]] = defaultdict(list)
    for id, commit in ancestry.items():
        for parent in set(commit.parents):
            children[parent].append(id)
    return children
