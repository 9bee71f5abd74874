"""A Dataview query: its clauses, run in the order in which they are written."""

from collections.abc import Callable, Iterator

from vaultkit.features.query.coercion import whole_number_of
from vaultkit.features.query.dataview_expressions import DataviewCompiler, Source
from vaultkit.features.query.evaluator import Tree
from vaultkit.features.query.grammars import DATAVIEW, parse
from vaultkit.features.query.limits import CELLS_PER_ROW
from vaultkit.features.query.list_items import ITEM_FIELDS, TaskRow
from vaultkit.features.query.run import Expression, Run, page_of
from vaultkit.features.query.scopes import Bound, Scope
from vaultkit.features.query.tables import Columns, distinct, result_rows
from vaultkit.index.read.page import Page
from vaultkit.notes.task_fields import DATE_SIGNS
from vaultkit.notes.values import Value, as_date, is_truthy
from vaultkit.showing.tables import Group, Table

Step = Callable[[Run, list[Scope]], list[Scope]]
_NO_ROW = Bound(None, {})


def run_dataview(run: Run, text: str, page: Page) -> Table:
    compiler = DataviewCompiler(has_this=run.this is not None)
    compiler.text = text
    plan = _Plan(compiler, *parse(text, DATAVIEW, "query").children)
    compiler.report_unknown_names(run)
    return plan.table(run, page)


def run_inline(run: Run, text: str, page: Page) -> Table:
    """`= expression`, which gives one value."""
    compiler = DataviewCompiler(has_this=run.this is not None)
    compiler.text = text.replace("=", " ", 1)
    expression = compiler.compile(parse(compiler.text, DATAVIEW, "expression"))
    compiler.report_unknown_names(run)
    row = run.this or _NO_ROW
    [value] = run.each(expression, [row])
    items = result_rows(run, {"value": lambda scope, run: value}, page.cut([row]))
    return Table(columns=["value"], items=items, total=1, offset=page.offset, notices=run.notices())


class _Plan:
    def __init__(self, compiler: DataviewCompiler, header: Tree, *clauses: Tree) -> None:
        self._compiler = compiler
        self._kind: str = header.children[0].type
        self._source: Source | None = None
        self._first_title = "File"
        self._groupings = 0
        if self._kind == "TASK":
            compiler.bound |= {*ITEM_FIELDS, *DATE_SIGNS}
        # Rows that are not valid pass through the first steps too, so that they can be counted.
        self._filtering: list[Step] = []
        self._steps: list[Step] = []
        for clause in clauses:
            if clause.data != "source":
                is_filtering = clause.data in ("where", "flatten") and not self._steps
                step = getattr(self, f"_{clause.data}")(*clause.children)
                (self._filtering if is_filtering else self._steps).append(step)
            elif self._source:
                raise compiler.error_at(clause, "a query has one FROM. Join sources with AND or OR.")
            else:
                self._source = compiler.source(clause.children[0])
        self._columns = self._columns_of(header)

    def table(self, run: Run, page: Page) -> Table:
        notes = run.in_scope(run.library.notes)
        if self._source:
            chosen = self._source(run)
            notes = [note for note in notes if note in chosen]
        rows: list[Scope] = list(notes)
        if self._kind == "TASK":
            rows = [TaskRow(item, note) for note in notes for item in note.file.items if item.is_task]
        for step in self._filtering:
            rows = step(run, rows)
        matching, rows = len(rows), run.only_valid(rows)
        not_valid = matching - len(rows)
        for step in self._steps:
            rows = step(run, rows)
        if self._kind == "CALENDAR":
            days = run.each(list(self._columns.values())[-1], rows)
            rows = [row for row, day in zip(rows, days, strict=True) if as_date(day, run.zone)]
        total, keys, groups = len(rows), [], {}
        if self._kind == "TASK" and self._groupings:
            members = [list(_tasks_in(group, self._groupings)) for group in rows]
            placed = [(number, task) for number, tasks in enumerate(members) for task in tasks]
            total, shown = len(placed), page.cut(placed)
            groups = {n: Group(run.plain(rows[n].get("key")), len(members[n])) for n in dict(shown)}
            keys, rows = [groups[number].key for number, _ in shown], [task for _, task in shown]
        else:
            rows = list(page.cut(rows))
        return Table(
            columns=list(self._columns),
            items=result_rows(run, self._columns, rows, keys),
            total=total,
            not_valid=not_valid,
            offset=page.offset,
            groups=list(groups.values()),
            notices=run.notices(),
        )

    def _columns_of(self, header: Tree) -> Columns:
        if self._kind == "TASK":
            return {"File": _file_link, "status": _field("status"), "text": _field("text")}
        _, without_id, *named = header.children
        if self._kind == "CALENDAR" and not named:
            raise self._compiler.error_at(header, "CALENDAR needs a date, as in CALENDAR file.day.")
        columns = [self._named(each) for each in named]
        if not without_id or not columns:
            columns.insert(0, (self._first_title, _field("key") if self._groupings else _file_link))
        titles = distinct(title for title, _ in columns)
        return dict(zip(titles, (column for _, column in columns), strict=True))

    def _named(self, tree: Tree) -> tuple[str, Expression]:
        expression, name = tree.children
        if name is None:
            title = " ".join(self._compiler.source_of(tree).split())
        else:
            title = self._compiler.unquoted(name) if name.type == "STRING" else str(name)
        return title, self._compiler.compile(expression)

    def _where(self, tree: Tree) -> Step:
        test = self._compiler.compile(tree)
        return lambda run, rows: [
            row for row, value in zip(rows, run.each(test, rows), strict=True) if is_truthy(value)
        ]

    def _sort(self, *orders: Tree) -> Step:
        keys = [
            (self._compiler.compile(expression), (direction or "").lower().startswith("desc"))
            for expression, direction in (order.children for order in orders)
        ]
        return lambda run, rows: run.sorted(rows, keys, empty_last=False)

    def _limit(self, tree: Tree) -> Step:
        most = self._compiler.compile(tree)

        def limit(run: Run, rows: list[Scope]) -> list[Scope]:
            [count] = run.each(lambda scope, run: whole_number_of(most(scope, run)), [_NO_ROW])
            return rows[: max(count, 0)]

        return limit

    def _flatten(self, tree: Tree) -> Step:
        name, expression = self._named(tree)
        self._compiler.bound.add(name)

        def flatten(run: Run, rows: list[Scope]) -> list[Scope]:
            lists = [value if isinstance(value, list) else [value] for value in run.each(expression, rows)]
            run.budget.spend(CELLS_PER_ROW * sum(map(len, lists)))
            return [
                Bound(row, {name: each}) for row, values in zip(rows, lists, strict=True) for each in values
            ]

        return flatten

    def _group(self, tree: Tree) -> Step:
        name, expression = self._named(tree)
        self._first_title, self._groupings = name, self._groupings + 1
        self._compiler.bound, self._compiler.is_grouped = {name, "key", "rows"}, True
        return lambda run, rows: [
            Bound(None, {name: key, "key": key, "rows": members})
            for key, members in run.grouped(rows, expression)
        ]


def _field(name: str) -> Expression:
    return lambda scope, run: scope.get(name)


def _file_link(scope: Scope, run: Run) -> Value:
    return page_of(scope)


def _tasks_in(row: Scope, depth: int) -> Iterator[Scope]:
    if not depth:
        yield row
        return
    inner = row.get("rows")
    for each in inner if isinstance(inner, list) else [inner]:
        if isinstance(each, Scope):
            yield from _tasks_in(each, depth - 1)
