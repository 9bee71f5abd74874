"""The git commands that are running in a work tree, which git's locks do not show.

These commands read HEAD or the index first and lock later, so they can take back a commit that lands in
between. docs/safety.md says how.
"""

import os
import sys
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import psutil

from vaultkit.errors import VaultError

_RESETTING = frozenset({"merge", "rebase"})
_CHANGING = _RESETTING | {"am", "checkout", "cherry-pick", "commit", "reset", "revert", "stash", "switch"}
_OPTIONS_WITH_A_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
_PATIENCE_SECONDS = 5.0
_OUTLAST_SECONDS = 30.0
# For how long a process id is trusted not to be used again. Only Windows does not count upwards.
_SAME_ID_SECONDS = 1.0 if sys.platform == "win32" else 60.0


class RunningGit:
    def __init__(self, work_tree: Path) -> None:
        self._work_tree = work_tree
        self._first_seen: dict[psutil.Process, float] = {}
        self._bystanders: set[int] = set()
        self._young: dict[int, psutil.Process] = {}  # kept, since making one costs more than asking it
        self._listed_at = 0.0

    def any_changing(self) -> bool:
        """One that takes long is waiting for a person, and still counts only if it resets files."""
        return bool(self._find(_CHANGING, however_old=_RESETTING))

    def wait_for_pull(self) -> None:
        """A pull gives up if the branch moves while it fetches. A backup's pull follows its commit."""
        for _ in range(2):
            if not (found := self._find(_CHANGING | {"pull"})):
                return
            _wait(found, _PATIENCE_SECONDS)

    def wait_or_refuse(self) -> None:
        found = self._find(_CHANGING, however_old=_RESETTING)
        for process, command in found.items():
            left = self._first_seen[process] + _PATIENCE_SECONDS - time.monotonic()
            if not _wait([process], left) and command in _RESETTING:
                message = f"`git {command}` is running in this vault (process {process.pid}). Let it finish."
                raise VaultError("busy", f"{message} Then try again.")

    def outlast(self) -> None:
        """Waits for the commands that began during a write. They soon give up on the locks that it holds."""
        _wait(self._find(_CHANGING), _OUTLAST_SECONDS)

    def _find(self, wanted: Collection[str], however_old: Collection[str] = ()) -> dict[psutil.Process, str]:
        """Leaves out those that have used up our patience."""
        now, running = time.monotonic(), self._list()
        self._first_seen = {process: self._first_seen.get(process, now) for process in running}
        found = {
            process: command
            for process, command in running.items()
            if command in however_old
            or (command in wanted and now - self._first_seen[process] < _PATIENCE_SECONDS)
        }
        # A git that runs us from a hook is waiting for us.
        for parent in psutil.Process().parents() if found else ():
            found.pop(parent, None)
        return found

    def _list(self) -> dict[psutil.Process, str]:
        ids, running = set(psutil.pids()), {}
        if time.monotonic() - self._listed_at >= _SAME_ID_SECONDS:
            self._bystanders, self._young = set(), {}
        self._bystanders &= ids
        known, self._young, self._listed_at = self._young, {}, time.monotonic()
        for process_id in ids - self._bystanders:
            with suppress(psutil.Error, OSError):
                process = known.get(process_id) or psutil.Process(process_id)
                if process.name().lower().removesuffix(".exe") == "git":
                    # git moves to the top of the work tree before it reads anything.
                    if os.path.samefile(process.cwd(), self._work_tree):
                        running[process] = _subcommand(process.cmdline())
                # A young process may be a shell that is about to become git.
                elif process.create_time() < time.time() - 60:
                    self._bystanders.add(process_id)
                else:
                    self._young[process_id] = process
        return running


def _subcommand(command_line: list[str]) -> str:
    words = iter(command_line[1:])
    for word in words:
        if word in _OPTIONS_WITH_A_VALUE:
            next(words, None)
        elif not word.startswith("-"):
            return word
    return ""


def _wait(processes: Collection[psutil.Process], seconds: float) -> bool:
    """Whether all ended in time. psutil's own wait would take a child's exit status from its owner."""
    deadline = time.monotonic() + seconds
    while any(map(_is_alive, processes)):
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.002)
    return True


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
