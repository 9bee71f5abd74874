"""Keeps the old versions of a long note small, so that a note that gains a line costs a line.

An abridged version has its properties and its `supersedes` links, which reads across all times need. It has
no other rows, and is not in the text index. It is made whole again when a read goes to its time.
"""

from collections.abc import Collection

import msgspec
from msgspec.structs import replace

from vaultkit.config import Config
from vaultkit.index.build.contents import add_rows, drop_terms
from vaultkit.index.build.past_files import read_past
from vaultkit.index.schema import CANVAS_PREFIX, NOW
from vaultkit.index.sidecar import Catalog
from vaultkit.notes.note import Note
from vaultkit.notes.text import decode
from vaultkit.store import Store, blob_id

LONG_BYTES = 16_000
# Values of `abridged`. A body that was never parsed may have tags that the catalog lacks.
_ABRIDGED, _BODY_UNPARSED = 1, 2
_STANDING = "versions INDEXED BY versions_abridged WHERE abridged AND last >= ?1 AND first <= ?1"
_OUTLIVED = f"""SELECT DISTINCT c.id FROM json_each(?) j CROSS JOIN versions v ON v.id = j.value
    CROSS JOIN contents c ON c.id = v.content
    WHERE v.kind = 'note' AND c.size >= {LONG_BYTES} AND NOT c.abridged
    AND NOT EXISTS (SELECT 1 FROM versions WHERE content = c.id AND +last >= {NOW - 1})"""


def is_long_note(key: str, data: bytes) -> bool:
    return len(data) >= LONG_BYTES and not key.startswith(CANVAS_PREFIX)


def add_abridged(db: Catalog, key: str, data: bytes, config: Config) -> None:
    """For a committed text that no working file holds."""
    from vaultkit.index.build.note_rows import rows_of

    parsed = _needed_at_all_times(data)
    if content := add_rows(db, rows_of((key, parsed), config.zone, config.obsidian.tasks)):
        db.execute("UPDATE contents SET size = ? WHERE id = ?", (len(data), content))
        _abridge(db, content, _ABRIDGED if parsed is data else _BODY_UNPARSED)


def abridge_outlived(db: Catalog, versions: Collection[int]) -> None:
    """Those of these whose text is long, and is neither in a working file nor in the last commit."""
    for content in db.column(_OUTLIVED, str(list(versions))) if versions else ():
        _abridge(db, content, _ABRIDGED)


def has_abridged_at(db: Catalog, position: int) -> bool:
    return bool(db.one(f"SELECT 1 FROM {_STANDING}", position))


def restore_at(db: Catalog, store: Store, config: Config, position: int) -> None:
    for content in set(db.column(f"SELECT content FROM {_STANDING}", position)):
        _restore(db, store, config, content)


def lacking_tags(db: Catalog) -> set[int]:
    sql = "SELECT content FROM versions INDEXED BY versions_abridged WHERE abridged AND abridged = ?"
    return set(db.column(sql, _BODY_UNPARSED))


def complete_tags(db: Catalog, store: Store, config: Config) -> None:
    for content in lacking_tags(db):
        _restore(db, store, config, content)
        _abridge(db, content, _ABRIDGED)


def _needed_at_all_times(data: bytes) -> bytes:
    """The frontmatter, or all of a text whose body may supersede a note."""
    from vaultkit.notes.frontmatter import read_frontmatter

    try:
        text = decode(data)
    except UnicodeDecodeError:
        return data
    start = read_frontmatter(text).body_start
    return data if "::" in text and "supersedes" in text[start:].lower() else text[:start].encode()


def _abridge(db: Catalog, content: int, state: int) -> None:
    note = _facts(db, content)
    kept = replace(note, headings=(), checkboxes=(), fields=())
    drop_terms(db, content, note, kept)
    db.execute("DELETE FROM links WHERE content = ? AND type != 'supersedes'", (content,))
    facts = msgspec.msgpack.encode(kept)
    db.execute(
        "UPDATE contents SET abridged = ?, facts = ?, details = NULL WHERE id = ?", (state, facts, content)
    )
    _pass_on_to_versions(db, content)


def _restore(db: Catalog, store: Store, config: Config, content: int) -> None:
    from vaultkit.index.build.note_rows import rows_of

    earliest = "SELECT path, blob, first FROM versions WHERE content = ? ORDER BY +first"
    path, blob, first = db.execute(earliest, (content,)).fetchone()
    # After a reset, a working file may hold a text that git has dropped.
    if not (first == NOW and blob_id(data := store.read(path) or b"") == blob):
        data = read_past(db, store, path, blob, first)
    drop_terms(db, content, _facts(db, content))
    db.execute("DELETE FROM links WHERE content = ?", (content,))
    db.execute("DELETE FROM contents WHERE id = ?", (content,))
    add_rows(db, rows_of((blob, data), config.zone, config.obsidian.tasks), content)
    _pass_on_to_versions(db, content)


def _facts(db: Catalog, content: int) -> Note:
    return msgspec.msgpack.decode(db.one("SELECT facts FROM contents WHERE id = ?", content), type=Note)


def _pass_on_to_versions(db: Catalog, content: int) -> None:
    db.execute(
        """UPDATE versions SET (open_todos, due, abridged) = (
            SELECT open_todos, due, abridged FROM contents WHERE id = ?1) WHERE content = ?1""",
        (content,),
    )
    db.execute("INSERT OR IGNORE INTO unflushed SELECT id FROM versions WHERE content = ?", (content,))
