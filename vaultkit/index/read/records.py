"""What a query asks of every file: its properties, fields, links, list items, size and times."""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from msgspec import Struct

from vaultkit.config import CONFIG_FILE
from vaultkit.index.build.note_rows import Details, WrittenLink
from vaultkit.index.kinds import is_dotted
from vaultkit.index.read.node import COLUMNS, Node
from vaultkit.index.read.reader import Reader
from vaultkit.index.read.where import Where, with_versions
from vaultkit.index.schema import NOW
from vaultkit.notes.named_values import held_by_note
from vaultkit.notes.note import InlineField


class _Facts(Struct):
    """The part of a Note that is worth keeping in memory."""

    properties: dict[str, Any] = {}
    fields: tuple[InlineField, ...] = ()
    tags: tuple[str, ...] = ()


class Record(Struct, frozen=True, gc=False):
    node: Node  # as it was first read: its `first`, `last`, `lineage` and `hidden` may have changed since
    name: str
    properties: Mapping[str, Any]
    held: Mapping[str, Any]  # the properties and the inline fields
    tags: tuple[str, ...]


class FileStatus(Struct, frozen=True, gc=False):
    size: int | None  # None for an attachment of the past
    created: float | None
    modified: float | None


_FACTS, _DETAILS = msgspec.msgpack.Decoder(_Facts), msgspec.msgpack.Decoder(Details)
_LISTED = Where("+v.kind != 'ignored'")


def records(reader: Reader) -> list[Record]:
    """Of every visible file that Obsidian would list, valid or not, by path."""

    def read() -> list[Record]:
        versions = versions_meeting(reader, _LISTED)
        # A version never changes what it says, so its record serves every later state and every past one.
        known: dict[int, Record] = reader.index.caches.setdefault("records", {})
        if len(known) > 3 * len(versions) + 20_000:
            known.clear()
        known.update(_read(reader, [version for version in versions if version not in known]))
        found = sorted([known[version] for version in versions], key=lambda record: record.node.path)
        return [each for each in found if each.node.content or not _is_setting(each.node.path)]

    return reader.remember("records", read)


def versions_meeting(reader: Reader, where: Where) -> list[int]:
    where = reader.visible & where
    sql = f"SELECT json_group_array(v.id) FROM versions v WHERE {where.sql}"
    return msgspec.json.decode(reader.index.db.one(sql, *where.values), type=list[int])


def details(reader: Reader, node: Node) -> Details:
    data = reader.index.db.one("SELECT details FROM contents WHERE id = ?", node.content)
    return _DETAILS.decode(data) if data else Details()


def written_links(reader: Reader, node: Node) -> tuple[WrittenLink, ...]:
    """Unlike the edge table's, they have subpaths and repeats, and may lead into the file itself."""
    return details(reader, node).links


def file_statuses(reader: Reader) -> dict[int, FileStatus]:
    """By version. A time is that of the commit, unless the file on disk is older: it was committed late."""
    shown, visible = reader.shown, reader.visible
    earlier = f"SELECT min(v.first) FROM versions v WHERE v.lineage = own.lineage AND {shown.sql}"
    rows = reader.past_db.execute(
        f"""SELECT own.id, coalesce((SELECT size FROM contents WHERE id = own.content), f.size), f.modified,
            (SELECT time FROM commits WHERE position = own.first),
            (SELECT time FROM commits WHERE position = ({earlier}))
        FROM (SELECT id, path, content, first, last, lineage FROM versions v WHERE {visible.sql}) own
        LEFT JOIN files f ON f.path = own.path AND own.last = {NOW} AND ?""",
        (*shown.values, *visible.values, reader.is_present),
    )
    return {
        version: FileStatus(size, _earliest(saved, changed, added), _earliest(saved, changed))
        for version, size, saved, changed, added in rows
    }


def _earliest(*times: float | None) -> float | None:
    return min((time for time in times if time is not None), default=None)


def _is_setting(path: str) -> bool:
    return path == CONFIG_FILE or is_dotted(path)


def _read(reader: Reader, versions: list[int]) -> Iterable[tuple[int, Record]]:
    wanted = with_versions(versions)
    sql = f"""SELECT {COLUMNS}, c.facts FROM versions v CROSS JOIN contents c ON c.id = v.content
        WHERE {wanted.sql}"""
    for row in reader.index.db.execute(sql, wanted.values):
        node, facts = Node(*row[:-1]), _FACTS.decode(row[-1])
        held = held_by_note(facts.properties, facts.fields) if facts.fields else facts.properties
        yield node.version, Record(node, node.name, facts.properties, held, facts.tags)
