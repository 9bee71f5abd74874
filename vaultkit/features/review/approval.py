"""Review: agents' writes that wait for a person."""

from collections.abc import Iterator
from datetime import datetime
from typing import Annotated

from vaultkit.core.call import Call
from vaultkit.core.proposals import PROPOSALS
from vaultkit.core.transaction import Transaction
from vaultkit.core.view import View
from vaultkit.declare.declaration import Consent, verb
from vaultkit.errors import NeedsConsent, VaultError
from vaultkit.features.review.commit_names import KNOWN_AS
from vaultkit.features.review.differences import NoteChange, describe
from vaultkit.features.review.proposals import Proposed, find_proposal, waiting
from vaultkit.features.review.replaying import Conflict, outcomes, stage
from vaultkit.features.review.reversals import UNDOES
from vaultkit.index.read.history import version_of
from vaultkit.index.read.page import Page
from vaultkit.index.read.where import with_versions
from vaultkit.index.scope import initiative_key
from vaultkit.results import Item, Listing, Report, Written

ProposalId = Annotated[str, "As proposals shows it"]


class Proposal(Item, frozen=True, kw_only=True):
    id: str
    commit: str
    recorded_at: str
    actor: str
    session: str | None
    verb: str | None
    subject: str
    why: str | None
    reason: str | None  # why it needs approval
    applies: bool
    conflict: str | None  # why it no longer applies
    paths: list[str]
    changes: list[NoteChange]

    def _details(self) -> Iterator[str]:
        if self.why:
            yield f"why: {self.why}"
        if self.reason:
            yield f"needs approval because it {self.reason}"
        if self.conflict:
            yield f"NO LONGER APPLIES: {self.conflict}"
        yield from (change._text() for change in self.changes)

    def _cells(self) -> dict[str, str]:
        when = self.recorded_at[:16].replace("T", " ")
        what = "\n".join((self.subject, *self._details()))
        return {"id": self.id, "when": when, "who": self.actor, "what": what}

    def _text(self) -> str:
        return " · ".join(self._cells().values()).replace("\n", "\n  ")


class Rejected(Report, frozen=True, kw_only=True):
    id: str
    subject: str

    def _lines(self) -> Iterator[str]:
        yield f"Rejected {self.id} ({self.subject}). No note changed."


@verb
def proposals(call: Call, page: Page) -> Listing[Proposal]:
    """Agents' writes that wait for a person's approval, oldest first, each with its changes."""
    with call.view() as view:
        view.require_initiative()
        found = [each for each in waiting(view) if _is_in_initiative(view, each)]
        items = [_described(view, each) for each in page.cut(found)]
    return Listing(items=items, total=len(found), offset=page.offset)


@verb(for_people=True)
def approve(tx: Transaction, id: ProposalId, yes: Consent = False) -> Written:
    """Make a proposal's change, keeping edits made since. It shows the change and asks first."""
    view = tx.view
    proposed = find_proposal(view, id)
    commit, proposer = proposed.commit, _proposer(proposed)
    try:
        planned = outcomes(view, proposed.patches, tx.read)
    except Conflict as conflict:
        advice = f"Nothing was changed. `vaultkit reject {proposed.id}` drops it."
        raise VaultError(
            "conflict", f"Proposal {proposed.id} no longer applies: {conflict}. {advice}"
        ) from None
    stage(tx, planned, since=0)
    if not yes:
        changed = (each for each in planned if each.today != each.result)
        changes = (describe(view, each.today, each.result, NoteChange) for each in changed)
        why = [f"why: {commit.why}"] if commit.why else []
        asked = f"Approving needs your yes. {proposer} proposes {commit.subject}"
        raise NeedsConsent("\n".join((asked, *why, *(each._text() for each in changes))))
    tx.why = "\n\n".join(filter(None, (commit.why, tx.why)))
    undoes = [(key, value) for key, value in commit.trailers if key in (UNDOES, KNOWN_AS)]
    files = [file for each in planned if (file := each.result or each.today)]
    written = tx.commit(
        f"approve: {commit.subject} (proposed by {proposer})",
        files[0].path if len(files) == 1 else None,
        trailers=(("Proposal", proposed.id), ("Proposed-By", proposer), *undoes),
    )
    tx.store.delete_ref(PROPOSALS + proposed.id)
    return written


@verb(for_people=True, destructive=True)
def reject(tx: Transaction, id: ProposalId) -> Rejected:
    """Drop a proposal. No note changes."""
    proposed = find_proposal(tx.view, id)
    tx.store.delete_ref(PROPOSALS + proposed.id)
    return Rejected(id=proposed.id, subject=proposed.commit.subject)


def _described(view: View, proposed: Proposed) -> Proposal:
    commit, conflict = proposed.commit, None
    try:
        outcomes(view, proposed.patches, view.index.store.read)
    except Conflict as error:
        conflict = str(error)
    changes = [describe(view, patch.base, patch.goal, NoteChange) for patch in proposed.patches]
    return Proposal(
        id=proposed.id,
        commit=commit.id,
        recorded_at=datetime.fromtimestamp(commit.time, view.zone).isoformat(),
        actor=_proposer(proposed),
        session=commit.trailer("Session"),
        verb=commit.trailer("Verb"),
        subject=commit.trailer("Verb") or "edited" if proposed.partial else commit.subject,
        why=None if proposed.partial else commit.why or None,
        reason=None if proposed.partial else commit.trailer("Needs-Approval"),
        applies=conflict is None,
        conflict=conflict,
        paths=[change.path for change in changes],
        changes=changes,
    )


def _proposer(proposed: Proposed) -> str:
    return proposed.commit.trailer("Actor") or proposed.commit.author


def _is_in_initiative(view: View, proposed: Proposed) -> bool:
    """It was made under the initiative, or changes one of its notes."""
    under = proposed.commit.trailer("Initiative")
    if not view.members or (under and initiative_key(under) == view.members.key):
        return True
    notes = filter(None, (version_of(view, patch.lineage) for patch in proposed.patches))
    return bool(view.files(with_versions(node.version for node in notes) & view.in_initiative))
