"""A write that is part of a larger one: its verb runs as always, but its commit only stages."""

from collections.abc import Iterator
from contextlib import contextmanager

from vaultkit.core.call import Call
from vaultkit.core.transaction import Transaction
from vaultkit.errors import VaultError
from vaultkit.results import Written


class Whole:
    """The one Transaction, and what its steps have asked of its commit."""

    def __init__(self, tx: Transaction) -> None:
        self.tx = tx
        self.subjects: list[str] = []
        self.needs_approval: str | None = None
        self.last_staged: dict[str, bytes | None] = {}


class Step(Transaction):
    """Its state before is what the earlier steps have staged."""

    whole: Whole

    def _load(self, path: str) -> bytes | None:
        return self.whole.tx.read(path)

    def commit(
        self,
        subject: str,
        path: str | None = None,
        *,
        dry_run: bool = False,
        trailers: tuple[tuple[str, str], ...] = (),
        second_parent: str | None = None,
        allow_empty: bool = False,
        needs_approval: str | None = None,
    ) -> Written:
        from vaultkit.core.write_policy import check_write

        if dry_run or trailers or second_parent or allow_empty:
            raise VaultError("usage", f"This {self.verb} needs a commit of its own. Call it alone.")
        if changes := self.changes:
            # Only the refusals, so that the error can name this write. Approval depends on the whole.
            check_write(self, subject, merging=True)
            self.whole.tx.take_over(self)
            self.whole.subjects.append(subject)
            self.whole.needs_approval = self.whole.needs_approval or needs_approval
        self.whole.last_staged = {each: change.after for each, change in changes.items()}
        return Written(path=path, paths=sorted(changes), commit=None, notices=tuple(self.notices))


class StepCall(Call, frozen=True, kw_only=True):
    whole: Whole

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        view = self._following_renames(self.whole.tx.view.but(initiative=self.initiative))
        step = Step(view, self.caller, self.verb, self.why)
        step.whole, step.grounding = self.whole, self.grounding
        yield step
