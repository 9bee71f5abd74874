"""One call of a verb or command: the vault, the caller and the initiative."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from msgspec import Struct

from vaultkit.core.caller import Caller
from vaultkit.core.transaction import Transaction
from vaultkit.core.view import Grounding, View
from vaultkit.core.workspace import Workspace
from vaultkit.errors import VaultError
from vaultkit.index.read.initiatives import present_name


class Call(Struct, frozen=True):
    """A verb that only sometimes reads or writes, or takes no times, asks for this and opens its own."""

    workspace: Workspace
    caller: Caller
    verb: str
    initiative: str | None = None
    why: str = ""
    sources: Mapping[str, Any] = {}  # live sources named on the command line
    grounding: Callable[[], Grounding] | None = None  # loaded on first use
    # An initiative from a client's settings follows a rename. One that a caller has just typed does not.
    is_initiative_typed: bool = False

    @contextmanager
    def view(self, when: str | None = None, valid_at: str | None = None) -> Iterator[View]:
        with self.workspace.reading() as index:
            view = View.at(
                self.workspace, index, when, valid_at, self.initiative, self.caller.agent, self.grounding
            )
            yield self._following_renames(view)

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        self.require_writer()
        with self.workspace.thread_lock:
            if self.workspace.exists:
                self.workspace.store.wait_for_git()
        with self.workspace.writing() as index:
            view = View.at(self.workspace, index, None, None, self.initiative, self.caller.agent)
            tx = Transaction(self._following_renames(view), self.caller, self.verb, self.why)
            tx.grounding = self.grounding
            yield tx

    def require_writer(self) -> None:
        if self.caller.read_only:
            raise VaultError("forbidden", f"{self.verb} would write, and this call is read-only.")

    def present_initiative(self) -> str | None:
        """For a verb that needs its name and has no View."""
        if self.is_initiative_typed or not self.initiative or not self.workspace.exists:
            return self.initiative
        with self.view() as view:
            return view.initiative

    def _following_renames(self, view: View) -> View:
        if self.is_initiative_typed or not self.initiative:
            return view
        name = present_name(view, self.initiative)
        return view if name == self.initiative else view.but(initiative=name)
