"""The state of the sidecar itself: whether it agrees with the files, and what it could not read."""

from vaultkit.index.failures import IndexFailure, Outdated
from vaultkit.index.indexer import Index
from vaultkit.index.kinds import PARSED_KINDS
from vaultkit.index.schema import NOW
from vaultkit.store import blob_id


def verify(index: Index) -> int:
    """Reads every note, where other commands trust a file's size and times. Gives their number.

    Raises Outdated or IndexFailure if the sidecar must be built anew.
    """
    index.complete_past()
    if index.db.one("PRAGMA quick_check(1)") != "ok":
        raise IndexFailure("the catalog is damaged")
    index.text_index()
    indexed = dict(index.db.execute(f"SELECT path, blob FROM versions WHERE last = {NOW}"))
    present = index.store.scan()
    for path in sorted(indexed.keys() ^ present.keys()):
        if not path.rpartition("/")[2].startswith("."):
            raise Outdated(path)
    for path, blob in indexed.items():
        is_parsed = index.rules.kind(path) in PARSED_KINDS and len(blob) == 40
        if is_parsed and blob_on_disk(index, path) != blob_id(index.store.read(path) or b""):
            raise Outdated(path)
    return sum(index.rules.kind(path) == "note" for path in present)


def blob_on_disk(index: Index, path: str) -> str:
    """The id of the working file's bytes as last seen. Behind a git filter, other bytes are committed."""
    return str(index.db.one("SELECT blob FROM files WHERE path = ?", path) or "")


def unread_files(index: Index, most: int) -> list[str]:
    """Those known by name only."""
    sql = "SELECT path FROM files WHERE blob IN ('too_large', 'unreadable', 'locked') ORDER BY path LIMIT ?"
    return index.db.column(sql, most)


def has_locked_versions(index: Index) -> bool:
    return bool(index.db.state("locked"))
