"""What this machine has seen of restricted files. It lies in git's folder, since nothing could rebuild it."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing

import msgspec
from msgspec import Struct

from vaultkit.index.access.texts import Text
from vaultkit.store import Store

_FILE = "sightings"
# A sync tool can remove a file long before it delivers it under its new name.
_MOST_GONE = 1000
_AT_PATHS = "WHERE path IN (SELECT value FROM json_each(?))"
_TABLES = """
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS marks (path, blob, origin, present, PRIMARY KEY (path, blob));
CREATE TABLE IF NOT EXISTS uncommitted (path PRIMARY KEY, blob, origin, text);
CREATE TABLE IF NOT EXISTS gone (text, origin);
"""


class Mark(Struct, frozen=True):
    """The origin of the file with this path and these bytes, or of a folder if the path ends in "/"."""

    path: str
    blob: str
    origin: str
    present: bool  # the file is there, so its next edit inherits the mark


class Sighting(Struct, frozen=True):
    """A restricted file as it was last seen."""

    blob: str
    origin: str
    text: Text


def has_record(store: Store) -> bool:
    return store.own_file(_FILE).exists()


def forget_sightings(store: Store) -> None:
    """For a purge. The files that are still there are seen again."""
    if has_record(store):
        with closing(LocalRecord(store)) as record:
            record.forget_sightings()


class LocalRecord:
    """The caller holds the lock."""

    def __init__(self, store: Store) -> None:
        file = store.own_file(_FILE)
        self._db = sqlite3.connect(file if store.writable else ":memory:", isolation_level=None)
        try:
            if not store.writable and file.exists():
                with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as stored:
                    stored.backup(self._db)
            self._db.executescript(f"{_TABLES} BEGIN;")
        except sqlite3.DatabaseError as error:
            self._db.close()
            raise OSError(0, f"Cannot read what is known of hidden notes ({error})", str(file)) from error

    def close(self) -> None:
        self._db.commit()
        self._db.close()

    def marks(self, paths: Iterable[str] | None = None) -> list[Mark]:
        where, values = ("", ()) if paths is None else (_AT_PATHS, (_listed(paths),))
        return [Mark(*row) for row in self._db.execute(f"SELECT * FROM marks {where}", values)]

    def folder_marks(self) -> list[Mark]:
        return [Mark(*row) for row in self._db.execute("SELECT * FROM marks WHERE path LIKE '%/'")]

    def mark(self, mark: Mark) -> None:
        self._db.execute("REPLACE INTO marks VALUES (?,?,?,?)", msgspec.structs.astuple(mark))

    def unmark(self, mark: Mark) -> None:
        self._db.execute("DELETE FROM marks WHERE path = ? AND blob = ?", (mark.path, mark.blob))

    def paths(self) -> list[str]:
        rows = self._db.execute("SELECT path FROM marks UNION SELECT path FROM uncommitted")
        return [path for (path,) in rows]

    def uncommitted(self, paths: Iterable[str]) -> dict[str, Sighting]:
        rows = self._db.execute(f"SELECT * FROM uncommitted {_AT_PATHS}", (_listed(paths),))
        return {path: Sighting(blob, origin, _text(text)) for path, blob, origin, text in rows}

    def see(self, paths: Iterable[str], sightings: Iterable[Sighting]) -> None:
        """These sightings are all that is uncommitted and restricted at these paths."""
        self._db.execute(f"DELETE FROM uncommitted {_AT_PATHS}", (_listed(paths),))
        rows = (
            (each.text.path, each.blob, each.origin, msgspec.msgpack.encode(each.text)) for each in sightings
        )
        self._db.executemany("REPLACE INTO uncommitted VALUES (?,?,?,?)", rows)

    def gone(self) -> dict[Text, str]:
        """The origins of uncommitted files that have vanished."""
        return {_text(text): origin for text, origin in self._db.execute("SELECT * FROM gone")}

    def add_gone(self, text: Text, origin: str) -> None:
        self._db.execute("REPLACE INTO gone VALUES (?,?)", (msgspec.msgpack.encode(text), origin))
        self._db.execute(f"DELETE FROM gone WHERE rowid <= last_insert_rowid() - {_MOST_GONE}")

    def forget_sightings(self) -> None:
        self._db.execute("DELETE FROM uncommitted")
        self._db.execute("DELETE FROM gone")


def _text(stored: bytes) -> Text:
    return msgspec.msgpack.decode(stored, type=Text)


def _listed(paths: Iterable[str]) -> str:
    return msgspec.json.encode(list(paths)).decode()
