"""git's index file, changed entry by entry.

libgit2 can neither write the index while we hold its lock nor record an entry's stat data, and it encodes
every entry again. Here an entry stays the bytes that git wrote (see gitformat-index).
"""

import os
import struct
import time
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from hashlib import sha1
from typing import NamedTuple

from vaultkit.errors import VaultError
from vaultkit.store import durable
from vaultkit.store.files import Stamp, read_file, stamp_of
from vaultkit.store.repository import Repository, unsupported
from vaultkit.store.trees import Entry, blob_id

# Offsets in a row, which starts with ten 32-bit stat fields.
_MTIME, _INODE, _MODE, _SIZE, _ID, _FLAGS, _NAME = 8, 20, 24, 36, 40, 60, 62
_ASSUME_UNCHANGED, _EXTENDED, _STAGE = 0x80, 0x40, 0x30
_SKIP_WORKTREE = 0x40
_WORD = 0xFFFFFFFF
_SECOND = 10**9


def make_row(path: bytes, entry: Entry, status: os.stat_result | None) -> bytes:
    """Without `status`, git will compare the file's content."""
    fields = [0] * 10
    if status:
        times = (*divmod(status.st_ctime_ns, _SECOND), *divmod(status.st_mtime_ns, _SECOND))
        fields = [*times, status.st_dev, status.st_ino, 0, status.st_uid, status.st_gid, status.st_size]
    fields[6] = entry.mode
    fixed = struct.pack(">10I", *(field & _WORD for field in fields))
    return _padded(fixed + bytes.fromhex(entry.id) + min(len(path), 0xFFF).to_bytes(2) + path)


def path_of(row: bytes) -> bytes:
    return row[_NAME + 2 if row[_FLAGS] & _EXTENDED else _NAME :].rstrip(b"\0")


def entry_of(row: bytes) -> Entry | None:
    return Entry(int.from_bytes(row[_MODE : _MODE + 4]), row[_ID:_FLAGS].hex()) if row else None


def is_unmerged(row: bytes) -> bool:
    return bool(row and row[_FLAGS] & _STAGE)


def is_set_aside(row: bytes) -> bool:
    """Whether the person told git not to look at the working file, as a sparse checkout does."""
    flags = row[_FLAGS] if row else 0
    return bool(flags & _ASSUME_UNCHANGED or (flags & _EXTENDED and row[_NAME] & _SKIP_WORKTREE))


class Staged(NamedTuple):
    """One state of the index. An absent path has the row b""."""

    stamp: Stamp | None
    checksum: bytes
    version: int
    rows: list[bytes]
    extensions: bytes
    racy: dict[bytes, int]
    """Paths saved so close to the index that their stat data proves nothing, with the second of that save."""

    def row(self, path: bytes) -> bytes:
        at = bisect_left(self.rows, path, key=path_of)
        return self.rows[at] if at < len(self.rows) and path_of(self.rows[at]) == path else b""

    def under(self, prefix: bytes) -> Iterator[bytes]:
        for at in range(bisect_left(self.rows, prefix, key=path_of), len(self.rows)):
            if not path_of(self.rows[at]).startswith(prefix):
                return
            yield self.rows[at]

    def vouches_for(self, row: bytes, stamp: Stamp) -> bool:
        """Whether a file with this stamp is known to hold the row's content."""
        size, modified, changed, inode = stamp
        known = struct.unpack_from(">10I", row)
        return (
            known[:4] == (*divmod(changed, _SECOND), *divmod(modified, _SECOND))
            and (not inode or known[_INODE // 4] == inode & _WORD)
            and known[_SIZE // 4] == size != 0
            and path_of(row) not in self.racy
        )


_NO_INDEX = Staged(None, b"", 2, [], b"", {})


class StagingArea:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._file = f"{repository.git_dir}/index"
        self.aside = f"{repository.own_dir}/index"
        self._known = _NO_INDEX

    def read(self) -> Staged:
        """Parses the file only if someone else has written it."""
        try:
            with open(self._file, "rb", buffering=0) as stream:
                stamp = stamp_of(os.fstat(stream.fileno()))
                # A disk with coarse times can give two versions one stamp.
                stream.seek(max(0, stamp[0] - 20))
                if (stamp, stream.read(20)) != (self._known.stamp, self._known.checksum):
                    stream.seek(0)
                    self._known = _parse(stamp, stream.readall())
        except FileNotFoundError:
            self._known = _NO_INDEX
        return self._known

    def update(self, updates: Mapping[bytes, bytes], looked_at: float) -> None:
        """Sets rows whose stat data was taken after `looked_at`. The caller holds index.lock."""
        staged = self.read()
        rows = _spliced(staged.rows, updates)
        suspects = staged.racy | {
            path: _saved_at(row) for path, row in updates.items() if _saved_at(row) >= int(looked_at) - 1
        }

        # git trusts the stat data of files older than the index. So, as git does, check each file
        # that this write makes older, and spoil the size of those that changed unseen.
        now = int(time.time())
        racy = {path: second for path, second in suspects.items() if second >= now}
        for path in suspects.keys() - racy.keys():
            at = bisect_left(rows, path, key=path_of)
            if at < len(rows) and path_of(row := rows[at]) == path and not self._holds(path, row):
                rows[at] = row[:_SIZE] + bytes(4) + row[_ID:]

        data = b"".join([struct.pack(">4sII", b"DIRC", staged.version, len(rows)), *rows, staged.extensions])
        checksum = sha1(data, usedforsecurity=False).digest()
        with durable.Batch() as batch:
            batch.recreate(self.aside, [data, checksum])
        os.utime(self.aside, (now, now))
        durable.replace(self.aside, self._file)
        stamp = stamp_of(os.lstat(self._file))
        self._known = staged._replace(stamp=stamp, checksum=checksum, rows=rows, racy=racy)
        durable.sync_folders([str(self._repository.git_dir)])

    def _holds(self, path: bytes, row: bytes) -> bool:
        try:
            data = read_file(f"{self._repository.work_tree}/{os.fsdecode(path)}")
        except OSError:
            return False
        return data is not None and blob_id(data) == row[_ID:_FLAGS].hex()


def _saved_at(row: bytes) -> int:
    return int.from_bytes(row[_MTIME : _MTIME + 4])


def _spliced(rows: list[bytes], updates: Mapping[bytes, bytes]) -> list[bytes]:
    result, done = [], 0
    for path in sorted(updates):
        at = bisect_left(rows, path, done, key=path_of)
        result += rows[done:at]
        while at < len(rows) and path_of(rows[at]) == path:
            at += 1
        done = at
        if updates[path]:
            result.append(updates[path])
    result += rows[done:]
    return result


def _parse(stamp: Stamp, data: bytes) -> Staged:
    try:
        signature, version, count = struct.unpack_from(">4sII", data)
        # index.skipHash leaves the checksum zero.
        checksums = (sha1(memoryview(data)[:-20], usedforsecurity=False).digest(), bytes(20))
        if signature != b"DIRC" or version not in (2, 3, 4) or data[-20:] not in checksums:
            raise ValueError("not a whole index")
        rows, at = _compressed_rows(data, count) if version == 4 else _rows(data, count)
        kept = b""
        while at < len(data) - 20:
            name, size = struct.unpack_from(">4sI", data, at)
            if name == b"link":
                raise unsupported("a split index", "Run `git update-index --no-split-index`.")
            if name == b"sdir":
                raise unsupported("a sparse index", "Run `git sparse-checkout reapply --no-sparse-index`.")
            if not name[:1].isupper():
                raise unsupported(f"the index extension {name!r}", "Switch it off in git's configuration.")
            # The other extensions are caches that our change outdates, and git rebuilds them.
            if name == b"REUC":
                kept = data[at : at + 8 + size]
            at += 8 + size
    except (ValueError, IndexError, struct.error) as error:
        message = "git's index file is damaged. Remove it, then run `git reset` to rebuild it."
        raise VaultError("git_state", message) from error
    written = (stamp[1] // _SECOND & _WORD).to_bytes(4)
    racy = {path_of(row): _saved_at(row) for row in rows if row[_MTIME : _MTIME + 4] >= written}
    return Staged(stamp, data[-20:], min(version, 3), rows, kept, racy)


def _rows(data: bytes, count: int) -> tuple[list[bytes], int]:
    rows, at = [], 12
    for _ in range(count):
        end = data.index(0, at + (_NAME + 2 if data[at + _FLAGS] & _EXTENDED else _NAME))
        end = at + (end - at + 8 & ~7)
        rows.append(data[at:end])
        at = end
    return rows, at


def _compressed_rows(data: bytes, count: int) -> tuple[list[bytes], int]:
    """Version 4 gives each path as a number of bytes to drop from the last one, and a new ending."""
    rows, at, path = [], 12, b""
    for _ in range(count):
        fixed = data[at : at + (_NAME + 2 if data[at + _FLAGS] & _EXTENDED else _NAME)]
        at += len(fixed)
        drop = data[at] & 127
        while data[at] & 128:
            at += 1
            drop = (drop + 1) << 7 | data[at] & 127
        end = data.index(0, at + 1)
        path = path[: len(path) - drop] + data[at + 1 : end]
        rows.append(_padded(fixed + path))
        at = end + 1
    return rows, at


def _padded(row: bytes) -> bytes:
    return row + bytes(8 - len(row) % 8)
