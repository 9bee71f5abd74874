"""Parse results, cached by blob id."""

from collections.abc import Iterable
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

import msgspec

from vaultkit.config import MAX_FILE_BYTES, Config
from vaultkit.index.kinds import PARSED_KINDS, Kind
from vaultkit.index.schema import CANVAS_PREFIX
from vaultkit.index.sidecar import Catalog
from vaultkit.notes.note import Note, Problem

if TYPE_CHECKING:
    from vaultkit.index.build.note_rows import Job, NoteRows

# Stand-ins for the blob id of a file that is known by name only.
UNREAD = {
    "too_large": Problem("too_large", f"is over {MAX_FILE_BYTES >> 20} MB, so it is known by name only"),
    "unreadable": Problem("unreadable", "cannot be opened; check its permissions"),
    "locked": Problem(
        "locked",
        "is here only as a git filter stores it. Install the filter or unlock the repository, "
        "as with `git-crypt unlock` or `git lfs pull`",
    ),
}
_NEWLY_SUPERSEDED = """
    INSERT OR IGNORE INTO unflushed SELECT id FROM versions
    WHERE key = ?1 AND NOT EXISTS (SELECT 1 FROM links WHERE key = ?1 AND type = 'supersedes')"""


def content_key(kind: Kind, blob: str) -> str:
    if kind not in PARSED_KINDS:
        return ""
    return CANVAS_PREFIX + blob if kind == "canvas" else blob


def is_unread(note: Note) -> bool:
    """Whether the file is known by name only."""
    return bool(note.problems) and note.problems[0].kind in (*UNREAD, "not_utf8")


def is_parsed(db: Catalog, key: str) -> bool:
    return db.one("SELECT 1 FROM contents WHERE blob = ?", key) is not None


def add_contents(db: Catalog, jobs: Iterable["Job"], config: Config) -> None:
    jobs = iter(jobs)
    if (first := next(jobs, None)) is None:
        return
    from vaultkit.index.build.note_rows import rows_of
    from vaultkit.index.workers import map_on_cores

    parse = partial(rows_of, zone=config.zone, tasks=config.obsidian.tasks)
    for parsed in map_on_cores(parse, chain([first], jobs)):
        add_rows(db, parsed)


def add_rows(db: Catalog, parsed: "NoteRows", id: int | None = None) -> int | None:
    """Gives the content's id, unless the catalog had it already."""
    # Not by `rowcount`, which Python gets wrong in a Turkish locale.
    insert = f"INSERT OR IGNORE INTO contents VALUES (?, 0{',?' * len(parsed.row)}) RETURNING id"
    content: int | None = db.one(insert, id, *parsed.row)
    if content:
        # The text index marks the notes that a `supersedes` link may mean.
        db.executemany(_NEWLY_SUPERSEDED, [link[:1] for link in parsed.links if link[2] == "supersedes"])
        links = [(content, number, *link) for number, link in enumerate(parsed.links)]
        db.executemany("INSERT INTO links VALUES (?,?,?,?,?,?,?,?,?)", links)
        terms = [(*term, content) for term in parsed.terms]
        db.executemany("INSERT OR IGNORE INTO terms VALUES (?,?,?)", terms)
    return content


def drop_unused(db: Catalog, contents: Iterable[int]) -> None:
    """Deletes parse results that no version uses, so that uncommitted text does not outlive its file."""
    for content in contents:
        if content and not db.one("SELECT 1 FROM versions WHERE content = ?", content):
            facts = db.one("DELETE FROM contents WHERE id = ? RETURNING facts", content)
            drop_terms(db, content, msgspec.msgpack.decode(facts, type=Note))
            db.execute("DELETE FROM links WHERE content = ?", (content,))


def drop_terms(db: Catalog, content: int, note: Note, but_those_of: Note | None = None) -> None:
    from vaultkit.index.build.note_rows import terms_of

    terms = set(terms_of(note)).difference(terms_of(but_those_of) if but_those_of else ())
    rows = [(*term, content) for term in terms]
    db.executemany("DELETE FROM terms WHERE kind = ? AND value = ? AND content = ?", rows)
