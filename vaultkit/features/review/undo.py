"""Review: taking changes back, each by a new commit."""

from typing import Annotated

from msgspec.structs import asdict, replace

from vaultkit.core.lookup import ANY_FILE, lookup, resolve_ever
from vaultkit.core.transaction import Transaction
from vaultkit.core.view import View
from vaultkit.declare.declaration import NoteName, Time, verb
from vaultkit.errors import VaultError
from vaultkit.features.review.commit_names import known_as
from vaultkit.features.review.replaying import Conflict, Outcome, Patch, file_of, outcomes, stage
from vaultkit.features.review.reversals import SKIPS, UNDOES, dealt_with, reversals, undone
from vaultkit.index.read.commits import commit_id, find_commits, record_of
from vaultkit.index.read.conversations import RECORD
from vaultkit.index.read.history import steps_at, steps_of, version_of
from vaultkit.index.read.moments import commit_position, known_at, position_before, stated_since
from vaultkit.results import Written, counted
from vaultkit.showing.events import Event, event


class Undone(Written, frozen=True, kw_only=True):
    undone: list[str]  # commits, newest first


@verb(destructive=True)
def undo(
    tx: Transaction,
    commit: Annotated[str | None, "Its id; an undo's id redoes"] = None,
    session: Annotated[str | None, "As audit and review show it"] = None,
    since: Annotated[Time | None, "Every write of a verb since then"] = None,
    dry_run: bool = False,
) -> Undone:
    """Reverse a commit, a session or recent writes with a new commit, keeping later edits.

    On a conflict nothing changes. A person who names none undoes the latest write not yet undone.
    """
    view = tx.view
    if commit is None and session is None and since is None:
        if tx.caller.agent:
            raise VaultError("usage", "Name what to undo: a commit, a session or since. audit lists them.")
        positions, planned, skipped = _latest_write(tx)
        if skipped:
            tx.notices.append(f"Passed over {counted(len(skipped), 'write')} with nothing left to reverse.")
    else:
        named, skipped = _named(view, commit, session, since), []
        already = undone(view, set(named))
        positions = [position for position in named if position not in already]
        if len(positions) < len(named):
            tx.notices.append(f"Undone already: {counted(len(named) - len(positions), 'commit')}.")
        planned = _planned(tx, reversals(view, steps_at(view, *positions)))
    stage(tx, planned, since=min(positions, default=1) - 1)
    closing = [pair for position in positions for pair in view.index.access.before_reveal(position)]
    for origin, path in closing:
        tx.derive(path, origin)
    # The subject is one that any reader of the new commit may see.
    events = [event(view.but(hide=True), position, Event) for position in positions]
    if any(each.verb in ("share", "unshare") for each in events):
        tx.notices.append("No cloud is changed by an undo. Use share or unshare.")
    what = events[0].subject if len(events) == 1 else counted(len(events), "commit")
    only = planned[0].result or planned[0].today if len(planned) == 1 else None
    written = tx.commit(
        f"undo: {what}",
        only.path if only else None,
        dry_run=dry_run,
        allow_empty=bool(closing),
        trailers=(
            *((UNDOES, each.commit) for each in events),
            *((SKIPS, commit_id(view, position)) for position in skipped),
            *known_as(view, positions + skipped),
        ),
        needs_approval="undoes a person's commit" if any(each.role == "person" for each in events) else None,
    )
    if written.commit or (dry_run and written.paths):
        written = replace(
            written, notices=(f"{'Would undo' if dry_run else 'Undid'} {what}", *written.notices)
        )
    return Undone(**asdict(written), undone=[each.commit for each in events])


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
    by_person = edited_by_hand or any(record_of(view, at).role == "person" for at in later)
    return tx.commit(
        f"restore: {(today or old).name} as of {view.time(moment)}",
        path,
        needs_approval="undoes a person's change" if by_person else None,
    )


def _planned(tx: Transaction, patches: list[Patch]) -> list[Outcome]:
    try:
        return outcomes(tx.view, patches, tx.read)
    except Conflict as conflict:
        advice = "Undo the later change first, edit the note, or use restore"
        raise VaultError("conflict", f"Nothing was undone: {conflict}. {advice}.") from None


def _latest_write(tx: Transaction) -> tuple[list[int], list[Outcome], list[int]]:
    """The latest write with something left to reverse, how to reverse it, and the later ones without."""
    view, skipped = tx.view, list[int]()
    already = dealt_with(view).union(find_commits(view, verbs=["undo", RECORD]))
    for position in find_commits(view, writes_of_verbs=True):
        if position not in already:
            # Nothing is left of an edit to a note that has been removed since.
            patches = reversals(view, steps_at(view, position))
            planned = _planned(tx, [it for it in patches if not it.base or version_of(view, it.lineage)])
            changes_files = any(each.today != each.result for each in planned)
            if changes_files or view.index.access.before_reveal(position):
                return [position], planned, skipped
            skipped.append(position)
    raise VaultError("not_found", "No write of a verb is left to undo. Name a commit to undo a hand edit.")


def _named(view: View, commit: str | None, session: str | None, since: str | None) -> list[int]:
    if commit is not None:
        if session is not None or since is not None:
            raise VaultError("usage", "undo takes a commit alone, or a session, since or both.")
        if not (found := commit_position(view.index, commit)):
            raise VaultError("not_found", f'"{commit[:50]}" is no commit id. audit lists them.')
        if not (positions := find_commits(view, positions=[found[0]])):
            raise VaultError("not_found", f"No commit {commit.strip().lower()} is in this vault's history.")
        return positions
    positions = find_commits(view, session=session, writes_of_verbs=True)
    if session is not None and not positions:
        raise VaultError("not_found", f'No session "{session[:50]}" has written here. audit lists them.')
    if since is None:
        return positions
    after = position_before(view.index, since, view.moment)
    earliest = stated_since(view.index, since, view.moment)
    return find_commits(view, positions=positions, after=after, stated_since=earliest)
