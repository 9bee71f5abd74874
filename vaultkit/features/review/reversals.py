"""Which commits stand undone, and the patches that reverse others."""

from collections.abc import Collection, Iterator, Sequence
from math import inf

from vaultkit.config import CONFIG_FILE
from vaultkit.core.view import View
from vaultkit.features.review.commit_names import Naming
from vaultkit.features.review.replaying import Patch, file_of
from vaultkit.index.read.commits import find_commits, record_of
from vaultkit.index.read.history import Step, steps_at, steps_of

UNDOES = "Undoes"
SKIPS = "Skips"


def undone(view: View, reversing: Collection[int] = ()) -> dict[int, int]:
    """By a commit's position, that of the undo that holds for it. `reversing` are about to be undone."""
    found: dict[int, int] = {}
    for position in find_commits(view, verbs=["undo", "approve"]):
        if position not in reversing and position not in found:
            for commit in _undone_by(Naming(view, position)):
                found.setdefault(commit, position)
    return found


def dealt_with(view: View) -> set[int]:
    """The commits that are undone, or that an undo passed over since nothing was left of them."""
    already = undone(view)
    standing = [Naming(view, position) for position in set(already.values())]
    return {*already, *(at for undo in standing for id in undo.values(SKIPS) for at in undo.positions(id))}


def reversals(view: View, steps: Sequence[Step]) -> list[Patch]:
    """Newest first."""
    renaming = {step.position for step in steps if step.change == "renamed"}
    first_rename = min(renaming, default=inf)
    return [
        Patch(
            step.node.lineage,
            base=file_of(view, step.after) if step.after else None,
            goal=file_of(view, step.before) if step.before else None,
            base_position=step.position,
            goal_position=step.since,
            beside_rename=step.position in renaming,
            needs_repair=bool(step.before and step.before.first >= first_rename),
        )
        for step in reversed(steps)
        # Without that file the folder would stop being a vault.
        if step.before or step.path != CONFIG_FILE
    ]


def _undone_by(undo: Naming) -> list[int]:
    ids = undo.values(UNDOES)
    named = {id: undo.positions(id) for id in ids}
    found = [position for positions in named.values() for position in positions]
    # The first release wrote ids alone. Once those are gone, what the undo did still tells.
    if lost := sum(not positions and not undo.has_mark(id) for id, positions in named.items()):
        found += [position for position in _evidently_undone(undo) if position not in found][:lost]
    return found


def _evidently_undone(undo: Naming) -> Iterator[int]:
    """Newest first: the commit that its subject names, or those since the versions that it brought back."""
    view = undo.view.but(hide=False)
    subject = undo.commit.subject.removeprefix("undo: ") if undo.commit else ""
    named, between = set[int](), set[int]()
    for step in steps_at(view, undo.position):
        earlier = steps_of(view.but(position=undo.position - 1), step.node)
        named.update(each.position for each in earlier if record_of(view, each.position).subject == subject)
        blobs = [*(each.after and each.after.blob for each in earlier), None]
        if (result := step.after and step.after.blob) in blobs[1:]:
            between.update(each.position for each in earlier[: blobs.index(result, 1)])
    yield from sorted(named & between or named or between, reverse=True)
