"""The versions that changed in the catalog since the last flush to the text index."""

from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from vaultkit.config import CONFIG_FILE
from vaultkit.index.build.contents import is_unread
from vaultkit.index.build.files import read_as_seen
from vaultkit.index.build.past_files import stored_at
from vaultkit.index.build.pdf import table as pdfs
from vaultkit.index.build.pdf.extract import Extract, is_pdf
from vaultkit.index.schema import NOW
from vaultkit.index.sidecar import Catalog
from vaultkit.index.text import TextDoc
from vaultkit.notes.drawings import without_drawing_data
from vaultkit.notes.note import Note
from vaultkit.notes.text import decode
from vaultkit.store import Store

_UNPARSED = Note()
_UNFLUSHED = """
    SELECT v.id, v.path, v.kind, v.blob, v.first, v.last, v.hidden,
        EXISTS (SELECT 1 FROM links WHERE key = v.key AND type = 'supersedes'), c.facts
    FROM unflushed CROSS JOIN versions v ON v.id = version CROSS JOIN contents c ON c.id = v.content
    WHERE v.kind IN ('note', 'canvas', 'attachment') AND NOT v.abridged AND v.path != ?"""


def unflushed_documents(db: Catalog, store: Store) -> Iterator[tuple[int, TextDoc | None]]:
    """By version. None for a file that is locked, or uncommitted and changed again: a later look gets it."""
    committed = []
    rows = db.execute(_UNFLUSHED, (CONFIG_FILE,))
    for version, path, kind, blob, first, last, hidden, superseded, facts in rows:
        note = msgspec.msgpack.decode(facts, type=Note)
        doc = TextDoc(version, path, first, last, bool(hidden), note, "", bool(superseded), kind)
        if kind == "attachment" and is_pdf(path):
            note, text = (pdfs.load(db, blob) or Extract()).for_search()
            yield version, replace(doc, note=note, text=text)
        elif kind == "attachment":
            yield version, replace(doc, by_name_only=True)
        elif is_unread(note):
            yield version, doc
        elif last == NOW and (data := read_as_seen(db, store, path)) is not None:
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


def shown_words(kind: str, note: Note, text: str) -> tuple[Note, str]:
    """What a person reads in a note or a canvas, without a program's data."""
    if kind != "canvas":
        return without_drawing_data(note, text)
    from vaultkit.notes.canvas import canvas_words  # It brings the parser, which a search does not need.

    return note, canvas_words(text)


def _with_text(doc: TextDoc, note: Note, data: bytes) -> TextDoc:
    note, text = shown_words(doc.kind, note, decode(data))
    return replace(doc, note=note, text=text)
