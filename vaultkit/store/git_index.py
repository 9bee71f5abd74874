"""git's index, which libgit2 reads and writes.

pygit2's Index class shows neither stat data nor flags, so this calls its bindings of libgit2's C API.
"""

import os
import threading
import time
from bisect import bisect_left
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import pygit2
from pygit2.errors import check_error
from pygit2.ffi import C, ffi

from vaultkit.errors import VaultError
from vaultkit.store import durable
from vaultkit.store.files import Stamp, read_file, stamp_of
from vaultkit.store.repository import Repository, unsupported
from vaultkit.store.trees import Entry, blob_id

_ASSUME_UNCHANGED, _STAGE = 0x8000, 0x3000  # in an entry's flags
_SKIP_WORKTREE = 0x4000  # in its extended flags
_WORD = 0xFFFFFFFF  # git keeps 32 bits of each number
_SECOND = 10**9


class Row(NamedTuple):
    """What the index says of one path. The defaults are those of a path that it lacks."""

    entry: Entry | None = None
    stamp: Stamp = (0, 0, 0, 0)
    is_unmerged: bool = False
    is_set_aside: bool = False
    """Whether the person told git not to look at the working file, as a sparse checkout does."""


class Rows:
    """An index file in memory. libgit2's index is not safe between threads, hence the lock."""

    def __init__(self, file: str, written_at: int) -> None:
        self.file, self.written_at = file, written_at
        opened = ffi.new("git_index **")
        check_error(C.git_index_open(opened, os.fsencode(file)))
        self._pointer = ffi.gc(opened[0], C.git_index_free)
        self._lock = threading.Lock()

    def row(self, path: bytes) -> Row:
        with self._lock:
            found = self._find(path)
            return _row(found) if found else Row()

    def under(self, prefix: bytes) -> dict[bytes, Row]:
        with self._lock:
            rows, positions = {}, self._positions()
            for position in positions[bisect_left(positions, prefix, key=self._path_at) :]:
                found = C.git_index_get_byindex(self._pointer, position)
                if not (path := ffi.string(found.path)).startswith(prefix):
                    break
                rows[path] = _row(found)
            return rows

    def vouches_for(self, row: Row, stamp: Stamp) -> bool:
        """Whether a file with this stamp is known to hold the row's content."""
        size, modified, changed, inode = row.stamp
        return (
            (size, modified, changed) == stamp[:3]
            and size != 0
            and (not stamp[3] or inode == stamp[3] & _WORD)
            # A file saved in the same second as the index can change again and keep its stamp.
            and modified // _SECOND < self.written_at
        )

    def saved_since(self, second: int) -> set[bytes]:
        with self._lock:
            entries = (C.git_index_get_byindex(self._pointer, at) for at in self._positions())
            return {ffi.string(each.path) for each in entries if each.mtime.seconds & _WORD >= second}

    def put(self, path: bytes, entry: Entry | None, status: os.stat_result | None) -> None:
        """Without `status`, git will compare the file's content."""
        with self._lock:
            while found := self._find(path):
                check_error(C.git_index_remove(self._pointer, path, (found.flags & _STAGE) >> 12))
            if entry:
                name = ffi.new("char[]", path)
                fields = {"path": name, "mode": entry.mode, "id": {"id": bytes.fromhex(entry.id)}}
                new = ffi.new("git_index_entry *", fields | (_stat_fields(status) if status else {}))
                check_error(C.git_index_add(self._pointer, new))

    def distrust(self, path: bytes) -> None:
        """A size of 0 is git's own sign that the content must be compared."""
        with self._lock:
            self._find(path).file_size = 0

    def write(self) -> None:
        with self._lock:
            check_error(C.git_index_write(self._pointer))

    def _find(self, path: bytes) -> Any:
        position = ffi.new("size_t *")
        missing = C.git_index_find(position, self._pointer, path)
        return None if missing else C.git_index_get_byindex(self._pointer, position[0])

    def _positions(self) -> range:
        return range(C.git_index_entrycount(self._pointer))

    def _path_at(self, position: int) -> bytes:
        return bytes(ffi.string(C.git_index_get_byindex(self._pointer, position).path))


class GitIndex:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._file = f"{repository.git_dir}/index"
        # libgit2 would want index.lock, which we hold. So it writes a copy, and that is renamed in.
        self._copy = f"{repository.own_dir}/index"
        self._known: tuple[object, Rows] | None = None
        self._recent: set[bytes] = set()  # saved no earlier than the second of our last update

    def read(self) -> Rows:
        """Loads the file only if someone else has written it."""
        version, known = self._version(), self._known
        if known is None or known[0] != version:
            written_at = version[0][1] // _SECOND if version else 0
            known = self._known = version, self._load(self._file, written_at)
        return known[1]

    def update(
        self,
        entries: Mapping[bytes, Entry | None],
        statuses: Mapping[bytes, os.stat_result | None],
        looked_at: float,
    ) -> None:
        """Sets or removes entries. `statuses` were taken after `looked_at`. The caller holds index.lock."""
        rows, self._known = self.read(), None
        self.remove_copy()
        if rows.file != self._copy:
            with suppress(FileNotFoundError):
                durable.duplicate(self._file, self._copy)
            rows = self._load(self._copy, rows.written_at)
            self._recent = rows.saved_since(rows.written_at)
        try:
            for path in sorted(entries):
                rows.put(path, entries[path], status := statuses.get(path))
                if status and status.st_mtime >= int(looked_at) - 1:
                    self._recent.add(path)
            now = int(time.time())
            self._check_recent(rows, now)
            rows.write()
        except (pygit2.GitError, KeyError, ValueError) as error:
            raise OSError(str(error)) from error
        os.utime(self._copy, (now, now))
        durable.sync_file(self._copy)
        durable.replace(self._copy, self._file)
        rows.written_at = now
        self._known = self._version(), rows
        durable.sync_folders([str(self._repository.git_dir)])

    def remove_copy(self) -> None:
        for file in (self._copy, f"{self._copy}.lock"):
            if os.path.lexists(file):
                durable.remove(file)

    def _check_recent(self, rows: Rows, now: int) -> None:
        """git trusts the stat data of files older than the index, so check those that become older now."""
        for path in list(self._recent):
            row = rows.row(path)
            if row.stamp[1] // _SECOND < now:
                self._recent.remove(path)
                if row.entry and not self._holds(path, row.entry):
                    rows.distrust(path)

    def _holds(self, path: bytes, entry: Entry) -> bool:
        try:
            data = read_file(f"{self._repository.work_tree}/{os.fsdecode(path)}")
        except OSError:
            return False
        return data is not None and blob_id(data) == entry.id

    def _version(self) -> tuple[Stamp, bytes] | None:
        """With the checksum at the file's end, since a disk with coarse times can repeat a stamp."""
        try:
            with open(self._file, "rb", buffering=0) as stream:
                stamp = stamp_of(os.fstat(stream.fileno()))
                stream.seek(max(0, stamp[0] - 20))
                return stamp, stream.read(20)
        except FileNotFoundError:
            return None

    def _load(self, file: str, written_at: int) -> Rows:
        try:
            return Rows(file, written_at)
        except (pygit2.GitError, ValueError) as error:
            if self._repository.settings.is_on("index.sparse"):
                remedy = "Run `git sparse-checkout reapply --no-sparse-index`."
                raise unsupported("a sparse index", remedy) from error
            if any(self._repository.git_dir.glob("sharedindex.*")):
                raise unsupported("a split index", "Run `git update-index --no-split-index`.") from error
            message = f"git's index file is damaged ({error}). Remove it, then run `git reset` to rebuild it."
            raise VaultError("git_state", message) from error


def _row(found: Any) -> Row:
    modified, changed, flags = found.mtime, found.ctime, found.flags
    stamp = (
        found.file_size,
        (modified.seconds & _WORD) * _SECOND + modified.nanoseconds,
        (changed.seconds & _WORD) * _SECOND + changed.nanoseconds,
        found.ino,
    )
    set_aside = flags & _ASSUME_UNCHANGED or found.flags_extended & _SKIP_WORKTREE
    return Row(
        Entry(found.mode, ffi.buffer(found.id.id)[:].hex()), stamp, bool(flags & _STAGE), bool(set_aside)
    )


def _stat_fields(status: os.stat_result) -> dict[str, object]:
    def moment(nanoseconds: int) -> tuple[object, int]:
        return ffi.cast("int32_t", nanoseconds // _SECOND), nanoseconds % _SECOND

    return {
        "ctime": moment(status.st_ctime_ns),
        "mtime": moment(status.st_mtime_ns),
        "dev": status.st_dev & _WORD,
        "ino": status.st_ino & _WORD,
        "uid": status.st_uid & _WORD,
        "gid": status.st_gid & _WORD,
        "file_size": status.st_size & _WORD,
    }
