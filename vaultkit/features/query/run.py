"""One run of one query: its time, its budget, its notices, and how values become a result."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import cached_property
from typing import TypeVar

from vaultkit.core.view import View
from vaultkit.errors import VaultError
from vaultkit.features.query.coercion import Mismatch, described, text_of
from vaultkit.features.query.files import FilePage, Library
from vaultkit.features.query.limits import CELLS_PER_ROW, Budget
from vaultkit.features.query.list_items import TaskRow
from vaultkit.features.query.scopes import Bound, Scope, innermost
from vaultkit.index.read.records import versions_meeting
from vaultkit.notes.comparisons import identity, sort_key
from vaultkit.notes.durations import Duration
from vaultkit.notes.times import short_time
from vaultkit.notes.values import Link, Value, as_date, as_text, read_link
from vaultkit.results import counted

RowT = TypeVar("RowT", bound=Scope)
Expression = Callable[[Scope, "Run"], Value]


class Run:
    def __init__(self, view: View, this: FilePage | None, budget: Budget | None = None) -> None:
        self.view, self.zone, self.this = view, view.zone, this
        self.library = Library.of(view)
        self.budget = budget or Budget(len(self.library.pages))
        self.formula_values: dict[str, Value] = {}  # of the row at hand
        self._notices: dict[str, None] = {}
        self._mismatches: Counter[str] = Counter()

    @cached_property
    def now(self) -> datetime:
        return datetime.fromtimestamp(round(self.view.moment, 3), self.zone)

    def in_scope(self, pages: list[FilePage]) -> list[FilePage]:
        if self.view.initiative is None:
            return pages
        members = set(versions_meeting(self.view, self.view.in_initiative))
        kept = [page for page in pages if page.record.node.version in members]
        if len(kept) < len(pages):  # A table or a sum would pass for the one that Obsidian shows.
            self.say(f'Only the initiative "{self.view.initiative}" was read; initiative=* reads all.')
        return kept

    def only_valid(self, rows: Iterable[RowT]) -> list[RowT]:
        is_valid = self.view.is_valid
        return [row for row in rows if (page := page_of(row)) is None or is_valid(page.record.node)]

    def link(self, value: Value) -> Link:
        """A link, or text that names a file as seen from `this`."""
        if isinstance(value, Link):
            return value
        source = self.this.record.node.path if self.this else ""
        text = as_text(value) if isinstance(value, datetime) else text_of(value)
        link = read_link(text) or Link(text.partition("#")[0], None, "".join(text.partition("#")[1:]))
        link.path = self.library.resolve(link.target, source) if link.target or source else None
        if not link.target and self.this:
            link.target = self.this.target
        return link

    def date(self, value: Value) -> datetime:
        if (date := as_date(value, self.zone)) is None:
            raise Mismatch(f"{described(value)} is not a date")
        return date

    # Over rows

    def each(self, expression: Expression, rows: Sequence[Scope], *, all_rows: bool = True) -> list[Value]:
        """Its value in each row, or None where it fails. If it fails in all there are, so does the query."""
        values, failed, cause, budget = [], 0, "", self.budget
        for row in rows:
            budget.seconds_left()
            cells, value = budget.cells_left, None
            try:
                value = expression(row, self)
            except (Mismatch, ArithmeticError, ValueError) as error:
                failed += 1
                page = page_of(row)
                cause = cause or (f"{error} (in {page.path})" if page else str(error))
            if budget.cells_left != cells:
                # Of all that the row made, only its value stays in memory.
                self.formula_values.clear()
                budget.cells_left = cells
                budget.charge(value)
            values.append(value)
        if failed and all_rows and failed == len(rows):
            raise VaultError("usage", f"The query fails for every row: {cause}.")
        if failed:
            self._mismatches[cause] += failed
        return values

    def sorted(
        self, rows: list[RowT], keys: Sequence[tuple[Expression, bool]], *, empty_last: bool
    ) -> list[RowT]:
        """By each key, descending if its flag is set."""
        for expression, descending in reversed(keys):
            values = self.each(expression, rows)
            ranks = [sort_key(value, self.zone) for value in self.budget.charge_all(values)]
            order = sorted(range(len(rows)), key=ranks.__getitem__, reverse=descending)
            if empty_last:
                order.sort(key=[value is None for value in values].__getitem__)
            rows = [rows[index] for index in order]
        return rows

    def grouped(self, rows: list[RowT], key: Expression) -> list[tuple[Value, list[RowT]]]:
        groups: dict[object, tuple[Value, list[RowT]]] = {}
        for row, value in zip(rows, self.budget.charge_all(self.each(key, rows)), strict=True):
            groups.setdefault(identity(value), (value, []))[1].append(row)
        self.budget.spend(CELLS_PER_ROW * len(groups))
        return sorted(groups.values(), key=lambda group: sort_key(group[0], self.zone))

    # The result

    def say(self, notice: str) -> None:
        self._notices[notice] = None

    def notices(self) -> tuple[str, ...]:
        failures = [
            f"{counted(count, 'value')} could not be worked out, and counted as empty: {cause}."
            for cause, count in self._mismatches.most_common(3)
        ]
        return (*list(self._notices)[:8], *failures)

    def plain(self, value: Value) -> Value:
        """As JSON can hold it: dates in ISO form, and links as [[Name]]."""
        self.budget.spend(1)
        if value is None or isinstance(value, int):
            return value
        if isinstance(value, float):
            # Fifteen digits are all that a float is sure of, so 0.1 + 0.2 shows as 0.3.
            return int(value) if value.is_integer() and abs(value) < 2**53 else float(f"{value:.15g}")
        if isinstance(value, list):
            return [self.plain(each) for each in value]
        if isinstance(value, dict):
            return {self.plain(name): self.plain(each) for name, each in value.items()}
        if isinstance(value, datetime):
            written = getattr(value, "written", None)
            return written if written and len(written) <= 10 else short_time(value.timestamp(), self.zone)
        if isinstance(value, Duration):
            # As written, since "100m" may be no length of time.
            return as_text(value)
        if isinstance(value, Bound) and value.outer is None:
            return self.plain(value.values)
        return self.budget.charge(str(value).encode(errors="replace").decode())


def page_of(row: Scope) -> FilePage | None:
    if type(row) is FilePage:
        return row
    inner = innermost(row)
    inner = inner.page if isinstance(inner, TaskRow) else inner
    return inner if isinstance(inner, FilePage) else None
