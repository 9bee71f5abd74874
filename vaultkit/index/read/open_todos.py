"""The notes among which a briefing looks for current to-dos, without reading every open one."""

from datetime import datetime, timedelta

from vaultkit.index.read.node import Node
from vaultkit.index.read.page import Page
from vaultkit.index.read.reader import Reader
from vaultkit.index.read.where import HAS_OPEN_TODOS, Where, path_contains


def likely_current(reader: Reader, where: Where, since: float, most: int) -> list[Node]:
    """Up to `most` of each: due next, changed last, named for these weeks, and lists with an old item."""
    where &= HAS_OPEN_TODOS
    page, today = Page(most), datetime.fromtimestamp(reader.moment, reader.zone)
    found = reader.notes(where & Where("v.due >= ?", (since,)), page, "due")
    found += reader.notes(where, page, "recent")
    if len(found) >= most:
        found += reader.notes(where & Where("v.due >= ?", (reader.moment - 86400,)), page, "due")
        # A note's `due` is its soonest, which says nothing of its other items.
        found += reader.notes(where & Where("v.due < ? AND v.open_todos > 1", (since,)), page, "recent")
        for month in {f"{day:%Y-%m}" for day in (today, today - timedelta(14))}:
            found += reader.notes(where & path_contains(month), Page(31), "any")
    return list({node.version: node for node in found}.values())
