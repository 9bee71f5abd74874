"""Reads someone else's SQLite database, and creates no file beside it.

Even read-only, SQLite makes the `-wal` and `-shm` files that a database in WAL mode lacks. They belong to
the reader, so the owner's next write fails.
"""

import os
import shutil
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

T = TypeVar("T")
Query = Callable[[sqlite3.Connection], T]


def read_database(file: Path, query: Query[T], timeout: float) -> T:
    deadline = time.monotonic() + timeout
    log, shared_memory = Path(f"{file}-wal"), Path(f"{file}-shm")

    def stamps() -> list[tuple[int, int, int] | None]:
        return [_stamp(each) for each in (file, log, shared_memory)]

    while time.monotonic() < deadline:
        before = stamps()
        _, has_log, has_shared_memory = before
        try:
            if has_log and has_shared_memory:
                return _run(file, "readonly_shm=1", query, deadline)
            if not has_log and not _needs_log(file, deadline):
                return _run(file, "", query, deadline)
            # Nobody has it open. These two ways take no lock, so they count only if nothing has changed.
            found = (
                _run_on_copy(file, query, deadline) if has_log else _run(file, "immutable=1", query, deadline)
            )
            if stamps() == before:
                return found
        except (sqlite3.Error, FileNotFoundError):
            is_unchanged = stamps() == before
            _remove_own_log(file, log)
            if is_unchanged and time.monotonic() < deadline:
                raise
    raise TimeoutError


def _run(file: Path, option: str, query: Query[T], deadline: float) -> T:
    address = f"{file.as_uri()}?mode=ro&{option}"
    patience = max(deadline - time.monotonic(), 0) + 0.01
    with closing(sqlite3.connect(address, timeout=patience, uri=True)) as db:
        db.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
        return query(db)


def _run_on_copy(file: Path, query: Query[T], deadline: float) -> T:
    """Reads a copy, for a `-wal` file without its `-shm`, as a crash or a backup leaves it."""
    with TemporaryDirectory(prefix="vaultkit-") as folder:
        for ending in ("", "-wal"):
            shutil.copyfile(f"{file}{ending}", Path(folder, f"copy{ending}"))
        return _run(Path(folder, "copy"), "", query, deadline)


def _needs_log(file: Path, deadline: float) -> bool:
    """Without locks SQLite refuses WAL mode. To open the file ourselves would drop this process's locks."""
    try:
        _run(file, "nolock=1", lambda db: db.execute("PRAGMA schema_version").fetchone(), deadline)
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_CANTOPEN
    return False


def _remove_own_log(file: Path, log: Path) -> None:
    """Removes the empty `-wal` that SQLite makes if the owner closes the database just as we open it."""
    with suppress(OSError):
        status = log.stat()
        # On Windows every st_uid is 0, and there is no getuid.
        if not status.st_size and file.stat().st_uid != status.st_uid == os.getuid():
            log.unlink()


def _stamp(file: Path) -> tuple[int, int, int] | None:
    try:
        status = file.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
