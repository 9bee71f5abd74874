"""Questions about the names, ids, paths and types that files have or had."""

from vaultkit.index.build.files import is_as_seen
from vaultkit.index.failures import Outdated
from vaultkit.index.indexer import Index
from vaultkit.index.read.node import Node
from vaultkit.index.read.reader import Reader
from vaultkit.index.read.where import NOTES, Where, with_name
from vaultkit.index.schema import NOW


def name_keys(reader: Reader) -> dict[str, str]:
    """The name key of every note, by path."""
    where = NOTES & reader.visible
    sql = f"SELECT v.path, v.key FROM versions v WHERE {where.sql} ORDER BY +v.path"
    return reader.remember("keys", lambda: dict(reader.index.db.execute(sql, where.values)))


def is_known_name(reader: Reader, name: str) -> bool:
    """At any time that has been read so far: a hint about a typo is not worth waiting for the past."""
    where = with_name(name) & reader.shown
    return bool(reader.index.db.one(f"SELECT 1 FROM versions v WHERE {where.sql}", *where.values))


def twins(reader: Reader) -> list[list[Node]]:
    """Each group of notes that have one id, oldest first."""
    notes = NOTES & reader.visible
    shared = f"""SELECT note_id FROM versions v WHERE note_id IS NOT NULL AND {notes.sql}
        GROUP BY 1 HAVING count(*) > 1"""
    groups: dict[str | None, list[Node]] = {}
    for node in reader.oldest_first(reader.files(Where(f"v.note_id IN ({shared})", notes.values) & NOTES)):
        groups.setdefault(node.id, []).append(node)
    return list(groups.values())


def type_counts(reader: Reader) -> dict[str, int]:
    """How many valid notes the initiative has of each type."""
    counts, name = {}, ""
    # Stepping from value to value does not visit every note.
    while name := reader.index.db.one("SELECT min(type) FROM versions WHERE type > ?", name):
        if count := reader.count(Where("v.type = ?", (name,)))[0]:
            counts[name] = count
    return counts


def require_as_indexed(reader: Reader, node: Node) -> None:
    if node.path in reader.index.supposed:
        return
    if reader.is_present and not is_as_seen(reader.index.db, reader.index.store, node.path):
        raise Outdated(node.path)


# These are not limited to what one caller may see.


def all_paths_ever(index: Index) -> list[str]:
    index.complete_past()
    return index.db.column("SELECT DISTINCT path FROM versions")


def was_committed(index: Index, path: str) -> bool:
    return index.db.one("SELECT 1 FROM changes WHERE path = ?", path) is not None


def moved_by_hand_from(index: Index, path: str) -> str | None:
    """The file's committed path, if it has been moved since."""
    old: str | None = index.db.one(
        f"""SELECT old.path FROM versions moved CROSS JOIN versions old ON old.lineage = moved.lineage
        WHERE moved.path = ? AND moved.first = {NOW} AND +old.last = {NOW - 1} AND old.path != moved.path""",
        path,
    )
    return old
