"""The catalog's rows for PDFs. One without `pages` waits to be read."""

import zlib
from collections.abc import Iterable

import msgspec

from vaultkit.index.build.contents import UNREAD
from vaultkit.index.build.pdf.extract import Extract
from vaultkit.index.sidecar import Catalog
from vaultkit.notes.note import Problem

_HAVING = "versions INDEXED BY versions_attached WHERE kind = 'attachment' AND blob = ?1"


def expect(db: Catalog, blob: str) -> None:
    db.execute("INSERT OR IGNORE INTO pdfs (blob) VALUES (?)", (blob,))
    if blob in UNREAD:
        save(db, blob, Extract(problem=UNREAD[blob]))


def drop_unused(db: Catalog, blobs: Iterable[str]) -> None:
    """So that uncommitted text does not outlive its file."""
    for blob in blobs:
        db.execute(f"DELETE FROM pdfs WHERE blob = ?1 AND NOT EXISTS (SELECT 1 FROM {_HAVING})", (blob,))


def is_waiting(db: Catalog, blob: str) -> bool:
    return bool(db.one("SELECT 1 FROM pdfs WHERE blob = ? AND pages IS NULL", blob))


def save(db: Catalog, blob: str, extract: Extract) -> None:
    """Nothing is saved of a file that has gone meanwhile."""
    kind, detail = (extract.problem.kind, extract.problem.detail) if extract.problem else (None, None)
    pages = zlib.compress(msgspec.msgpack.encode((extract.pages, extract.unread)), 1)
    db.execute(
        "UPDATE pdfs SET problem = ?, detail = ?, pages = ? WHERE blob = ?", (kind, detail, pages, blob)
    )
    db.execute(f"INSERT OR IGNORE INTO unflushed SELECT id FROM {_HAVING}", (blob,))


def load(db: Catalog, blob: str) -> Extract | None:
    sql = "SELECT problem, detail, pages FROM pdfs WHERE blob = ? AND pages IS NOT NULL"
    if not (row := db.execute(sql, (blob,)).fetchone()):
        return None
    pages, unread = msgspec.msgpack.decode(zlib.decompress(row[2]), type=tuple[list[str], list[int]])
    return Extract(pages, Problem(*row[:2]) if row[0] else None, unread)
