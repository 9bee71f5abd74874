"""Replacing one working file in steps that can be taken back without needing disk space."""

import os
import stat
import sys
from contextlib import suppress

import msgspec

from vaultkit.errors import VaultError
from vaultkit.store import durable
from vaultkit.store.files import read_file, status_of
from vaultkit.store.trees import blob_id


class Step(msgspec.Struct, frozen=True, array_like=True):
    """What the journal knows of a file: its path in the repository, and hashes of its bytes."""

    path: str
    before: str | None
    after: str | None
    executable: bool | None = None
    mode: int = 0o666  # for a new file; a rename brings the old one's


def fingerprint(data: bytes | None) -> str | None:
    return None if data is None else blob_id(data)


def stale(path: str) -> VaultError:
    return VaultError("stale", f'"{path}" has changed since it was read. Read it again, then retry.')


class Replacement:
    """The new bytes wait beside the file, and the old file keeps a second name until the commit point."""

    def __init__(self, top: str, step: Step, label: str) -> None:
        self.step = step
        self.file = f"{top}/{step.path}"
        self.folder = os.path.dirname(self.file)
        self._new = f"{self.folder}/.vaultkit-{label}.new"
        self._old = f"{self.folder}/.vaultkit-{label}.old"

    def prepare(self, batch: durable.Batch, data: bytes) -> None:
        old = status_of(self.file) if self.step.before else None
        mode = stat.S_IMODE(old.st_mode) if old else self.step.mode
        if self.step.executable is not None:
            mode = mode | (mode & 0o444) >> 2 if self.step.executable else mode & ~0o111
        batch.create(self._new, [data], mode)
        if old and sys.platform != "win32":
            # Disks without owners or modes refuse these, and have nothing to keep.
            with suppress(OSError):
                os.chown(self._new, old.st_uid, old.st_gid)
            with suppress(OSError):
                os.chmod(self._new, mode)

    def swap(self) -> os.stat_result | None:
        """Returns the new file's stat data, unless someone has already written over it."""
        try:
            if self.step.after is None:
                durable.when_free(lambda: os.rename(self.file, self._old), self.file)
                return None
            ours = os.lstat(self._new)
            if self.step.before is None:
                durable.duplicate(self._new, self.file)
                durable.remove(self._new)
            else:
                seen = os.lstat(self.file)
                durable.duplicate(self.file, self._old)
                self.verify()
                durable.when_free(lambda: self._replace_version(seen), self.file)
        except (FileExistsError, FileNotFoundError) as error:
            raise stale(self.step.path) from error
        placed = status_of(self.file)
        return placed if placed and _same_version(ours, placed) else None

    def _replace_version(self, seen: os.stat_result) -> None:
        """Each try checks anew: the program that has the file open may be saving it."""
        if not _same_version(seen, os.lstat(self.file)):
            raise stale(self.step.path)
        os.replace(self._new, self.file)

    def verify(self) -> None:
        """An editor that had the file open writes to the old one, and `undo` then gives it back."""
        if self.step.before and fingerprint(read_file(self._old)) != self.step.before:
            raise stale(self.step.path)

    def undo(self) -> None:
        durable.when_free(self._put_back, self.file)

    def _put_back(self) -> None:
        """Leaves alone a file that no longer holds what we put there."""
        if os.path.islink(self.file) or fingerprint(read_file(self.file)) != self.step.after:
            return
        if self.step.before is None:
            os.unlink(self.file)
        elif os.path.lexists(self._old):
            os.replace(self._old, self.file)

    def clean(self) -> None:
        for file in (self._new, self._old):
            if os.path.lexists(file):
                durable.remove(file)


def _same_version(one: os.stat_result, other: os.stat_result) -> bool:
    return (one.st_ino, one.st_size, one.st_mtime_ns) == (other.st_ino, other.st_size, other.st_mtime_ns)
