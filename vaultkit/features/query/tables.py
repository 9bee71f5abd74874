"""From rows and columns to the page of a Table that was asked for."""

from collections.abc import Iterable, Sequence

from vaultkit.features.query.limits import CELLS_PER_ROW
from vaultkit.features.query.run import Expression, Run, page_of
from vaultkit.features.query.scopes import Scope
from vaultkit.notes.values import Value
from vaultkit.showing.tables import Row

Columns = dict[str, Expression]  # by title


def distinct(titles: Iterable[str]) -> list[str]:
    """Values are keyed by title, so a title that is used again gets a number."""
    found: dict[str, None] = {}
    for title in titles:
        numbered = (f"{title} ({number})" for number in range(2, len(found) + 2))
        found[next(each for each in numbered if each not in found) if title in found else title] = None
    return list(found)


def result_rows(run: Run, columns: Columns, rows: Sequence[Scope], groups: Sequence[Value] = ()) -> list[Row]:
    """Cells are worked out for these rows alone. `groups` has a plain key for each, or none."""
    run.budget.spend(len(rows) * (CELLS_PER_ROW + len(columns)))
    cells = {title: run.plain(run.each(column, rows, all_rows=False)) for title, column in columns.items()}
    return [
        Row(
            path=page.path if (page := page_of(row)) else None,
            values={title: values[index] for title, values in cells.items()},
            group=groups[index] if groups else None,
        )
        for index, row in enumerate(rows)
    ]
