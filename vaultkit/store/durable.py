"""Writing files so that they outlast a power cut, and replacing files that another program has open."""

import errno
import os
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from typing import Self

_MOST_OPEN = 64
_IN_USE_SECONDS = 2.0
_CANNOT_SYNC = (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG, errno.EINVAL, errno.ENOTSUP)
_CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)


class InUse(PermissionError):
    """Windows neither replaces nor deletes a file while any program has it open."""


class Batch:
    """New files that are all on disk when the block ends. Waiting for them together takes half the time."""

    def __init__(self) -> None:
        self._open: list[int] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        self._close(sync=error is None)

    def create(self, file: str, chunks: Iterable[bytes], mode: int = 0o666) -> None:
        """The file must not exist yet."""
        if len(self._open) >= _MOST_OPEN:
            self._close(sync=True)
        self._open.append(descriptor := os.open(file, _CREATE, mode))
        with open(descriptor, "wb", buffering=1 << 16, closefd=False) as stream:
            stream.writelines(chunks)
        if sys.platform == "linux":
            # This advice starts the transfer without waiting for it.
            with suppress(OSError):
                os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)

    def recreate(self, file: str, chunks: Iterable[bytes]) -> None:
        # Never truncate: what a crash left here may be a second name of a live file.
        try:
            self.create(file, chunks)
        except FileExistsError:
            remove(file)
            self.create(file, chunks)

    def _close(self, sync: bool) -> None:
        descriptors, self._open = self._open, []
        with ExitStack() as closing:
            for descriptor in descriptors:
                closing.callback(os.close, descriptor)
            if sync and descriptors:
                for descriptor in descriptors:
                    os.fsync(descriptor)
                _empty_drive_cache(descriptors[-1])


def duplicate(source: str, target: str) -> None:
    """Gives a file a second name, atomically where the disk has hard links. Never replaces `target`."""
    try:
        os.link(source, target)
    except (FileExistsError, FileNotFoundError):
        raise
    except OSError:
        with open(source, "rb") as stream:
            data, mode = stream.read(), os.fstat(stream.fileno()).st_mode & 0o777
        try:
            with Batch() as batch:
                batch.create(target, [data], mode)
        except FileExistsError:
            raise
        except BaseException:
            remove(target)
            raise


def remove(file: str) -> None:
    with suppress(FileNotFoundError, NotADirectoryError):
        when_free(lambda: os.unlink(file), file)


def replace(source: str, target: str) -> None:
    when_free(lambda: os.replace(source, target), target)


def write_whole(file: os.PathLike[str], data: bytes) -> None:
    """Readers see the old bytes or the new. The caller keeps other writers out."""
    aside = f"{os.fspath(file)}.new"
    with Batch() as batch:
        batch.recreate(aside, [data])
    replace(aside, os.fspath(file))


def when_free(change: Callable[[], None], file: str) -> None:
    """Repeats a rename or removal for a moment, since scanners and indexers open files only briefly."""
    deadline = time.monotonic() + _IN_USE_SECONDS
    while True:
        try:
            return change()
        except PermissionError as error:
            folder = os.path.dirname(file)
            read_only = os.path.exists(folder) and not os.access(folder, os.W_OK | os.X_OK)
            if read_only or error.errno == errno.EPERM:
                raise
            if time.monotonic() > deadline:
                raise InUse(error.errno, "Another program has the file open", file) from error
        time.sleep(0.02)


def _empty_drive_cache(descriptor: int) -> None:
    """On macOS, fsync only hands the data to the drive. One request then covers all that it has."""
    if sys.platform == "darwin":
        import fcntl

        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
        except OSError as error:
            # Network disks have no such request.
            if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.ENOTTY):
                raise


def sync_file(file: str) -> None:
    """For a file that a library wrote."""
    with open(file, "r+b", buffering=0) as stream:
        os.fsync(stream.fileno())
        _empty_drive_cache(stream.fileno())


def sync_folders(folders: Iterable[str]) -> None:
    """Makes new and changed names durable. Windows and some network disks offer no way to."""
    if sys.platform == "win32":
        return
    for folder in set(folders):
        try:
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
                _empty_drive_cache(descriptor)
            finally:
                os.close(descriptor)
        except OSError as error:
            if error.errno not in _CANNOT_SYNC:
                raise
