"""The result of a query, and how it reads as a compact table."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from vaultkit.notes.values import as_text
from vaultkit.results import CUT_NOTICE_BYTES, Item, Listing, clip


class Row(Item, frozen=True, kw_only=True):
    path: str | None  # None for a row that stands for a group of files
    values: dict[str, Any]  # by column title
    group: Any = None

    def _cells(self) -> dict[str, str]:
        return {title: cell_text(value) for title, value in self.values.items()}

    def _text(self) -> str:
        return " | ".join(self._cells().values())


class Group(Struct, frozen=True):
    key: Any
    total: int
    summaries: dict[str, Any] = {}


class Table(Listing[Row], frozen=True, kw_only=True):
    columns: list[str]
    summaries: dict[str, Any] = {}  # by column title, over all rows
    groups: list[Group] = []  # those of the rows shown
    view: str | None = None
    views: list[str] = []

    def _asides(self) -> list[str]:
        others = ", ".join(name for name in self.views if name != self.view)
        return [*super()._asides(), *([f"view {self.view}; also {clip(others, 400)}"] if others else [])]

    def _top(self) -> Iterator[str]:
        if self.summaries:
            yield f"Summary: {_summary_text(self.summaries)}"
        if self.items:
            yield " | ".join(map(cell_text, self.columns))

    def _row_texts(self) -> Iterator[str]:
        """Each row, after the heading of its group if it starts one."""
        groups, current = iter(self.groups), None
        for row in self.items:
            if (current is None or current.key != row.group) and (current := next(groups, None)):
                heading = f"# {cell_text(current.key) or '(none)'} ({current.total})"
                yield f"{heading} {_summary_text(current.summaries)}".rstrip() + f"\n{row._text()}"
            else:
                yield row._text()

    def _lines(self) -> Iterator[str]:
        yield self._heading(len(self.items))
        yield from self._top()
        yield from self._row_texts()

    def rows(self) -> list[dict[str, str]]:
        return [] if self.groups or self.summaries else [row._cells() for row in self.items]

    def _fitted(self, size: int) -> str:
        top = [clip(line, size // 8) for line in self._top()]
        room = size - CUT_NOTICE_BYTES - len("\n".join([self._heading(1), *top]).encode())
        kept: list[str] = []
        for text in self._row_texts():
            if (cost := len(text.encode()) + 1) > room:
                # One row is always shown, or following the offsets would never end.
                kept = kept or [clip(text, room) + "…"]
                break
            room -= cost
            kept.append(text)
        return "\n".join((self._heading(len(kept)), *top, *kept))


class Embed(Struct, frozen=True, kw_only=True):
    """A base or a query in a note, with its first rows or the reason why it has none."""

    number: int  # from 1; `query` takes it as the view of the note
    line: int
    title: str
    table: Table | None = None
    problem: str | None = None

    def text_lines(self) -> Iterator[str]:
        start = f"[{self.number}] line {self.line}, {self.title}"
        if self.table is None:
            yield f"{start}: {self.problem}"
        elif self.title.startswith("=") and self.table.items:
            yield f"{start} → {self.table.items[0].as_text()}"
        else:
            yield f"{start}: {len(self.table.items)} of {self.table.total}"
            yield from self.table.text_lines()[1:]
        yield from self.table.notices if self.table else ()


def cell_text(value: Any) -> str:
    return " ".join(as_text(value).split()).replace(" | ", " \\| ")


def _summary_text(summaries: dict[str, Any]) -> str:
    return "; ".join(f"{title}: {cell_text(value)}" for title, value in summaries.items())
