"""Derives `versions` from `changes` (what git recorded) and `files` (what is there now)."""

from collections.abc import Iterable, Mapping

from vaultkit.config import Config
from vaultkit.index.build.abridging import abridge_outlived, restore_at
from vaultkit.index.build.contents import UNREAD, add_contents, content_key, drop_unused
from vaultkit.index.build.pdf import table as pdfs
from vaultkit.index.build.pdf.extract import is_pdf
from vaultkit.index.kinds import PathRules
from vaultkit.index.schema import NOW, SUPERSEDES
from vaultkit.index.sidecar import Catalog
from vaultkit.notes.resolution import name_key
from vaultkit.store import Store

Span = tuple[str, int, int, int | None]  # blob, first, last, lineage
_MANY_PATHS = 50
_PRESENT = "SELECT id, content, blob, first, last, lineage FROM versions WHERE path = ? AND first >= ?"
_INSERT = """
    INSERT INTO versions SELECT NULL, ?, ?, ?, ?, id, ?, ?, ?, 0,
        note_id, type, tier, layer, status, valid_from, valid_to, flags, initiative, open_todos, due, abridged
    FROM contents WHERE blob = ? RETURNING id"""


def settle(
    db: Catalog, store: Store, rules: PathRules, config: Config, since: Mapping[str, int]
) -> set[int | None]:
    """Brings each path's versions up to date, from the given position on. Gives the lineages that changed."""
    released: set[int] = set()
    released_pdfs: set[str] = set()
    ended: list[int] = []
    lineages: set[int | None] = set()
    is_bulk = len(since) > _MANY_PATHS
    keys = set() if is_bulk else set(map(name_key, since))
    were_in_supersession = {key for key in keys if is_in_supersession(db, key)}
    converted = store.converted_from(_unlike_their_commits(db, since))
    for path, position in since.items():
        previous = "SELECT max(position) FROM changes WHERE path = ? AND position < ?"
        start = db.one(previous, path, position) or 0
        wanted = _spans(db, path, start, path in converted)
        for id, content, *span in db.execute(_PRESENT, (path, start)).fetchall():
            if tuple(span) in wanted:
                wanted.remove(tuple(span))
                continue
            lineages.add(span[3])
            # Keeping the row of a text that is still there keeps its id good for a reader.
            if same_text := next((each for each in reversed(wanted) if each[0] == span[0]), None):
                wanted.remove(same_text)
                lineages.add(same_text[3])
                update = "UPDATE versions SET first = ?, last = ?, lineage = ? WHERE id = ?"
                db.execute(update, (*same_text[1:], id))
                ended += [id] if same_text[2] < NOW - 1 else []
            else:
                db.execute("DELETE FROM versions WHERE id = ?", (id,))
                released.add(content)
                released_pdfs.update([span[0]] if is_pdf(path) else [])
            db.execute("INSERT OR IGNORE INTO unflushed VALUES (?)", (id,))
        kind = rules.kind(path)
        for blob, first, last, lineage in wanted:
            row = (path, name_key(path), kind, blob, first, last, lineage, content_key(kind, blob))
            if not (added := db.one(_INSERT, *row)):
                # Its rows were dropped when it equalled git's copy but for line endings.
                data = UNREAD.get(blob) or store.read(path) or b""
                add_contents(db, [(content_key(kind, blob), data)], config)
                added = db.one(_INSERT, *row)
            db.execute("INSERT INTO unflushed VALUES (?)", (added,))
            if kind == "attachment" and is_pdf(path):
                pdfs.expect(db, blob)
            lineages.add(lineage)
            ended += [added] if last < NOW - 1 else []
    abridge_outlived(db, ended)
    restore_at(db, store, config, NOW)
    if db.state("has_past"):
        lineages |= _adopt_moved_files(db)
    if is_bulk:
        db.mark_changed("supersession")
    for key in keys:
        if key in were_in_supersession or is_in_supersession(db, key):
            db.execute("INSERT OR REPLACE INTO supersession_changes (key) VALUES (?)", (key,))
    drop_unused(db, released)
    pdfs.drop_unused(db, released_pdfs)
    return lineages


def _unlike_their_commits(db: Catalog, paths: Iterable[str]) -> dict[str, tuple[str, str]]:
    """By path: the blob that was last committed, and the file's own."""
    both = """SELECT c.blob, f.blob FROM files f JOIN changes c USING (path)
        WHERE path = ? AND length(f.blob) = 40 ORDER BY position DESC LIMIT 1"""
    rows = ((path, db.execute(both, (path,)).fetchone()) for path in paths)
    return {path: row for path, row in rows if row and row[0] and row[0] != row[1]}


def _spans(db: Catalog, path: str, start: int, converted: bool) -> list[Span]:
    later = "SELECT position, blob, lineage FROM changes WHERE path = ? AND position >= ? ORDER BY position"
    changes = db.execute(later, (path, start)).fetchall()
    file = db.execute("SELECT blob, plain FROM files WHERE path = ?", (path,)).fetchone()
    _, committed, lineage = changes[-1] if changes else (0, None, None)
    # Of attachments only PDFs and bases are hashed. Any other file stands for whatever was committed.
    unchanged = bool(file and committed and (committed in file or not file[0] or converted))
    ends = [position - 1 for position, _, _ in changes[1:]] + [NOW if unchanged else NOW - 1]
    spans: list[Span] = [
        (blob, first, last, lineage)
        for (first, blob, lineage), last in zip(changes, ends, strict=False)
        if blob
    ]
    if file and not unchanged:
        spans.append((file[0], NOW, NOW, lineage if committed else None))
    return spans


def is_in_supersession(db: Catalog, key: str) -> bool:
    return bool(
        db.one("SELECT 1 FROM links WHERE key = ? AND type = 'supersedes'", key)
        or db.one(f"SELECT 1 FROM versions WHERE key = ? AND flags & {SUPERSEDES}", key)
    )


def _adopt_moved_files(db: Catalog) -> set[int | None]:
    """A note that was moved by hand keeps its lineage before the move is committed."""
    missing = db.execute(
        f"""SELECT lineage, content, note_id, key FROM versions INDEXED BY versions_outdated
        WHERE last = {NOW - 1} AND content AND path NOT IN (SELECT path FROM files) ORDER BY path"""
    ).fetchall()
    guessed = f"""first = {NOW} AND +lineage IS NOT NULL
        AND NOT EXISTS (SELECT 1 FROM versions old WHERE old.path = versions.path AND old.last = {NOW - 1})"""
    # Earlier guesses are dropped, so that the answer depends on the files alone.
    adopted = set(db.column(f"SELECT lineage FROM versions WHERE {guessed}"))
    if adopted:
        db.execute(f"UPDATE versions SET lineage = NULL WHERE {guessed}")
    for lineage, content, note_id, key in missing:
        if not db.one(f"SELECT 1 FROM versions WHERE lineage = ? AND last = {NOW}", lineage):
            moved = db.execute(
                f"""UPDATE versions SET lineage = ?1 WHERE id = (
                    SELECT id FROM versions WHERE (content = ?2 OR note_id = ?3 OR key = ?4)
                    AND +first = {NOW} AND +lineage IS NULL AND coalesce(note_id = ?3, 1)
                    ORDER BY path LIMIT 1) RETURNING id""",
                (lineage, content, note_id, key),
            )
            if moved.fetchall():
                adopted.add(lineage)
    return adopted
