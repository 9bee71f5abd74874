"""watchdog's observer for Linux, where each folder has a watch of its own and so can be left out."""

import os
import threading
from collections.abc import Collection
from pathlib import Path

from watchdog.observers.api import BaseObserver
from watchdog.observers.inotify import InotifyEmitter
from watchdog.observers.inotify_c import (
    CallbackId,
    InotifyConstants,
    InotifyFD,
    Mask,
    WatchCallback,
    WatchDescriptor,
)
from watchdog.observers.inotify_move_event_grouper import InotifyMoveEventGrouper as Grouper

from vaultkit.index.kinds import is_dotted

_ONLY_NEW_NAMES = InotifyConstants.IN_CREATE | InotifyConstants.IN_DONT_FOLLOW
_MOVE_PAIRING_SECONDS = 0.002
_starting = threading.Lock()


class VaultObserver(BaseObserver):
    """It hears nothing from dot folders but the barriers.

    A write causes a hundred events in .git and the sidecar, and each would pass through four threads.
    """

    def __init__(self, root: Path, barrier_folders: Collection[Path]) -> None:
        self._inotify = _Inotify(root, barrier_folders)
        self._inotify.start()
        super().__init__(InotifyEmitter, inotify_fd=self._inotify)

    def start(self) -> None:
        """watchdog holds all events for half a second when it has seen only one end of a rename.

        We need no pairs. The delay is a class attribute that is read at the start, so we put it back for the
        program's other observers.
        """
        with _starting:
            usual, Grouper.delay = Grouper.delay, _MOVE_PAIRING_SECONDS
            try:
                super().start()
            finally:
                Grouper.delay = usual

    def on_thread_stop(self) -> None:
        super().on_thread_stop()
        self._inotify.stop()
        self._inotify.join()


class _Inotify(InotifyFD):
    def __init__(self, root: Path, barrier_folders: Collection[Path]) -> None:
        super().__init__()
        self._root = str(root)
        # A barrier's folder may be made later, which only the folder above it can report.
        self._towards_barriers = {str(each) for last in barrier_folders for each in (last, *last.parents)}

    def add_callback(
        self, path: bytes, mask: Mask, callback: WatchCallback, id_: CallbackId
    ) -> WatchDescriptor:
        if is_dotted((folder := os.fsdecode(path)).removeprefix(self._root)):
            if folder not in self._towards_barriers:
                raise PermissionError  # watchdog passes over a folder that it may not watch
            mask = Mask(mask & _ONLY_NEW_NAMES)
        return super().add_callback(path, mask, callback, id_)
