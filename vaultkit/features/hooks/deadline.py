"""Keeps a hook from holding up or failing a prompt: whatever happens, its process soon exits with 0."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from vaultkit.core.workspace import Workspace
from vaultkit.errors import VaultError
from vaultkit.features.hooks.failure_log import note_failure, note_success

# By the clock, from the start of the process. The rest of two seconds is for the exit.
_SECONDS = 1.5
_SECONDS_AFTER_WRITING = 0.5


class Deadline:
    """As a context, it prints `reply` when the block ends or the time is up, whichever comes first."""

    def __init__(self, workspace: Workspace, hook: str, reply: str = "") -> None:
        self.reply = reply
        self._workspace = workspace
        self._hook, self._doing = hook, ""
        self._ending = threading.Lock()  # held by the thread that replies, and during a write
        self._is_writing = False
        self._limit = _limit()
        self.seconds = max(self._limit - _age_of_process(), 0)  # that are left
        self._timer = threading.Timer(self.seconds, self._expire)
        self._timer.daemon = True

    def __enter__(self) -> "Deadline":
        self._workspace.progress = self._note_progress
        self._timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._timer.cancel()
        self._ending.acquire()
        self._print_reply()

    @contextmanager
    def attempt(self, hook: str) -> Iterator[None]:
        """A failure within is noted for `doctor`, and goes no further."""
        self._hook = hook
        try:
            yield
        except Exception as error:
            cause = (
                str(error) if isinstance(error, VaultError | OSError) else f"{type(error).__name__}: {error}"
            )
            note_failure(self._workspace, hook, cause)
        else:
            note_success(self._workspace, hook)
        finally:
            if self._is_writing:
                self._is_writing = False
                self._ending.release()

    def begin_writing(self) -> None:
        """The rest of this attempt may take its time, or a long transcript would never be recorded."""
        self._ending.acquire()
        self._is_writing = True

    def _note_progress(self, doing: str, _done: int, _total: int) -> None:
        self._doing = doing

    def _expire(self) -> None:
        was_writing = self._is_writing
        with self._ending:
            if was_writing:
                self._ending.release()
                time.sleep(_SECONDS_AFTER_WRITING)
                self._ending.acquire()
            try:
                cause = f"It gave up after {self._limit:g} s: {self._holdup()}."
                note_failure(self._workspace, self._hook, cause)
                self._print_reply()
                _end_children()
            finally:
                # Nothing else stops a thread that waits for a lock or for input. The sidecar survives it.
                os._exit(0)

    def _holdup(self) -> str:
        if self._doing:
            return "the index was not built or not up to date. `vaultkit reindex` builds it"
        return "another process held the vault's lock, the input did not end, or the machine was busy"

    def _print_reply(self) -> None:
        with suppress(OSError):
            if self.reply:
                sys.stdout.write(f"{self.reply}\n")
                sys.stdout.flush()


def _limit() -> float:
    with suppress(KeyError, ValueError):
        if 0 < (seconds := float(os.environ["VAULTKIT_HOOK_SECONDS"])) < threading.TIMEOUT_MAX:
            return seconds
    return _SECONDS


def _age_of_process() -> float:
    import psutil

    now = time.time()
    if sys.platform == "linux":
        # There psutil counts from the time of boot, which it knows only to the second.
        now = psutil.boot_time() + time.clock_gettime(time.CLOCK_BOOTTIME)
    return now - psutil.Process().create_time()


def _end_children() -> None:
    """Such as the workers that parse notes."""
    import psutil

    children = psutil.Process().children(recursive=True)
    for child in children:
        with suppress(psutil.Error):
            child.kill()
    psutil.wait_procs(children, timeout=0.1)
