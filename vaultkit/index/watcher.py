"""Says which paths have changed, so that a call need not look at every file.

watchdog delivers events a moment late, but in order. So before a read we create a barrier, an empty file
with a new name, and wait for its event: by then the events of all earlier saves have arrived.
"""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from unicodedata import normalize

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from vaultkit.index.kinds import is_dotted

_BARRIER_SECONDS = 0.05  # after that a sweep is likely to be quicker
# watchdog does not tell us when it fails to watch a folder that appears later, as at the system's limit on
# watches. It does when it starts, so these events make us start it again.
_RESTARTING = (events.DirCreatedEvent, events.DirMovedEvent, events.DirAttribEvent, events.EventsLostEvent)
_EVENTS: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent, events.FileModifiedEvent, events.FileAttribEvent, events.FileDeletedEvent,
    events.FileMovedEvent, events.DirDeletedEvent, *_RESTARTING,
]  # fmt: skip


class Watcher(events.FileSystemEventHandler):
    """Starts at first use. Wherever it gives None for a set of paths, any file may have changed."""

    def __init__(self, root: Path, on_change: Callable[[set[str] | None], None]) -> None:
        self.sweep_wanted = False  # set it to make the next answer None
        self._root = root.resolve()
        self._prefix = os.path.join(self._root, "")
        self._on_change = on_change
        self._observer: BaseObserver | None = None
        self._watched: object = None  # the root's device and inode, and the barrier's folders
        self._barrier = ""
        self._barrier_seen = threading.Event()
        self._events_lock = threading.Lock()  # for `_barrier` and these two, shared with watchdog's thread
        self._changed: set[str] = set()
        self._must_restart = False

    def changes_until_now(self, barrier_folders: Sequence[Path]) -> set[str] | None:
        """Every path changed since the last answer. The barrier goes in the first folder that takes it."""
        if not self.sweep_wanted and not self._pass_barrier(barrier_folders):
            self.sweep_wanted = True
        return self.changes_reported(barrier_folders)

    def changes_reported(self, barrier_folders: Sequence[Path]) -> set[str] | None:
        """The paths whose events have arrived since the last answer. It writes nothing and never waits."""
        with self._events_lock:
            changed, self._changed = self._changed, set()
            restart, self._must_restart = self._must_restart, False
        if restart or self._watched != (_identity(self._root), barrier_folders):
            self._restart(barrier_folders)
            self._on_change(None)
        elif changed:
            self._on_change(changed)
        sweep, self.sweep_wanted = self.sweep_wanted, False
        return None if sweep else changed

    def close(self) -> None:
        if self._observer:
            self._observer.stop()
            self._observer = None

    def dispatch(self, event: events.FileSystemEvent) -> None:
        for path in map(os.fsdecode, filter(None, (event.src_path, event.dest_path))):
            inside = path.removeprefix(self._prefix).replace(os.sep, "/")
            if sys.platform == "darwin":  # as a scan spells it there
                inside = normalize("NFC", inside)
            with self._events_lock:
                if path == self._barrier:
                    self._barrier_seen.set()
                elif not inside or os.path.isabs(inside):  # the root itself
                    self._must_restart = True
                elif not is_dotted(inside.removesuffix(".gitignore")):
                    self._changed.add(inside)
                    self._must_restart |= isinstance(event, _RESTARTING)

    def _pass_barrier(self, folders: Sequence[Path]) -> bool:
        for folder in map(str, folders):
            if self._observer and folder.startswith(self._prefix):
                barrier = os.path.join(folder, f"barrier-{os.urandom(8).hex()}")
                with self._events_lock:
                    # While the last one is overdue, as on a mount without events, waiting is time lost.
                    overdue = self._barrier and not self._barrier_seen.is_set()
                    self._barrier = barrier
                    self._barrier_seen.clear()
                try:
                    os.close(os.open(barrier, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666))
                except OSError:
                    self._barrier = ""
                    continue
                with suppress(OSError):
                    os.unlink(barrier)
                return self._barrier_seen.wait(0 if overdue else _BARRIER_SECONDS)
        return False

    def _restart(self, barrier_folders: Sequence[Path]) -> None:
        self.close()
        self.sweep_wanted, self._barrier = True, ""
        self._watched = _identity(self._root), barrier_folders
        try:
            self._observer = _observer_of(self._root, barrier_folders)
            self._observer.schedule(self, self._root, recursive=True, event_filter=_EVENTS)
            self._observer.start()
        except OSError:  # no folder, or too few watches: every call sweeps
            self.close()


def _observer_of(root: Path, barrier_folders: Sequence[Path]) -> BaseObserver:
    if sys.platform != "linux":
        return Observer()
    from vaultkit.index.inotify import VaultObserver

    return VaultObserver(root, barrier_folders)


def _identity(folder: Path) -> tuple[int, int] | None:
    try:
        status = folder.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
