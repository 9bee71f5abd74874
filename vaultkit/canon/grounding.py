"""Gives the notes of one call their verdicts, without letting a slow source hold a read up; and new pins."""

import threading
import time
from collections.abc import Sequence

from vaultkit.canon.canon import Canon
from vaultkit.canon.checks import PROPERTIES, Claim, LastVerdict, check_claim, check_of, worst
from vaultkit.canon.code.file_checks import check_files, pin_files, renew
from vaultkit.canon.code.projects import Projects
from vaultkit.core.call import Call
from vaultkit.core.view import Grounding, View
from vaultkit.declare.hooks import grounder
from vaultkit.errors import VaultError
from vaultkit.index.read.node import Node
from vaultkit.results import Checked

BUDGET_SECONDS = 0.2
_RESERVE_SECONDS = 0.04  # what one slow check leaves for the quick ones after it


@grounder
def grounding_for(call: Call) -> Grounding:
    return _Grounding(call)


class _Run(threading.Thread):
    """It goes on after the read has stopped waiting, so that the next read has its verdict."""

    def __init__(self, canon: Canon, claim: Claim, last: LastVerdict, running: set[str]) -> None:
        super().__init__(name="check", daemon=True)
        self._canon, self._claim, self._last, self._running = canon, claim, last, running
        self.outcome: Checked | None = None
        running.add(last.key)

    def run(self) -> None:
        try:
            outcome = check_claim(self._canon, self._claim)
        except Exception as error:  # A read must go on.
            outcome = Checked("unknown", str(error))
        # A command that was killed because this process is ending says nothing about its source.
        if threading.main_thread().is_alive():
            self._last.write(outcome)
        self._running.discard(self._last.key)
        self.outcome = outcome


class _Grounding:
    def __init__(self, call: Call) -> None:
        self._call = call
        self._canon: Canon | None = None
        self._projects: Projects | None = None
        self._left = BUDGET_SECONDS
        self._slow_domains: set[str] = set()
        self._given: dict[str, Checked] = {}
        # Across reads, so that a source that hangs gets no second thread for the same check.
        self._running: set[str] = call.workspace.service("running checks", set)

    def check(self, view: View, node: Node, *, explained: bool) -> Checked | None:
        if not (check := check_of(view, node)):
            return None
        if isinstance(check, VaultError):
            return Checked("unknown", check.message)
        self._projects = self._projects or Projects(self._call, view)
        of_files = check_files(self._projects, check.files, explained=explained) if check.files else None
        return worst(self._of_claim(view, check.claim), of_files) if check.claim else of_files

    def pins(self, view: View, files: Sequence[str]) -> dict[str, object]:
        return pin_files(Projects(self._call, view), files).properties()

    def inherited(self, view: View, old: Node, *, restated: bool) -> tuple[dict[str, object], list[str]]:
        check = check_of(view, old)
        if not check or isinstance(check, VaultError):
            return {}, []
        if restated:
            written = view.note(old).properties.items()
            return {name.lower(): value for name, value in written if name.lower() in PROPERTIES}, []
        notices = []
        if check.claim:
            notices.append(
                f"The live check of {old.name} was for the old fact. ground gives this one its own."
            )
        if not check.files:
            return {}, notices
        try:
            renewed, gone = renew(Projects(self._call, view), check.files)
        except VaultError as error:
            return check.files.properties(), [*notices, f"It keeps the files as they were. {error.message}"]
        if gone:
            notices.append(f"It is not tied to what is gone: {', '.join(gone)}. ground takes other files.")
        return renewed.properties(), notices

    def _of_claim(self, view: View, claim: Claim) -> Checked:
        try:
            self._canon = self._canon or Canon(self._call, view)
        except VaultError as error:
            return Checked("unknown", error.message)
        last = LastVerdict(view.index.sidecar.home, self._canon, claim, agent=view.hide)
        if last.key not in self._given:
            outcome = None if last.key in self._running else self._rerun(self._canon, claim, last)
            self._given[last.key] = outcome or last.read()
        return self._given[last.key]

    def _rerun(self, canon: Canon, claim: Claim, last: LastVerdict) -> Checked | None:
        began, run = time.monotonic(), _Run(canon, claim, last, self._running)
        run.start()
        if claim.domain not in self._slow_domains:
            run.join(max(self._left - _RESERVE_SECONDS, self._left / 2, 0))
        self._left -= time.monotonic() - began
        if run.outcome is None:
            self._slow_domains.add(claim.domain)
        return run.outcome
