"""Gives the notes of one read their verdicts, without letting a slow source hold the read up."""

import threading
import time

from vaultkit.canon.canon import Canon
from vaultkit.canon.checks import Check, LastVerdict, read_check, run_check
from vaultkit.core.call import Call
from vaultkit.core.view import Grounding, View
from vaultkit.declare.hooks import grounder
from vaultkit.errors import VaultError
from vaultkit.index.read.node import Node

BUDGET_SECONDS = 0.2
_RESERVE_SECONDS = 0.04  # what one slow check leaves for the quick ones after it


@grounder
def grounding_for(call: Call) -> Grounding:
    return _Grounding(call)


class _Run(threading.Thread):
    """It goes on after the read has stopped waiting, so that the next read has its verdict."""

    def __init__(self, canon: Canon, check: Check, last: LastVerdict, running: set[str]) -> None:
        super().__init__(name="check", daemon=True)
        self._canon, self._check, self._last, self._running = canon, check, last, running
        self.outcome: str | None = None
        running.add(last.key)

    def run(self) -> None:
        try:
            outcome: str = run_check(self._canon, self._check)[0]
        except Exception:  # A read must go on; `ground` shows the reason.
            outcome = "unknown"
        # A command that was killed because this process is ending says nothing about its source.
        if threading.main_thread().is_alive():
            self._last.write(outcome)
        self._running.discard(self._last.key)
        self.outcome = outcome


class _Grounding:
    def __init__(self, call: Call) -> None:
        self._call = call
        self._canon: Canon | None = None
        self._left = BUDGET_SECONDS
        self._slow_domains: set[str] = set()
        self._given: dict[str, tuple[str, float | None]] = {}
        # Across reads, so that a source that hangs gets no second thread for the same check.
        self._running: set[str] = call.workspace.service("running checks", set)

    def __call__(self, view: View, node: Node) -> tuple[str | None, float | None]:
        try:
            if not (check := read_check(view.note(node).properties)):
                return None, None
            self._canon = self._canon or Canon(self._call, view)
        except VaultError:
            return "unknown", None
        last = LastVerdict(view.index.sidecar.home, self._canon, check, agent=view.hide)
        if last.key not in self._given:
            outcome = None if last.key in self._running else self._rerun(self._canon, check, last)
            self._given[last.key] = (outcome, None) if outcome else last.read()
        return self._given[last.key]

    def _rerun(self, canon: Canon, check: Check, last: LastVerdict) -> str | None:
        began, run = time.monotonic(), _Run(canon, check, last, self._running)
        run.start()
        if check.domain not in self._slow_domains:
            run.join(max(self._left - _RESERVE_SECONDS, self._left / 2, 0))
        self._left -= time.monotonic() - began
        if run.outcome is None:
            self._slow_domains.add(check.domain)
        return run.outcome
