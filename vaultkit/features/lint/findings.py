"""Findings: what is wrong with a note, and the call that fixes it or, if there is no safe fix, shows it.

Agents run fixes unread. So none removes what a person wrote, hides a distinct note, or claims work as done.
A write that might is a `Choice`.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any

import msgspec
from msgspec import Struct

from vaultkit.core.view import View
from vaultkit.index.read.node import Node
from vaultkit.index.read.page import Page
from vaultkit.results import Item, Listing, clip


class Suggestion(Struct, frozen=True):
    """A call to make. As JSON it is a line for `batch`; as text it names the tool to use."""

    verb: str
    args: dict[str, Any] = {}

    def __str__(self) -> str:
        return f"{type(self).__name__.lower()} {msgspec.json.encode(self).decode()}"


class Ask(Suggestion, frozen=True):
    """A read."""


class Run(Suggestion, frozen=True):
    """A write."""


class Choice(Struct, frozen=True):
    """A write that is right only on a condition, which the caller must judge."""

    condition: str
    call: Suggestion

    def __str__(self) -> str:
        return f"only if {self.condition}: {self.call}"


class Flaw(Struct, frozen=True):
    """A finding whose fix is worked out only if it is shown."""

    kind: str
    node: Node
    detail: str
    fix: Suggestion | Callable[[View], Suggestion]
    line: int | None = None
    choice: Choice | None = None


class Finding(Item, frozen=True, kw_only=True):
    kind: str
    path: str
    detail: str
    fix: Suggestion
    line: int | None = None  # of a link or a checkbox
    choice: Choice | None = None


class Findings(Listing[Finding], frozen=True, kw_only=True):
    counts: dict[str, int]  # by kind

    def _heading(self, shown: int) -> str:
        counts = ", ".join(f"{count} {kind}" for kind, count in self.counts.items())
        return f"{super()._heading(shown)}\n{counts}" if counts else "Nothing found."

    def _lines(self) -> Iterator[str]:
        yield self._worded(len(self.items))

    def _fitted(self, size: int) -> str:
        lengths = range(1, len(self.items) + 1)
        fitting = bisect_right(lengths, size, key=lambda shown: len(self._worded(shown).encode()))
        # One is always shown, or following the offsets would never end.
        return clip(self._worded(fitting or min(len(self.items), 1)), size)

    def _worded(self, shown: int) -> str:
        """Findings that one call fixes share their lines."""
        lines = [self._heading(shown)]
        alike = groupby(self.items[:shown], lambda each: (each.kind, each.detail, each.fix, each.choice))
        for (kind, detail, fix, choice), group in alike:
            places = ", ".join(f"{each.path}:{each.line}" if each.line else each.path for each in group)
            lines.append(f"{kind} · {places} · {detail}\n  {fix}" + (f"\n  {choice}" if choice else ""))
        return "\n".join(lines)


def findings(view: View, page: Page, flaws: Sequence[Flaw]) -> Findings:
    def shown(flaw: Flaw) -> Finding:
        fix = flaw.fix if isinstance(flaw.fix, Suggestion) else flaw.fix(view)
        return Finding(
            kind=flaw.kind,
            path=flaw.node.path,
            detail=flaw.detail,
            fix=fix,
            line=flaw.line,
            choice=flaw.choice,
        )

    items = [shown(flaw) for flaw in page.cut(flaws)]
    counts = dict(Counter(flaw.kind for flaw in flaws))
    return Findings(items=items, total=len(flaws), offset=page.offset, counts=counts)


def look_at(node: Node) -> Suggestion:
    return Ask("at", {"name": node.path})
