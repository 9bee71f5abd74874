"""The versions that changed in the catalog since the last flush to the text index."""

from collections.abc import Iterable, Iterator

import msgspec
from msgspec import Struct

from vaultkit.index.build.contents import is_unread
from vaultkit.index.build.past_files import stored_at
from vaultkit.index.schema import NOW
from vaultkit.index.sidecar import Catalog
from vaultkit.index.text import TextDoc
from vaultkit.notes.note import Note
from vaultkit.notes.text import decode
from vaultkit.store import Store, blob_id

_NOTE = msgspec.msgpack.Decoder(Note)


class Unflushed(Struct, frozen=True):
    version: int
    path: str
    blob: str
    first: int
    last: int
    hidden: int
    superseded: int
    facts: bytes

    def document(self, note: Note, data: bytes) -> TextDoc:
        return TextDoc(
            self.version, self.path, self.blob, self.first, self.last, bool(self.hidden), note, decode(data),
            bool(self.superseded),
        )  # fmt: skip


def read_documents(
    db: Catalog, store: Store, notes: Iterable[Unflushed]
) -> Iterator[tuple[Unflushed, TextDoc | None]]:
    """None for a file that is locked, or uncommitted and changed again; a later look settles that."""
    committed = []
    for each in notes:
        note = _NOTE.decode(each.facts)
        if is_unread(note):
            yield each, each.document(note, b"")
        elif each.last == NOW and (data := _as_indexed(db, store, each.path)) is not None:
            yield each, each.document(note, data)
        elif each.first == NOW:
            yield each, None
        else:
            committed.append(each)
    if committed:
        files = (stored_at(db, store, each.path, each.blob, each.first) for each in committed)
        for each, stored in zip(committed, store.stored_files().read_each(files), strict=True):
            yield each, each.document(_NOTE.decode(each.facts), stored) if isinstance(stored, bytes) else None


def _as_indexed(db: Catalog, store: Store, path: str) -> bytes | None:
    data = store.read_scanned(path) or b""
    return data if blob_id(data) == db.one("SELECT blob FROM files WHERE path = ?", path) else None


def unflushed_versions(db: Catalog) -> list[int]:
    """Also those that were deleted or are not notes: the text index must drop them."""
    return [version for (version,) in db.execute("SELECT version FROM unflushed")]


def unflushed_notes(db: Catalog) -> Iterator[Unflushed]:
    rows = db.execute(
        """SELECT v.id, v.path, v.blob, v.first, v.last, v.hidden,
            EXISTS (SELECT 1 FROM links WHERE key = v.key AND type = 'supersedes'), c.facts
        FROM unflushed CROSS JOIN versions v ON v.id = version CROSS JOIN contents c ON c.id = v.content
        WHERE v.kind = 'note'"""
    )
    return (Unflushed(*row) for row in rows)
