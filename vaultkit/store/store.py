"""One vault's files and repository. What only a write needs is imported by the first write."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from vaultkit.errors import VaultError
from vaultkit.store.cancellation import begin_writing, stop_if_cancelled
from vaultkit.store.command import run_git
from vaultkit.store.durable import InUse
from vaultkit.store.files import Change, WorkingFiles, is_inner
from vaultkit.store.history import History
from vaultkit.store.ignore import IgnoreRules, read_rules
from vaultkit.store.message import Message
from vaultkit.store.sharing import creating_shared_files

if TYPE_CHECKING:
    from filelock import BaseFileLock

    from vaultkit.store.git_index import GitIndex
    from vaultkit.store.journal import Journal
    from vaultkit.store.plan import Plan
    from vaultkit.store.running_git import RunningGit

T = TypeVar("T")

_LOCK_SECONDS = 120
_ATTEMPTS = 20


class Store(History, WorkingFiles):
    """Paths are relative to the vault, with forward slashes. Object ids are hex."""

    def __init__(self, root: Path) -> None:
        History.__init__(self, root)
        WorkingFiles.__init__(self, self.root, self.folds_case)
        self._journal_file = f"{self.own_dir}/journal"
        self._threads = threading.RLock()
        self._locked = False
        self._ignore = IgnoreRules(self)

    def close(self) -> None:
        """Lets go of git's files. A later call opens them again."""
        self._opened = None
        self._ignore.close()

    @property
    def interrupted(self) -> bool:
        """A write is under way or was cut short, so take the lock before reading."""
        return os.access(self._journal_file, os.F_OK)

    @property
    def writable(self) -> bool:
        return os.access(self.own_dir if os.path.isdir(self.own_dir) else self.git_dir, os.W_OK)

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Excludes other threads and processes, and settles a write that was cut short. Re-entrant."""
        if not self._threads.acquire(timeout=_LOCK_SECONDS):
            raise _busy()
        try:
            if self._locked or not self.writable:
                yield
                return
            with creating_shared_files(self):
                with _disk_errors("Cannot lock the vault"):
                    self._lock_processes()
                try:
                    self._locked = True
                    self._recover()
                    yield
                finally:
                    self._locked = False
                    self._processes.release()
        finally:
            self._threads.release()

    def wait_for_git(self) -> None:
        """Lets a pull or the like end, so that a write is not planned from half-changed files."""
        self._running.wait_for_pull()

    def is_ignored(self, path: str) -> bool:
        """Whether git ignores the path and does not track it."""
        return bool(self.ignored([path]))

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """`is_ignored` for many paths, at a fraction of the cost."""
        if not (matched := self.matching_ignore_rules(paths)):
            return matched
        staged = self._git_index.read()
        return {path for path in matched if not staged.row((self.prefix + path).encode()).entry}

    def outer_ignore_rules(self) -> list[bytes]:
        """The rules of git's that lie outside the vault's folder, file by file."""
        return list(filter(None, map(read_rules, self._ignore.outer_files())))

    def matching_ignore_rules(self, paths: Iterable[str]) -> set[str]:
        """Tracked or not, and whether or not a file is there."""
        by_folder: dict[str, list[str]] = {}
        for path in filter(is_inner, paths):
            by_folder.setdefault(path.rpartition("/")[0], []).append(self.prefix + path)
        askable = []
        for folder, inside in by_folder.items():
            # git has no answer for a path behind a symlink or in another repository.
            with suppress(VaultError):
                self.check_paths([folder] if folder else [])
                askable += inside
        return {path[len(self.prefix) :] for path in self._ignore.matching(askable)}

    def hand_edits(self, paths: Iterable[str] | None = None) -> list[str]:
        """Files that differ from HEAD, but for ignored, unmerged and staged ones, dot names and symlinks."""
        from vaultkit.store.edits import find_hand_edits

        with self.lock(), _disk_errors("Cannot compare the files with git"):
            return find_hand_edits(self, self, self._git_index.read(), self._ignore, paths)

    def converted_from(self, committed: Mapping[str, tuple[str, str]]) -> set[str]:
        """Given (stored blob, the file's own blob id) by path: those that only a conversion sets apart."""
        from vaultkit.store.edits import find_converted

        return find_converted(self, self, self._git_index, committed) if committed else set()

    def check_writable(self, paths: Iterable[str]) -> None:
        """Raises what `commit` would for the repository's state and for these paths."""
        self._write(lambda plan: plan.check(paths))

    def commit(
        self,
        changes: Mapping[str, Change],
        message: Message,
        *,
        ref: str | None = None,
        second_parent: str | None = None,
    ) -> str | None:
        """Changes the files and commits them, all or nothing. None if there was nothing to commit.

        With `ref`, the commit goes to that ref, on top of HEAD, and no file is touched.
        """
        if ref is not None:
            _check_ref(ref)
        second_parent = second_parent and self._full_id(second_parent)
        return self._write(lambda plan: plan.commit(changes, message, ref, second_parent))

    def snapshot(
        self, paths: Iterable[str], message: Message, accept: Callable[[str, bytes], bool] | None = None
    ) -> str | None:
        """Commits these files as they are. `accept` sees each one's bytes and may leave it out."""
        listed = list(paths)
        return self._write(lambda plan: plan.snapshot(listed, message, accept))

    def fast_forward(self, commit: str, changes: Mapping[str, Change]) -> None:
        """Moves the branch to a descendant. `changes` must cover every file whose content differs."""
        self._write(lambda plan: plan.fast_forward(self._full_id(commit), changes))

    def delete_ref(self, name: str) -> None:
        _check_ref(name)
        with self.lock():
            run_git(self.work_tree, "update-ref", "-d", name)

    def _full_id(self, commit: str) -> str:
        if found := self.read_commit(commit):
            return found.id
        raise VaultError("not_found", f"The commit {commit} is not in this repository. Fetch it first.")

    def _write(self, attempt: Callable[[Plan], T]) -> T:
        from vaultkit.store.plan import Overtaken, Plan

        if not self.writable:
            raise VaultError("io", f"{self.git_dir} is read-only, so nothing can be written to this vault.")
        with self.lock(), _disk_errors("The write failed"):
            self._recover()
            for _ in range(_ATTEMPTS):
                self._running.wait_or_refuse()
                begin_writing()
                with suppress(Overtaken):
                    return attempt(Plan(self, self, self._git_index, self._ignore, self._journal))
        raise VaultError("busy", "Another git command keeps changing this repository. Try again.")

    def _recover(self) -> None:
        if self.interrupted:
            with _disk_errors("An interrupted write cannot be settled"):
                self._journal.recover()

    def _lock_processes(self) -> None:
        from filelock import Timeout

        deadline = time.monotonic() + _LOCK_SECONDS
        while time.monotonic() < deadline:
            stop_if_cancelled()
            with suppress(Timeout):
                self._processes.acquire(0.05, poll_interval=0.002)
                return
        raise _busy()

    @cached_property
    def _processes(self) -> BaseFileLock:
        from filelock import FileLock

        self.own_dir.mkdir(exist_ok=True)
        return FileLock(self.own_dir / "lock")

    @cached_property
    def _journal(self) -> Journal:
        from vaultkit.store.journal import Journal

        return Journal(self, self._git_index, self._running)

    @cached_property
    def _running(self) -> RunningGit:
        from vaultkit.store.running_git import RunningGit

        return RunningGit(self.work_tree)

    @cached_property
    def _git_index(self) -> GitIndex:
        from vaultkit.store.git_index import GitIndex

        return GitIndex(self)


def _check_ref(name: str) -> None:
    from pygit2 import reference_is_valid_name

    is_own = name.startswith("refs/") and not name.startswith("refs/heads/")
    if "\0" in name or not is_own or not reference_is_valid_name(name):
        raise VaultError("usage", f"{name!r} is a branch or no ref name. Use a name like refs/vaultkit/x.")


def _busy() -> VaultError:
    return VaultError("busy", f"Another vaultkit has held this vault for {_LOCK_SECONDS} s. Try again later.")


@contextmanager
def _disk_errors(what: str) -> Iterator[None]:
    try:
        yield
    except InUse as error:
        message = f"{what}: another program has {error.filename} open. Close it there, then try again."
        raise VaultError("busy", message) from error
    except OSError as error:
        place = f" in {os.path.dirname(error.filename)}" if isinstance(error.filename, str) else ""
        message = f"{what}: {error.strerror or error}{place}. Check the disk's space and permissions."
        raise VaultError("io", message) from error
