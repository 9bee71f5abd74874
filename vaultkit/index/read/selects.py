"""Whole SELECTs over the versions, built from conditions. Each is its SQL and its values."""

from typing import Any, Literal

from vaultkit.index.read.node import COLUMNS
from vaultkit.index.read.page import Page
from vaultkit.index.read.where import Where

Order = Literal["path", "recent", "due", "any"]

_ORDERINGS = {
    "path": "ORDER BY +v.path",
    "recent": "ORDER BY v.first DESC, v.path",
    "due": "ORDER BY v.due, v.first DESC, v.path",
    "any": "",
}


def union(columns: str, parts: list[Where]) -> tuple[str, tuple[Any, ...]]:
    """No version may meet two of the parts."""
    sql = " UNION ALL ".join(f"SELECT {columns} FROM versions v WHERE {part.sql}" for part in parts)
    return sql, tuple(value for part in parts for value in part.values)


def page_of_nodes(parts: list[Where], page: Page | None, order: Order) -> tuple[str, tuple[Any, ...]]:
    """Its rows end in `due`: SQLite merges the parts in order only if it sorts by selected columns."""
    size, offset = (page.size, page.offset) if page else (None, 0)
    sql, values = union(f"{COLUMNS}, v.due", parts)
    ordered = f"SELECT * FROM ({sql}) v {_ORDERINGS[order]} LIMIT ? OFFSET ?"
    return ordered, (*values, -1 if size is None else size, offset)
