"""Review: taking changes back, each by a new commit."""

from typing import Annotated

from msgspec import Struct
from msgspec.structs import asdict, replace

from vaultkit.core.lookup import ANY_FILE, lookup, resolve_ever
from vaultkit.core.transaction import Transaction
from vaultkit.declare.declaration import NoteName, Time, verb
from vaultkit.errors import VaultError
from vaultkit.features.review.acceptance import accepted_among
from vaultkit.features.review.choosing import Changes, change_id, is_commit_id, named_files, others_of
from vaultkit.features.review.commit_names import known_as, naming_changes
from vaultkit.features.review.replaying import Outcome, file_of, stage
from vaultkit.features.review.reversals import SKIPS, UNDOES, Undos
from vaultkit.features.review.undo_targets import Target, latest_write, of_changes, of_commits, of_note, plan
from vaultkit.index.read.commits import commit_id, record_of
from vaultkit.index.read.history import Step, steps_of, version_of
from vaultkit.index.read.moments import known_at
from vaultkit.index.read.node import name_of
from vaultkit.results import Written, counted
from vaultkit.showing.events import Event, event


class KeptChange(Struct, frozen=True):
    id: str  # as `changes` takes it
    path: str
    change: str  # created, edited, renamed or removed
    accepted: bool


class Undone(Written, frozen=True, kw_only=True):
    undone: list[str]  # commits, newest first, each in whole or in part
    kept: list[KeptChange] = []  # what else those commits did, which stays


@verb(destructive=True)
def undo(
    tx: Transaction,
    commit: Annotated[str | None, "Its id, or a note's name; an undo's id redoes"] = None,
    session: Annotated[str | None, "As audit and review show it"] = None,
    since: Annotated[Time | None, "Every write of a verb since then"] = None,
    dry_run: bool = False,
    name: Annotated[NoteName | None, "Only what was done to this note"] = None,
    changes: Changes = None,
    accepted: Annotated[bool, "Of a session or a note, also what a person has accepted"] = False,
) -> Undone:
    """Reverse a commit, a session, a note's changes or recent writes with a new commit, keeping later edits.

    On a conflict nothing changes. A person who names none undoes the latest write not yet undone.
    """
    view = tx.view
    if commit is not None and name is None and not is_commit_id(view, commit):
        commit, name = None, commit
    if changes is not None:
        if (commit, session, since, name) != (None,) * 4:
            raise VaultError("usage", "undo takes changes alone, since they name all that is meant.")
        target = of_changes(tx, changes)
    elif (commit, session, since) != (None,) * 3:
        target = of_commits(tx, commit, session, since, name, accepted=accepted)
    elif name is not None:
        target = of_note(tx, name, accepted=accepted)
    elif tx.caller.agent:
        raise VaultError(
            "usage", "Name what to undo: a commit, a session, a note or since. audit lists them."
        )
    else:
        target = latest_write(tx)
    return _reversed(tx, target, dry_run=dry_run)


def _reversed(tx: Transaction, target: Target, *, dry_run: bool) -> Undone:
    view, positions = tx.view, target.positions
    planned = plan(tx, [step for step in target.steps if step not in target.of_removed_notes])
    stage(tx, planned, since=min(positions, default=1) - 1)
    others = others_of(view, target.steps)
    partly = {step.position for step in others}
    whole = [position for position in positions if position not in partly]
    # A note that these commits opened to agents takes its old rule again.
    hidden_again = [pair for position in whole for pair in view.index.access.before_reveal(position)]
    for origin, path in hidden_again:
        tx.derive(path, origin)
    kept = _kept(tx, others)
    if others:
        tx.notices += _still_not_valid(tx, target.steps, planned)
    # The subject is one that any reader of the new commit may see.
    events = [event(view.but(hide=True), position, Event) for position in positions]
    if any(each.verb in ("share", "unshare") for each in events):
        tx.notices.append("No cloud is changed by an undo. Use share or unshare.")
    only = planned[0].result or planned[0].today if len(planned) == 1 else None
    if others:
        what = f"changes to {name_of(only.path) if only else counted(len(planned), 'file')}"
    else:
        what = events[0].subject if len(events) == 1 else counted(len(events), "commit")
    written = tx.commit(
        f"undo: {what}",
        only.path if only else None,
        dry_run=dry_run,
        allow_empty=bool(hidden_again),
        trailers=_trailers(tx, target, others),
        needs_approval="undoes a person's commit" if any(each.role != "agent" for each in events) else None,
    )
    if written.commit or (dry_run and written.paths):
        written = replace(
            written, notices=(f"{'Would undo' if dry_run else 'Undid'} {what}", *written.notices)
        )
    return Undone(**asdict(written), undone=[each.commit for each in events], kept=kept)


def _trailers(tx: Transaction, target: Target, others: list[Step]) -> tuple[tuple[str, str], ...]:
    """A commit is named whole only if nothing of it stays, even in a file that the caller cannot see."""
    view, skipped = tx.view, target.skipped
    unseen = (step for step in others_of(view.but(hide=False), target.steps) if step.path not in tx.changes)
    staying = {*others, *unseen}
    partly = {step.position for step in staying}
    whole = [commit_id(view, position) for position in target.positions if position not in partly]
    parts = naming_changes(view, [step for step in target.steps if step.position in partly], staying)
    return (
        *((UNDOES, value) for value in (*whole, *parts)),
        *((SKIPS, value) for value in naming_changes(view, skipped, others_of(view, skipped))),
        *known_as(view, [*target.positions, *(step.position for step in skipped)]),
    )


def _kept(tx: Transaction, others: list[Step]) -> list[KeptChange]:
    if not others:
        return []
    undos = Undos(tx.view)
    steps = [step for step in others if not undos.of(step)]
    if steps:
        tx.notices.append(f"What the same write did to {named_files(steps)} stays.")
    seen = accepted_among(tx.view, steps)
    return [KeptChange(change_id(tx.view, step), step.path, step.change, step in seen) for step in steps]


def _still_not_valid(tx: Transaction, steps: list[Step], planned: list[Outcome]) -> list[str]:
    """A note's own text does not bring it back while the note that took over from it stays."""
    view = tx.view
    were_valid = {
        it.node.lineage for it in steps if it.before and view.but(position=it.since).is_valid(it.before)
    }
    today = {node.path for node in (version_of(view, lineage) for lineage in were_valid) if node}
    paths = [each.result.path for each in planned if each.result and each.today and each.today.path in today]
    with tx.pending() as pending:
        nodes = [node for node in map(pending.file, paths) if node and not pending.is_valid(node)]
    return [f"{node.name} is still not valid." for node in nodes]


@verb(destructive=True)
def restore(tx: Transaction, name: NoteName, when: Annotated[Time, "A date, 2h, or a commit"]) -> Written:
    """Bring back one note as it was, even a forgotten one. A note that was renamed keeps its new name."""
    view = tx.view
    named = resolve_ever(view, name)
    position, moment = known_at(view.index, when, view.moment)
    then = view.but(position=position)
    if not (old := version_of(then, named.lineage) or lookup(then, name, ANY_FILE)):
        message = f'"{name}" was not in the vault at {view.time(moment)}. history shows when it was.'
        raise VaultError("not_found", message)
    today = version_of(view, old.lineage) or (named if named.is_present else None)
    if not today and tx.read(old.path) is not None:
        raise VaultError("exists", f"Another file is now at {old.path}. Rename that one first.")
    path = (today or old).path
    tx.write(path, file_of(view, old).data)
    later = [step.position for step in steps_of(view, today or old) if step.position > position]
    edited_by_hand = today and not today.is_committed
    by_person = edited_by_hand or any(record_of(view, at).role != "agent" for at in later)
    return tx.commit(
        f"restore: {(today or old).name} as of {view.time(moment)}",
        path,
        needs_approval="undoes a person's change" if by_person else None,
    )
