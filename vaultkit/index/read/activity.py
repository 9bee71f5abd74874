"""Which notes changed lately."""

from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct

from vaultkit.index.read.conversations import CONVERSATIONS
from vaultkit.index.read.node import Node
from vaultkit.index.read.page import Page
from vaultkit.index.read.reader import Reader
from vaultkit.index.read.where import EVERYTHING, Where, unchanged_since
from vaultkit.index.schema import ADOPTION as ADOPTION

# Notes as `init` found them. When they last changed is unknown.
AS_ADOPTED = Where(f"v.first IN (SELECT position FROM commits WHERE subject = '{ADOPTION}')", needs_past=True)

_NOTES_LOOKED_AT = 40
_COMMITS_LOOKED_AT = 100  # for removals, which leave no note to find them by


class Touch(Struct, frozen=True):
    """Notes that one commit, or the hand edits since the last, changed or removed."""

    position: int
    nodes: list[Node]
    removed: bool = False


def latest(reader: Reader, where: Where, most: int) -> list[Node]:
    # In the past, the bound lets SQLite start there instead of passing over all that came later.
    until = EVERYTHING if reader.is_present else unchanged_since(reader.position)
    return reader.notes(where & until, Page(most), "recent")


def latest_notes(reader: Reader) -> list[Node]:
    """The initiative's most recently changed notes, valid or not, but for conversations."""
    reader = reader.but(valid_at=None)
    return reader.remember_here("latest", lambda: latest(reader, ~CONVERSATIONS, _NOTES_LOOKED_AT))


def latest_changes(reader: Reader) -> list[Touch]:
    """Newest first, one for each of the latest commits that touched the initiative."""

    def touches() -> list[Touch]:
        found = {touch.position: touch for touch in _removals(reader)}
        for position, nodes in groupby(latest_notes(reader), lambda node: node.first):
            found.setdefault(position, Touch(position, list(nodes)))
        return [found[position] for position in sorted(found, reverse=True)]

    return reader.remember_here("latest changes", touches)


def files_fingerprint(reader: Reader) -> str:
    """It changes with any visible file, since a new version gets a new id."""
    sql = f"SELECT count(*) || ' ' || total(id) FROM versions v WHERE {reader.visible.sql}"
    return reader.remember("fingerprint", lambda: str(reader.index.db.one(sql, *reader.visible.values)))


def _removals(reader: Reader) -> Iterator[Touch]:
    last = min(reader.position, reader.past_db.one("SELECT max(position) FROM commits") or 0)
    positions = reader.past_db.execute(
        "SELECT DISTINCT position FROM changes WHERE position > ? AND position <= ? AND blob IS NULL",
        (max(last - _COMMITS_LOOKED_AT, 1), last),
    )
    # A rename removes a path too, but gives its lineage another.
    gone = "v.lineage IN (SELECT lineage FROM changes WHERE position = ? GROUP BY 1 HAVING count(blob) = 0)"
    for (position,) in positions.fetchall():
        if nodes := reader.but(position=position - 1, valid_at=None).notes(Where(gone, (position,)), Page(3)):
            yield Touch(position, nodes, removed=True)
