"""The results of bases and Dataview queries."""

import re
from collections.abc import Callable, Iterator
from hashlib import sha256
from html import escape
from itertools import groupby
from typing import Any

from msgspec.structs import replace

from vaultkit.errors import VaultError
from vaultkit.features.query import Embedded, run_embedded
from vaultkit.index.read.page import Page
from vaultkit.notes.values import as_text
from vaultkit.results import counted
from vaultkit.showing.tables import Row, Table
from vaultkit.web.rendering.links import opening_to
from vaultkit.web.rendering.source import Source, TableChoice

_MOST_ROWS = 2000
_LONGEST_UNBROKEN = 19  # a date with its time
_LAYOUT = re.compile(r"(?:\s|//.*)*+(LIST|TASK)\b", re.IGNORECASE)
# A value as HTML, given the path of the note that it comes from.
Value = Callable[[Any, str | None], str]


def query_html(source: Source, query: Embedded, value: Value) -> str:
    rendering = source.rendering
    key = sha256(ascii((source.node.path, query.source, query.view)).encode()).hexdigest()[:12]
    choice = rendering.tables.get(key, TableChoice())
    # Obsidian knows no initiatives.
    view, page = source.view.but(initiative=None), Page(min(max(choice.rows, 1), _MOST_ROWS))
    try:
        chosen = replace(query, view=choice.view or query.view)
        table = run_embedded(view, chosen, source.node, page, rendering.budget)
    except VaultError as error:
        written = "" if query.language == "base file" else f"<code>{escape(query.source)}</code>"
        if query.language == "inline":
            return f'<span class="problem" title="{escape(error.message)}">{written}</span>'
        return f'<div class="query"><p class="problem">{escape(error.message)}</p>{_folded(written)}</div>'
    if query.language == "inline":
        return value(table.items[0].values["value"], None) or "-"
    layout = _LAYOUT.match(query.source) if query.language == "dataview" else None
    if not table.items:
        rows = ""
    elif not layout:
        rows = _grid(source, table, value)
    else:
        rows = _tasks(table, value) if layout[1].upper() == "TASK" else _list(table, value)
    return f'<div class="query" data-table="{key}">{_bar(table)}{rows}{"".join(_footing(table))}</div>'


def _folded(code: str) -> str:
    return code and f"<details><summary>Source</summary><pre>{code}</pre></details>"


def _bar(table: Table) -> str:
    views = "".join(
        f'<button data-view="{escape(name)}" aria-pressed="{str(name == table.view).lower()}">'
        f"{escape(name)}</button>"
        for name in table.views
    )
    left_out = f" · {table.not_valid} not true at this time" if table.not_valid else ""
    return f'<div class="query-bar">{views}<small>{counted(table.total, "result")}{left_out}</small></div>'


def _footing(table: Table) -> Iterator[str]:
    if (shown := len(table.items)) < table.total:
        more = f'<button data-rows="{shown * 4}">Show more</button>' if shown < _MOST_ROWS else ""
        yield f'<div class="query-bar">{more}<small>the first {shown:,}</small></div>'
    yield from (f'<p class="remark">{escape(notice)}</p>' for notice in table.notices)


def _grid(source: Source, table: Table, value: Value) -> str:
    def cell(row: Row, content: Any) -> str:
        node = source.view.file(row.path) if row.path else None
        # In a base, a file's name is a link to it.
        if node and content in (node.name, node.path.rpartition("/")[2]):
            return f'<td dir="auto">{opening_to(node)}{escape(node.name)}</a></td>'
        size = "brief" if len(as_text(content)) <= _LONGEST_UNBROKEN else "long"
        return f'<td dir="auto" class="{size}">{value(content, row.path)}</td>'

    def summaries(summed: dict[str, Any]) -> str:
        cells = "".join(f"<td>{value(summed.get(title), None)}</td>" for title in table.columns)
        return f'<tr class="summed">{cells}</tr>' if summed else ""

    lines, groups = [], iter(table.groups)
    for _, rows in groupby(table.items, lambda row: row.group):
        if group := next(groups, None):
            title = f"{value(group.key, None) or 'None'} <small>{group.total}</small>"
            lines.append(f'<tr class="group"><th colspan="{len(table.columns)}">{title}</th></tr>')
        lines += [f"<tr>{''.join(cell(row, each) for each in row.values.values())}</tr>" for row in rows]
        lines.append(summaries(group.summaries) if group else "")
    head = "".join(f"<th>{escape(title)}</th>" for title in table.columns)
    body = "".join(lines) + summaries(table.summaries)
    return f'<div class="wide"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'


def _list(table: Table, value: Value) -> str:
    def item(row: Row) -> str:
        *named, last = row.values.values()
        if not isinstance(last, list):
            return ": ".join(filter(None, (value(each, row.path) for each in (*named, last))))
        inner = "".join(f"<li>{value(each, row.path)}</li>" for each in last)
        return f"{value(named, row.path)}<ul>{inner}</ul>"

    return f"<ul>{''.join(f'<li>{item(row)}</li>' for row in table.items)}</ul>"


def _tasks(table: Table, value: Value) -> str:
    def item(row: Row) -> str:
        mark = escape(as_text(row.values["status"]))
        return f'<li class="task" data-task="{mark}">{value(row.values["text"], row.path)}</li>'

    runs = groupby(table.items, lambda row: row.group if table.groups else row.values["File"])
    return "".join(
        f"<p><b>{value(key, None)}</b></p><ul>{''.join(map(item, rows))}</ul>" for key, rows in runs
    )
