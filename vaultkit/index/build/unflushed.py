"""The versions that changed in the catalog since the last flush to the text index."""

from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from vaultkit.index.build.contents import is_unread
from vaultkit.index.build.past_files import stored_at
from vaultkit.index.schema import NOW
from vaultkit.index.sidecar import Catalog
from vaultkit.index.text import TextDoc
from vaultkit.notes.drawings import without_drawing_data
from vaultkit.notes.note import Note
from vaultkit.notes.text import decode
from vaultkit.store import Store, blob_id

_UNPARSED = Note()
_UNFLUSHED_NOTES = """
    SELECT v.id, v.path, v.blob, v.first, v.last, v.hidden,
        EXISTS (SELECT 1 FROM links WHERE key = v.key AND type = 'supersedes'), c.facts
    FROM unflushed CROSS JOIN versions v ON v.id = version CROSS JOIN contents c ON c.id = v.content
    WHERE v.kind = 'note'"""


def unflushed_documents(db: Catalog, store: Store) -> Iterator[tuple[int, TextDoc | None]]:
    """By version. None for a file that is locked, or uncommitted and changed again: a later look gets it."""
    committed = []
    for version, path, blob, first, last, hidden, superseded, facts in db.execute(_UNFLUSHED_NOTES):
        note = msgspec.msgpack.decode(facts, type=Note)
        doc = TextDoc(version, path, first, last, bool(hidden), note, "", bool(superseded))
        if is_unread(note):
            yield version, doc
        elif last == NOW and (data := _as_indexed(db, store, path)) is not None:
            yield version, _with_text(doc, doc.note, data)
        elif first == NOW:
            yield version, None
        else:
            # The parses of a whole history take much memory, so these wait in their packed form.
            committed.append((replace(doc, note=_UNPARSED), blob, facts))
    if committed:
        files = (stored_at(db, store, doc.path, blob, doc.first) for doc, blob, _ in committed)
        for (doc, _, facts), stored in zip(committed, store.stored_files().read_each(files), strict=True):
            note = msgspec.msgpack.decode(facts, type=Note)
            whole = _with_text(doc, note, stored) if isinstance(stored, bytes) else None
            yield doc.version, whole


def _with_text(doc: TextDoc, note: Note, data: bytes) -> TextDoc:
    note, text = without_drawing_data(note, decode(data))
    return replace(doc, note=note, text=text)


def _as_indexed(db: Catalog, store: Store, path: str) -> bytes | None:
    data = store.read_scanned(path) or b""
    return data if blob_id(data) == db.one("SELECT blob FROM files WHERE path = ?", path) else None
