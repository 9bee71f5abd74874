"""A briefing: titled lists, filled in order of importance until a budget of bytes is spent."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, ClassVar, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from vaultkit.core.view import View
from vaultkit.index.read.commits import recorded_at
from vaultkit.index.read.node import Node
from vaultkit.index.read.reader import COUNTED_TO
from vaultkit.results import Item, Report
from vaultkit.showing.entries import GIST_BYTES, Entry, entry, opening, shortened
from vaultkit.showing.events import age

T = TypeVar("T")

BYTES_PER_TOKEN = 3
_SEPARATOR_BYTES = 2


class Section(Struct, frozen=True):
    title: str
    inline: bool = False  # its items share the title's line


class Briefing(Report, frozen=True, kw_only=True):
    """Each of `_SECTIONS` is a field that holds a list."""

    _SECTIONS: ClassVar[Mapping[str, Section]] = {}
    _ADVICE: ClassVar[str] = ""  # how to get what is left out

    vault: str
    initiative: str | None
    today: str
    heading: str
    left_out: dict[str, int]
    at_least: list[str]  # those of `left_out` whose count stopped early
    closing: str  # `left_out` in words, and how to get the rest

    def _lines(self) -> Iterator[str]:
        yield self.heading
        for name, section in self._SECTIONS.items():
            if texts := [_text(item) for item in getattr(self, name)]:
                yield f"{section.title}: {', '.join(texts)}" if section.inline else f"## {section.title}"
                yield from () if section.inline else texts
        if self.closing:
            yield self.closing


class Packer:
    """Spends the bytes. `totals` says how many there are of each thing that may be left out."""

    def __init__(
        self, view: View, kind: type[Briefing], size: int, totals: dict[str, int], notices: Sequence[str] = ()
    ) -> None:
        sections, advice = kind._SECTIONS, kind._ADVICE
        self._view, self._sections, self._size, self._totals = view, sections, size, totals
        self._uncounted = [name for name, total in totals.items() if total == COUNTED_TO]
        self._items: dict[str, list[Any]] = {name: [] for name in sections}
        self._notices = tuple(shortened(notice, size // 4) for notice in notices)
        self._today = datetime.fromtimestamp(view.moment, view.zone)
        self._heading = self._fitting_heading()
        # A small budget is better spent on notes than on saying, in full, what it lacks.
        self._closing_size = min(_bytes(self._closing(totals, advice)), max(size // 6, 30))
        self._advice = advice
        fixed = (self._heading, *self._notices, view.missing_notice or "")
        self.room = size - self._closing_size - sum(_bytes(line) + 1 for line in fixed)

    def shown(self, name: str) -> int:
        return len(self._items[name])

    def add(
        self, name: str, candidates: Sequence[T], shape: Callable[[T], Item | str], share: float = 1
    ) -> None:
        """Goes on down the candidates, within a share of the budget. The first may take more than that."""
        items, floor = self._items[name], self._floor(share)
        for candidate in candidates[len(items) :]:
            item = shape(candidate)
            title = 0 if items else _bytes(self._sections[name].title) + 4
            left = self.room - title - _cost(item)
            if left < 0 and not items and isinstance(item, Entry) and item.text:
                item = replace(item, text=shortened(item.text, max(_bytes(item.text) + left, 0)))
                left = self.room - title - _cost(item)
            if left < (floor if items else 0):
                return
            items.append(item)
            self.room = left

    def lengthen(self, name: str, nodes: Sequence[Node], share: float = 1) -> None:
        """Shows more of the text of these entries: all of the short ones, and as much of each long one."""
        items, floor = self._items[name], self._floor(share)
        cut = [index for index, item in enumerate(items) if item.text]
        whole = {index: opening(self._view, nodes[index], self._size) for index in cut}
        for done, index in enumerate(sorted(cut, key=lambda each: len(whole[each]))):
            item, allowed = items[index], (self.room - floor) // (len(cut) - done)
            longer = replace(item, text=whole[index])
            if (excess := _cost(longer) - _cost(item) - allowed) > 0:
                size = _bytes(item.text) + allowed
                size -= 2 * shortened(longer.text, max(size, 0)).count("\n")  # Each line is indented.
                longer = replace(item, text=shortened(longer.text, max(size, 0)))
                if len(longer.text) <= len(item.text):
                    continue
                excess = _cost(longer) - _cost(item) - allowed
            if excess <= 0:
                self.room -= _cost(longer) - _cost(item)
                items[index] = longer

    def fields(self) -> dict[str, Any]:
        """Of the finished Briefing."""
        left = {name: total - len(self._items.get(name, ())) for name, total in self._totals.items()}
        left = {name: count for name, count in left.items() if count > 0}
        briefest = f"{sum(left.values())}{'+' if self._uncounted else ''} left out."
        wordings = (self._closing(left, self._advice), self._closing(left, ""), briefest)
        return self._items | {
            "vault": str(self._view.workspace.root),
            "initiative": self._view.initiative,
            "today": self._today.date().isoformat(),
            "heading": self._heading,
            "left_out": left,
            "at_least": self._uncounted,
            "closing": next((each for each in wordings if _bytes(each) <= self._closing_size), ""),
            "notices": self._notices,
        }

    def _closing(self, left_out: Mapping[str, int], advice: str) -> str:
        counts = ", ".join(
            f"{count}{'+' if name in self._uncounted else ''} {name.replace('_', ' ')}"
            for name, count in left_out.items()
            if count
        )
        return f"Left out: {counts}. {advice}".rstrip() if counts else ""

    def _floor(self, share: float) -> int:
        return max(self.room - int(self._size * share), 0)

    def _fitting_heading(self) -> str:
        view, root = self._view, self._view.workspace.root
        rest = f" · {self._today:%A %Y-%m-%d %H:%M}"
        if view.initiative:
            rest += f" · initiative {view.initiative}"
        full = f"Vault {root}{rest}"
        if _bytes(full) <= self._size // 4:
            return full
        return shortened(f"Vault {root.name}{rest}", self._size // 3)


def as_handoff(view: View, node: Node) -> Entry:
    written = age(view, node.valid_from or recorded_at(view, node.first))
    return replace(entry(view, node, Entry, GIST_BYTES, remark=written), valid_from=None)


def as_pin(view: View, node: Node) -> Entry:
    reason = view.note(node).pinned
    remark = shortened(" ".join(reason.split()), 120) if isinstance(reason, str) else None
    return entry(view, node, Entry, remark=remark)


def _text(item: Item | str) -> str:
    return item if isinstance(item, str) else item._text()


def _cost(item: Item | str) -> int:
    return _bytes(_text(item)) + _SEPARATOR_BYTES


def _bytes(text: str) -> int:
    return len(text.encode(errors="replace"))
