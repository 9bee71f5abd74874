"""Transaction: staged changes that pass the write policy, and are committed all or none."""

from collections.abc import Callable, Collection

from msgspec.structs import replace

from vaultkit.core.hand_edits import HAND_EDIT, snapshot
from vaultkit.core.proposals import PROPOSALS, proposal_id
from vaultkit.core.stage import UNNAMED, Stage
from vaultkit.core.view import Grounding
from vaultkit.errors import VaultError
from vaultkit.index.read.names import moved_by_hand_from, was_committed
from vaultkit.results import Written
from vaultkit.store import Message
from vaultkit.store.message import require_short


class Transaction(Stage):
    precondition: Callable[["Transaction", str], None] | None = None  # for the note of the reply
    grounding: Callable[[], Grounding] | None = None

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
        """`path` is what the reply is about. `needs_approval` is a reason that only the verb knows."""
        # Not at the top, since reads would then load the parser and the secret scanner too.
        from vaultkit.core.write_policy import check_write

        changes, commit, proposal, repeated = self.changes, None, None, None
        if changes or allow_empty or second_parent:
            require_short("The commit's subject", subject)
            if self.precondition and path:
                self.precondition(self, path)
            reason = check_write(self, subject, merging=second_parent is not None) or needs_approval
            existing = [
                each
                for each, change in changes.items()
                if change.before is not None or was_committed(self.view.index, each)
            ]
            # For new notes alone, the store's own check comes soon enough and can name no hidden one.
            if dry_run or existing:
                self._require_writable(changes)
            if reason and self.caller.agent:
                proposal, is_waiting = proposal_id(self.store, changes, self._may_be_named)
                repeated = proposal if is_waiting else None
                trailers += (("Needs-Approval", reason),)
                self.notices.append(f"It needs approval because it {reason}.")
                if repeated:
                    self.notices.append("The same change was proposed before.")
            if not (dry_run or repeated):
                self._commit_hand_edits(existing)
                message = self._message(subject, trailers, allow_empty)
                ref = PROPOSALS + proposal if proposal else None
                commit = self.store.commit(changes, message, ref=ref, second_parent=second_parent)
        paths = sorted(filter(self._may_be_named, changes)) if commit or dry_run or repeated else []
        if commit and not proposal:
            self.view.workspace.absorb(changes)
        return Written(
            path=path,
            paths=paths,
            commit=None if proposal else commit,
            proposal=proposal if commit else repeated,
            renamed_from=[old for old in paths if old in self.renamed and changes[old].after is None],
            notices=tuple(self.notices),
        )

    def _require_writable(self, paths: Collection[str]) -> None:
        self.store.check_writable(filter(self._may_be_named, paths))
        if closed := [path for path in paths if not self._may_be_named(path)]:
            try:
                self.store.check_writable(closed)
            except VaultError as error:
                raise VaultError(error.code, f"{UNNAMED} cannot be changed now. Ask a person.") from None

    def _commit_hand_edits(self, existing: list[str]) -> None:
        message = replace(HAND_EDIT, recorded_at=self.view.moment)
        # A move by hand is committed whole, or the note would lose its history.
        vacated = [old for path in existing if (old := moved_by_hand_from(self.view.index, path))]
        for path, hold in snapshot(self.view.index, existing + vacated, message).held.items():
            if hold.kind != "secret":
                why = "has vanished, and waits for a person" if self.view.hide else hold.detail
                raise VaultError("git_state", f"Nothing was changed: {self._shown(path)} {why}.")
            named = self._may_be_named(path)
            where = path if named else "a note that links here"
            raise VaultError(
                "secret",
                f"A hand edit would have to be committed first, and {where} "
                f"{hold.detail if named else 'looks like a secret'}. A person can also remove the secret.",
            )

    def _message(self, subject: str, trailers: tuple[tuple[str, str], ...], allow_empty: bool) -> Message:
        caller = self.caller
        ours = {
            "Verb": self.verb,
            "Role": caller.role,
            "Actor": caller.actor or ("agent" if caller.agent else None),
            "Session": caller.session(),
            "Initiative": self.view.initiative,
        }
        given = tuple((key, value) for key, value in ours.items() if value) + trailers
        renamed, follows = tuple(self.renamed.items()), tuple(self._follows)
        return Message(subject, self.why, given, renamed, self.view.moment, allow_empty, follows)
