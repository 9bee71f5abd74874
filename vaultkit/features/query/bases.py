"""A base: its YAML, checked, and one of its views, run."""

from collections.abc import Callable
from typing import Any

import msgspec
from msgspec import Struct, field

from vaultkit.errors import VaultError
from vaultkit.features.query.bases_expressions import BasesCompiler
from vaultkit.features.query.bases_functions import SUMMARIES
from vaultkit.features.query.evaluator import constant, did_you_mean
from vaultkit.features.query.files import FilePage
from vaultkit.features.query.run import Expression, Run
from vaultkit.features.query.scopes import Bound
from vaultkit.features.query.tables import distinct, result_rows
from vaultkit.index.read.page import Page
from vaultkit.notes.frontmatter import read_yaml
from vaultkit.notes.names import fold
from vaultkit.notes.values import Value, as_text, is_truthy
from vaultkit.showing.tables import Group, Table

_JOINS: dict[str, Callable[[Any], bool]] = {"and": all, "or": any, "not": lambda truths: not any(truths)}
_MOST_PARTS = 2000


class _Order(Struct):
    property: str | None = None
    column: str | None = None  # what Obsidian 1.9.0 called `property`
    direction: str = "ASC"


class _View(Struct):
    name: str | int | float | None = None
    filters: Any = None
    order: list[str | int] | None = None
    sort: list[_Order] | None = None
    group_by: _Order | str | None = field(name="groupBy", default=None)
    limit: int | None = None
    summaries: dict[str, str] | None = None


class _Base(Struct):
    filters: Any = None
    formulas: dict[str, str | int | float | bool | None] | None = None
    properties: dict[str, dict[str, Any] | None] | None = None
    summaries: dict[str, str] | None = None
    views: list[_View] | None = None


def compile_all(text: str) -> None:
    base, slips = _read(text)
    if slips:
        raise VaultError("format", slips[0])
    compiler = BasesCompiler(base.formulas or {}, has_this=True)
    for name in base.formulas or ():
        compiler.formula(name)
    for view in base.views or [_View()]:
        _Plan(base, view, compiler)


def run_base(run: Run, text: str, view_name: str | None, page: Page) -> Table:
    base, slips = _read(text)
    for slip in slips:
        run.say(f"{slip} As in Obsidian, it has no effect.")
    views = base.views or [_View()]
    names = [as_text(view.name) for view in views]
    chosen = _position(names, view_name)
    compiler = BasesCompiler(base.formulas or {}, has_this=run.this is not None)
    plan = _Plan(base, views[chosen], compiler)
    compiler.report_unknown_names(run)
    table = plan.table(run, page)
    return msgspec.structs.replace(table, view=names[chosen] or None, views=list(filter(None, names)))


def _read(text: str) -> tuple[_Base, list[str]]:
    """The base, and a sentence for each misspelled key."""
    written = read_yaml(text, "The base")
    try:
        base = msgspec.convert(written, _Base, strict=False)
    except msgspec.ValidationError as error:
        message = f"The base is not laid out as one: {error}. It has filters, formulas and a list of views."
        raise VaultError("format", message) from error
    slips = _slips("base", written, _Base.__struct_encode_fields__)
    for view in written.get("views") or ():
        slips += _slips("view", view, ("type", *_View.__struct_encode_fields__))
    return base, slips


def _slips(part: str, written: dict[str, Any], known: tuple[str, ...]) -> list[str]:
    """Obsidian and its plugins add keys of their own, so only one like `filter` for `filters` is a slip."""
    loose = {key.lower().removesuffix("s") for key in known}
    return [
        f'A {part} has no "{key[:60]}". It has {", ".join(known)}.'
        for key in written
        if key not in known
        and (key.lower().replace("_", "").removesuffix("s") in loose or written.keys().isdisjoint(known))
    ]


def _position(names: list[str], wanted: str | None) -> int:
    if not wanted:
        return 0
    for spelling in (str, lambda name: fold(name.strip())):
        if spelling(wanted) in (spelled := list(map(spelling, names))):
            return spelled.index(spelling(wanted))
    raise VaultError("not_found", f'The base has no view "{wanted}". It has: {", ".join(names) or "one"}.')


class _Plan:
    """One view, compiled."""

    def __init__(self, base: _Base, view: _View, compiler: BasesCompiler) -> None:
        self._base, self._compiler, self._parts = base, compiler, 0
        self._limit = view.limit if view.limit and view.limit > 0 else None
        self._filters = [self._filter(each) for each in (base.filters, view.filters) if each]
        names = list(map(str, view.order or ["file.name"]))[:200]
        titles = dict(zip(map(_full_name, names), distinct(map(self._title, names)), strict=True))
        self._columns = {title: compiler.column(name) for name, title in titles.items()}
        self._sort = [self._key(order) for order in (view.sort or [])[:20]]
        group_by = _Order(view.group_by) if isinstance(view.group_by, str) else view.group_by
        self._group_by = self._key(group_by) if group_by else None
        self._summaries = {
            titles.get(_full_name(name)) or self._title(name): (compiler.column(name), self._summary(kind))
            for name, kind in (view.summaries or {}).items()
        }

    def table(self, run: Run, page: Page) -> Table:
        rows = run.in_scope(run.library.pages)
        for test in self._filters:
            rows = [row for row, passes in zip(rows, run.each(test, rows), strict=True) if passes]
        valid = run.only_valid(rows)
        kept = run.sorted(valid, self._sort, empty_last=True)[: self._limit]
        groups = self._groups(run, kept)
        shown = page.cut([(number, row) for number, (_, members) in enumerate(groups) for row in members])
        headings = {
            number: Group(
                run.plain(groups[number][0]), len(groups[number][1]), self._summed(run, groups[number][1])
            )
            for number in dict.fromkeys(number for number, _ in shown if self._group_by)
        }
        keys = [headings[number].key for number, _ in shown if headings]
        return Table(
            columns=list(self._columns),
            items=result_rows(run, self._columns, [row for _, row in shown], keys),
            total=len(kept),
            not_valid=len(rows) - len(valid),
            offset=page.offset,
            summaries=self._summed(run, kept),
            groups=list(headings.values()),
            notices=run.notices(),
        )

    def _groups(self, run: Run, rows: list[FilePage]) -> list[tuple[Value, list[FilePage]]]:
        if self._group_by is None:
            return [(None, rows)]
        key, descending = self._group_by
        groups = run.grouped(rows, key)
        return sorted(reversed(groups) if descending else groups, key=lambda group: group[0] is None)

    def _summed(self, run: Run, rows: list[FilePage]) -> dict[str, Value]:
        summed = {}
        for title, (column, summary) in self._summaries.items():
            values = Bound(None, {"values": run.budget.charge(run.each(column, rows, all_rows=False))})
            summed[title] = run.plain(run.each(summary, [values], all_rows=False)[0])
        return summed

    def _filter(self, written: object) -> Expression:
        self._parts += 1
        if self._parts > _MOST_PARTS:
            raise VaultError("limit", f"The base has over {_MOST_PARTS:,} filters. Use fewer.")
        if written in (None, ""):
            return constant(True)
        if isinstance(written, list):
            written = {"and": written}
        if not isinstance(written, dict):
            test = self._compiler.expression(written, "a filter")
            return lambda scope, run: is_truthy(test(scope, run))
        if len(written) != 1 or (word := next(iter(written))) not in _JOINS:
            raise VaultError(
                "format",
                f"A filter is a statement, or one of and, or, not with a list; not {as_text(written)[:80]}. "
                'A statement with ": " in it needs quotes.',
            )
        inner = written[word] or []
        join, parts = (
            _JOINS[word],
            [self._filter(each) for each in (inner if isinstance(inner, list) else [inner])],
        )
        return (lambda scope, run: join(part(scope, run) for part in parts)) if parts else constant(True)

    def _key(self, order: _Order) -> tuple[Expression, bool]:
        if not (name := order.property or order.column) or order.direction.upper() not in ("ASC", "DESC"):
            raise VaultError(
                "format", "A sort or a groupBy needs a property, and a direction of ASC or DESC."
            )
        if name.partition(".")[0] not in ("file", "formula"):
            self._compiler.uses_property(name.removeprefix("note."))
        return self._compiler.column(name), order.direction.upper() == "DESC"

    def _title(self, name: str) -> str:
        settings = self._base.properties or {}
        own = settings.get(_full_name(name)) or settings.get(name.removeprefix("note.")) or {}
        return as_text(own.get("displayName")) or name.removeprefix("note.").removeprefix("formula.")

    def _summary(self, kind: str) -> Expression:
        own = self._base.summaries or {}
        if kind in own:
            with self._compiler.binding(["values"]):
                return self._compiler.expression(own[kind], f'the summary "{kind}"')
        if (summary := SUMMARIES.get(kind.capitalize())) is None:
            raise VaultError(
                "usage", f'There is no summary "{kind}".{did_you_mean(kind, [*SUMMARIES, *own])}'
            )
        return lambda scope, run: summary(run, scope.get("values"))


def _full_name(name: str) -> str:
    return name if name.startswith(("note.", "file.", "formula.")) else f"note.{name}"
