"""The working files: reading and listing them without ever leaving the vault."""

import errno
import os
import stat
import sys
import unicodedata
from collections.abc import Iterable
from pathlib import Path

import msgspec

from vaultkit.errors import VaultError

Stamp = tuple[int, int, int, int]
"""Size, mtime in ns, ctime in ns, inode."""

_WINDOWS = sys.platform == "win32"
_MACOS = sys.platform == "darwin"
_JUNCTION = 0xA0000003
_ABSENT = (errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG, errno.ELOOP)
# Without O_NONBLOCK, opening a named pipe would wait for ever.
_READ = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)
# macOS disregards these in a name, so git refuses a ".git" that hides behind them.
_INVISIBLE = dict.fromkeys([*range(0x200C, 0x2010), *range(0x202A, 0x202F), *range(0x206A, 0x2070), 0xFEFF])


class File(msgspec.Struct, frozen=True):
    path: str
    data: bytes


class Change(msgspec.Struct, frozen=True):
    """A working file's bytes as they were read and as they are wanted. None means no file."""

    before: bytes | None
    after: bytes | None
    in_git_only: bool = False  # the working file is neither looked at nor written


def stamp_of(status: os.stat_result) -> Stamp:
    # A folder listing on Windows carries no inode.
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, 0 if _WINDOWS else status.st_ino


def status_of(file: str) -> os.stat_result | None:
    try:
        return os.lstat(file)
    except OSError:
        return None


def read_file(file: str, flags: int = 0) -> bytes | None:
    """None where there is no regular file."""
    try:
        descriptor = os.open(file, _READ | flags)
    except OSError as error:
        if error.errno in _ABSENT or os.path.isdir(file):
            return None
        raise
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            return None
        # Asking for one byte more shows whether the file has grown, without a second call.
        chunks = [os.read(descriptor, status.st_size + 1)]
        while len(chunks[0]) != status.st_size and (chunk := os.read(descriptor, 1 << 20)):
            chunks.append(chunk)
        return b"".join(chunks)
    finally:
        os.close(descriptor)


def is_inner(path: str) -> bool:
    """Whether this spells a place in the vault, outside git's own folder, that git can record."""
    if not path.isascii():
        if not _is_text(path):
            return False
        path = path.translate(_INVISIBLE)
    if "\0" in path or (_WINDOWS and ("\\" in path or ":" in path)):
        return False
    parts = path.split("/")
    if "" in parts or "." in parts or ".." in parts:
        return False
    lowered = path.lower()
    return "git" not in lowered or not any(
        part.partition(":")[0].rstrip(". ") in (".git", "git~1")
        for part in lowered.replace("\\", "/").split("/")
    )


class WorkingFiles:
    def __init__(self, root: Path, folds_case: bool) -> None:
        self._base = os.path.join(root, "")
        self._folds_case = folds_case
        self._listings: dict[str, tuple[int, frozenset[str]]] = {}

    def read(self, path: str) -> bytes | None:
        """The file's bytes, or None if no file has exactly this path."""
        _require_inner(path)
        file = self._base + path
        if any(_is_link(status_of(self._base + step)) for step in _steps(path)):
            file = os.path.realpath(file)
            if not file.startswith(self._base) or not is_inner(Path(file[len(self._base) :]).as_posix()):
                raise VaultError("forbidden", f'"{path}" leads outside the vault through a symlink.')
        try:
            return read_file(file) if self.is_spelt_so(path) else None
        except OSError as error:
            raise VaultError("io", f'Cannot read "{path}": {error.strerror}.') from error

    def read_scanned(self, path: str) -> bytes | None:
        """As `read`, for a path that `scan` or `stamp` has just vouched for, at a third of the cost."""
        return read_file(self._base + path, getattr(os, "O_NOFOLLOW", 0))

    def stamp(self, path: str) -> Stamp | None:
        """What `scan` would give for this path."""
        folder, _, name = path.rpartition("/")
        if not is_inner(path) or (name[0] == "." and name != ".gitignore") or not self._is_scanned(folder):
            return None
        status = status_of(self._base + path)
        if status and stat.S_ISREG(status.st_mode) and self.is_spelt_so(path):
            return stamp_of(status)
        return None

    def scan(self, folder: str = "") -> dict[str, Stamp]:
        """Every regular file but for dot names, symlinks and nested repositories. Includes `.gitignore`."""
        folder = folder.rstrip("/")
        if folder and not (is_inner(folder) and self._is_scanned(folder) and self.is_spelt_so(folder)):
            return {}
        found: dict[str, Stamp] = {}
        pending = [folder + "/" if folder else ""]
        while pending:
            inside = pending.pop()
            try:
                if _WINDOWS:
                    _list(self._base + inside, inside, found, pending)
                    continue
                # With a descriptor the system does not walk the whole path again for each file.
                descriptor = os.open(self._base + inside, os.O_RDONLY)
                try:
                    _list(descriptor, inside, found, pending)
                finally:
                    os.close(descriptor)
            except OSError as error:
                # Any other failure must not pass for an empty folder, whose files would count as removed.
                if error.errno not in (*_ABSENT, errno.EACCES, errno.EPERM):
                    raise VaultError("io", f'Cannot list "{inside or "."}": {error.strerror}.') from error
        return found

    def is_spelt_so(self, path: str) -> bool:
        """False if the disk would answer to `path` with a name in another letter case."""
        return not self._folds_case or all(self._is_listed(step) for step in _steps(path))

    def check_paths(self, paths: Iterable[str]) -> None:
        """Refuses paths that cannot be recorded as this vault's own files."""
        seen = set()
        for path in paths:
            _require_inner(path)
            for step in reversed(_steps(path)):
                if step in seen:
                    break
                seen.add(step)
                status = status_of(self._base + step)
                if _is_link(status):
                    message = f'"{step}" is a symlink, which may lead outside the vault. Use a real path.'
                    raise VaultError("forbidden", message)
                if status and stat.S_ISDIR(status.st_mode) and status_of(f"{self._base}{step}/.git"):
                    message = f'"{step}" is another git repository, outside the vault. Use another folder.'
                    raise VaultError("forbidden", message)

    def _is_scanned(self, folder: str) -> bool:
        if folder.startswith(".") or "/." in folder:
            return False
        for step in _steps(folder) if folder else ():
            status = status_of(self._base + step)
            if not status or _is_link(status) or status_of(f"{self._base}{step}/.git"):
                return False
        return True

    def _is_listed(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        try:
            changed = os.stat(self._base + folder).st_mtime_ns
            known = self._listings.get(folder)
            if not known or known[0] != changed or name not in known[1]:
                known = changed, frozenset(map(_as_git_spells, os.listdir(self._base + folder)))
                self._listings[folder] = known
        except OSError:
            return False
        return name in known[1]


def _list(folder: int | str, inside: str, found: dict[str, Stamp], pending: list[str]) -> None:
    with os.scandir(folder) as listing:
        entries = {entry.name: entry for entry in listing}
    if inside and ".git" in entries:
        return
    for name, entry in entries.items():
        if name[0] == "." and (name != ".gitignore" or entry.is_dir()):
            continue
        if not name.isascii():
            if not _is_text(name):
                continue
            name = _as_git_spells(name)
        if ("~" in name or "\\" in name or ".g" in name or ".G" in name) and not is_inner(name):
            continue
        try:
            status = entry.stat(follow_symlinks=False)
        except FileNotFoundError:
            continue
        if stat.S_ISREG(status.st_mode):
            found[inside + name] = stamp_of(status)
        elif stat.S_ISDIR(status.st_mode) and not _is_link(status):
            pending.append(f"{inside}{name}/")


def _require_inner(path: str) -> None:
    if not is_inner(path):
        raise VaultError("forbidden", f"{path!r} is outside the vault. Use a path like folder/name.md.")


def _steps(path: str) -> list[str]:
    """`a`, `a/b`, `a/b/c` for `a/b/c`."""
    parts = path.split("/")
    return ["/".join(parts[: end + 1]) for end in range(len(parts))]


def _is_link(status: os.stat_result | None) -> bool:
    if status is None:
        return False
    return stat.S_ISLNK(status.st_mode) or (_WINDOWS and getattr(status, "st_reparse_tag", 0) == _JUNCTION)


def _is_text(name: str) -> bool:
    try:
        name.encode()
    except UnicodeEncodeError:
        return False
    return True


def _as_git_spells(name: str) -> str:
    """On macOS either Unicode form opens a file, and git records the composed one."""
    return unicodedata.normalize("NFC", name) if _MACOS else name
