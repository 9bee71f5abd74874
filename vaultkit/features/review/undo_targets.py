"""What an undo is to reverse, for each way of naming it."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from vaultkit.core.transaction import Transaction
from vaultkit.core.view import View
from vaultkit.errors import VaultError
from vaultkit.features.review.acceptance import accepted_among, unaccepted
from vaultkit.features.review.choosing import (
    lineage_named,
    named_files,
    others_of,
    position_named,
    steps_with_ids,
)
from vaultkit.features.review.replaying import Conflict, Outcome, is_link_repair, outcomes
from vaultkit.features.review.reversals import Undos, moves_back, reversals
from vaultkit.index.read.commits import find_commits, record_of
from vaultkit.index.read.conversations import RECORD
from vaultkit.index.read.history import Step, in_initiative, steps_at, steps_of_lineage, version_of
from vaultkit.index.read.moments import position_before, stated_since
from vaultkit.results import counted


class Target(Struct, frozen=True):
    steps: list[Step]  # oldest first
    positions: list[int]  # newest first: their commits, and any that changed no file
    skipped: list[Step] = []  # later changes with nothing left to reverse
    of_removed_notes: frozenset[Step] = frozenset()  # those of `steps` that are only marked as undone


def plan(tx: Transaction, steps: Sequence[Step]) -> list[Outcome]:
    try:
        return outcomes(tx.view, reversals(tx.view, steps), tx.read)
    except Conflict as conflict:
        advice = "Undo the later change first, edit the note, or use restore"
        if len({step.node.lineage for step in steps}) > 1:
            advice += ". With name, the other notes can be undone one by one"
        raise VaultError("conflict", f"Nothing was undone: {conflict}. {advice}.") from None


def of_changes(tx: Transaction, ids: Sequence[str]) -> Target:
    return _standing(tx, steps_with_ids(tx.view, ids))


def of_commits(
    tx: Transaction,
    commit: str | None,
    session: str | None,
    since: str | None,
    name: str | None,
    *,
    accepted: bool,
) -> Target:
    """Of a session, only what review would show: nothing accepted, and nothing outside the initiative."""
    view = tx.view
    positions = _commits_named(view, commit, session, since)
    steps = steps_at(view, *positions)
    fileless = set(positions).difference(step.position for step in steps)
    if name is not None:
        lineage, fileless = lineage_named(view, name, steps), set()
        if not (steps := [step for step in steps if step.node.lineage == lineage]):
            raise VaultError(
                "not_found", f'None of those writes changed "{name[:200]}". audit --name lists its own.'
            )
    elif session is not None:
        inside = in_initiative(view, steps)
        if outside := sorted(set(steps).difference(inside), key=lambda step: step.path):
            tx.notices.append(
                f"Left, since outside the initiative: {named_files(outside)}. initiative=* undoes all."
            )
        steps = inside
    if session is not None and not accepted:
        steps = _without_accepted(tx, steps)
    return _standing(tx, steps, fileless)


def of_note(tx: Transaction, name: str, *, accepted: bool) -> Target:
    """Its latest write; or, if that waits for review, all that do of the same session."""
    view = tx.view
    waiting = unaccepted(view)
    lineage = lineage_named(view, name, waiting)
    steps = {step.position: step for step in steps_of_lineage(view, lineage)}
    found = _latest(tx, ((at, [steps[at]]) for at in _writes(view) if at in steps))
    if not found:
        raise VaultError(
            "not_found", f'No write of a verb to "{name[:200]}" is left to undo. restore goes further.'
        )
    if set(found.steps) & set(waiting):
        session = record_of(view, found.positions[0]).session
        own = (step for step in waiting if step.node.lineage == lineage)
        return _standing(tx, [step for step in own if record_of(view, step.position).session == session])
    target = _standing(tx, found.steps if accepted else _without_accepted(tx, found.steps))
    return Target(target.steps, target.positions, found.skipped)


def latest_write(tx: Transaction) -> Target:
    if found := _latest(tx, ((at, steps_at(tx.view, at)) for at in _writes(tx.view))):
        return found
    raise VaultError("not_found", "No write of a verb is left to undo. Name a commit to undo a hand edit.")


def _writes(view: View) -> list[int]:
    """Newest first. An undo or a recorded conversation is reversed only when it is named."""
    passed_over = set(find_commits(view, verbs=["undo", RECORD]))
    return [position for position in find_commits(view, writes_of_verbs=True) if position not in passed_over]


def _latest(tx: Transaction, writes: Iterable[tuple[int, list[Step]]]) -> Target | None:
    """The first of them with something left to reverse."""
    view, undos, skipped = tx.view, Undos(tx.view), list[Step]()
    commits, files = undos.passed_over()
    for position, all_steps in writes:
        if position in undos.commits or position in commits:
            continue
        steps = [step for step in all_steps if not undos.of(step) and (position, step.path) not in files]
        # Nothing is left of an edit to a note that has been removed since.
        live = [step for step in steps if not step.after or version_of(view, step.node.lineage)]
        changes_files = any(each.today != each.result for each in plan(tx, live))
        if changes_files or view.index.access.before_reveal(position):
            if passed := len({step.position for step in skipped}):
                tx.notices.append(f"Passed over {counted(passed, 'write')} with nothing left to reverse.")
            return Target(steps, [position], skipped, frozenset(steps).difference(live))
        skipped += steps
    return None


def _without_accepted(tx: Transaction, steps: list[Step]) -> list[Step]:
    undos, seen = Undos(tx.view), accepted_among(tx.view, steps)
    rest = [step for step in steps if step not in seen]
    if standing := [step for step in steps if step in seen and not undos.of(step)]:
        said = f"A person has accepted the changes to {named_files(standing)}"
        if all(map(undos.of, rest)):
            raise VaultError("usage", f"Nothing was undone. {said}; give accepted=true to undo them.")
        tx.notices.append(f"{said}, so they stay; accepted=true undoes them too.")
    return rest


def _standing(tx: Transaction, named: list[Step], fileless: Iterable[int] = ()) -> Target:
    """Those that are not undone already, with the link repairs that belong to them."""
    steps = sorted([*named, *_link_repairs(tx, named)], key=lambda step: step.position)
    wanted = {*fileless, *(step.position for step in steps)}
    undos = Undos(tx.view, reversing=wanted)
    steps = [step for step in steps if not undos.of(step)]
    positions = {*(at for at in fileless if at not in undos.commits), *(step.position for step in steps)}
    if len(positions) < len(wanted):
        tx.notices.append(f"Undone already: {counted(len(wanted) - len(positions), 'commit')}.")
    return Target(steps, sorted(positions, reverse=True))


def _link_repairs(tx: Transaction, named: list[Step]) -> list[Step]:
    """Links that followed a rename go back with it. While another rename stays, they are repaired anew."""
    view, moves = tx.view, moves_back(named)
    others = others_of(view, [step for step in named if step.position in moves])
    still_renaming = moves_back(others)
    return [
        step
        for step in others
        if step.change == "edited" and step.position not in still_renaming
        for patch in reversals(view, [step])
        if is_link_repair(view, replace(patch, moves=moves[step.position]))
    ]


def _commits_named(view: View, commit: str | None, session: str | None, since: str | None) -> list[int]:
    if commit is not None:
        if session is not None or since is not None:
            raise VaultError("usage", "undo takes a commit alone, or a session, since or both.")
        return [position_named(view, commit)]
    positions = find_commits(view, session=session, writes_of_verbs=True)
    if session is not None and not positions:
        raise VaultError("not_found", f'No session "{session[:50]}" has written here. audit lists them.')
    if since is None:
        return positions
    after = position_before(view.index, since, view.moment)
    earliest = stated_since(view.index, since, view.moment)
    return find_commits(view, positions=positions, after=after, stated_since=earliest)
