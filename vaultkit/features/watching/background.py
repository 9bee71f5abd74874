"""The background work of `serve` and `watch`: indexing, the past, PDFs, and commits of hand edits."""

import logging
import threading
from time import monotonic

from vaultkit.core.hand_edits import commit_hand_edits
from vaultkit.core.removals import HandEdits
from vaultkit.core.settings_copy import copy_obsidian_settings
from vaultkit.core.view import View
from vaultkit.core.workspace import Workspace
from vaultkit.features.watching.allocator import return_freed_memory
from vaultkit.index.failures import IndexFailure, is_damage
from vaultkit.index.indexer import Index
from vaultkit.index.vectors.embedder import meaning_of
from vaultkit.index.watcher import Watcher

QUIET_SECONDS = 20.0
# The work waits for a pause between calls, but not for ever.
_PAUSE_SECONDS, _MOST_PAUSES_AWAITED = 0.25, 20
# Network and container mounts send no events, so a sweep runs now and then, using at most 0.5% of the time.
_SWEEP_SECONDS, _SWEEP_SHARE = 15.0, 0.005
_PDF_SECONDS = 3.0
log = logging.getLogger("vaultkit")


def start_watching(workspace: Workspace, *, autocommit: bool = True) -> None:
    """Follows hand edits in the background until the workspace is closed."""
    if not workspace.watching:
        workspace.remember_as_served(create=autocommit)
        work = _BackgroundWork(workspace, autocommit=autocommit)
        workspace.watcher = Watcher(workspace.root, work.note_edits)
        workspace.ready.clear()
        work.start()
        workspace.before_close.callback(work.stop)


class _BackgroundWork(threading.Thread):
    def __init__(self, workspace: Workspace, *, autocommit: bool) -> None:
        super().__init__(name="vaultkit-background", daemon=True)
        self._workspace = workspace
        self._autocommit = autocommit
        self._stopping = threading.Event()
        self._edited: set[str] | None = None  # since the last commit of hand edits; None is unknown
        self._uncommitted: set[str] = set()  # known of, with or without an event
        self._last_edit = monotonic()
        self._next_sweep = monotonic() + _SWEEP_SECONDS
        self._last_warning = ""
        self._config_seen: object = None
        self._flush_seen: object = None

    def note_edits(self, paths: set[str] | None) -> None:
        self._last_edit = monotonic()
        self._edited = None if paths is None or self._edited is None else self._edited | paths

    def run(self) -> None:
        while not self._stopping.is_set():
            try:
                self._catch_up()
                self._last_warning = ""
            except Exception as error:  # It must outlive any fault, or calls would wait for it in vain.
                self._recover(error)
            self._workspace.ready.set()
            for _ in range(_MOST_PAUSES_AWAITED):
                stopping = self._stopping.wait(_PAUSE_SECONDS)
                if stopping or monotonic() - self._workspace.last_call >= _PAUSE_SECONDS:
                    break

    def stop(self) -> None:
        self._stopping.set()
        self.join()

    def _catch_up(self) -> None:
        with self._workspace.thread_lock:
            if monotonic() > self._next_sweep:
                self._sweep()
            with self._workspace.reading(in_background=True) as index:
                self._prepare_for_searches(index)
                lagging, setting = not index.has_past, index.config.autocommit
        self._workspace.ready.set()
        while lagging and not self._stopping.wait(0.02):
            with self._workspace.reading(in_background=True) as index:
                index.extend_past()
                lagging = not index.has_past
        if self._autocommit and setting and index.config is not self._config_seen:
            with self._workspace.thread_lock:
                self._config_seen = index.config
                copy_obsidian_settings(self._workspace.store)
        quiet = QUIET_SECONDS if setting is True else float(setting)
        if self._autocommit and setting and self._edited != set() and monotonic() - self._last_edit >= quiet:
            self._commit_hand_edits(quiet)
        self._read_pdfs()

    def _read_pdfs(self) -> None:
        """Calls go on meanwhile. The other work has a turn every few seconds."""
        with self._workspace.thread_lock:
            index = self._workspace.index
            if not index.is_open:
                return
            blobs = iter(index.pdfs.waiting())
        deadline = monotonic() + _PDF_SECONDS
        while not self._stopping.is_set() and monotonic() < deadline:
            with self._workspace.thread_lock:
                if not (index.is_open and (running := index.pdfs.advance(blobs))):
                    return
            running.join(_PAUSE_SECONDS)

    def _sweep(self) -> None:
        started = monotonic()
        self._workspace.sweep_next()
        with self._workspace.reading(in_background=True) as index:
            if unreported := index.uncommitted() - self._uncommitted:
                self._uncommitted |= unreported
                self.note_edits(unreported)
        self._next_sweep = started + max(_SWEEP_SECONDS, (monotonic() - started) / _SWEEP_SHARE)

    def _prepare_for_searches(self, index: Index) -> None:
        index.flush()
        if (flush := index.flush_mark) != self._flush_seen:
            self._flush_seen = flush
            return_freed_memory()
        view = View.at(self._workspace, index, None, None, None, hide=False)
        view.but(hide=True).supersession.prepare(view.position)
        if meaning := meaning_of(self._workspace, view.config):
            meaning.catch_up(view)

    def _commit_hand_edits(self, quiet: float) -> None:
        with self._workspace.writing() as index:
            if monotonic() - self._last_edit >= quiet:
                self._last_edit = monotonic()
                among = None if self._edited is None else self._edited | index.uncommitted()
                done = commit_hand_edits(index, HandEdits(index, among))
                self._edited, self._uncommitted = set(), index.uncommitted()
                if done.commit:
                    log.info("Committed hand edits: %s", ", ".join(done.paths[:5]))

    def _recover(self, error: Exception) -> None:
        if isinstance(error, IndexFailure) and is_damage(error):
            self._workspace.discard_sidecar()
        elif str(error) != self._last_warning:
            self._last_warning = str(error)
            log.warning("%s", error)
