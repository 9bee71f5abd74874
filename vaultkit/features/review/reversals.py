"""Which changes stand undone, and the patches that reverse others."""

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


class Undos:
    """The undos that hold, each for whole commits or for single notes of them."""

    def __init__(self, view: View, reversing: Collection[int] = ()) -> None:
        """`reversing` are about to be undone."""
        self._view = view
        # By the position of what was undone, that of its undo.
        self.commits: dict[int, int] = {}
        self._notes: dict[int, dict[int | None, int]] = {}
        for position in find_commits(view, verbs=["undo", "approve"]):
            if position not in reversing and position not in self.commits:
                self._add(Naming(view, position))

    def of(self, step: Step) -> int | None:
        """The position of the undo that holds for this change."""
        return self._notes.get(step.position, {}).get(step.node.lineage) or self.commits.get(step.position)

    def passed_over(self) -> tuple[set[int], set[tuple[int, str]]]:
        """The commits, and the files of commits, that undos skipped since nothing was left of them."""
        positions = {*self.commits.values(), *(at for notes in self._notes.values() for at in notes.values())}
        undos = [Naming(self._view, position) for position in positions]
        return (
            {at for undo in undos for id in undo.ids(SKIPS) for at in undo.positions(id)},
            {file for undo in undos for file in undo.files(SKIPS)},
        )

    def _add(self, undo: Naming) -> None:
        whole, files = _undone_by(undo), undo.files(UNDOES)
        if not (redone := self._notes.get(undo.position, {})):
            for position in whole:
                self.commits.setdefault(position, undo.position)
            whole = []
        if not (positions := {*whole, *(position for position, _ in files)}):
            return
        steps = steps_at(self._view.but(hide=False), *positions)
        for step in steps:
            is_named = step.position in whole or (step.position, step.path) in files
            if is_named and step.node.lineage not in redone:
                self._notes.setdefault(step.position, {}).setdefault(step.node.lineage, undo.position)
        # To an agent a commit is undone once all that it can see of it is.
        seen = steps_at(self._view, *positions) if self._view.hide else steps
        unfinished = {step.position for step in seen if not self.of(step)}
        for position in (positions & self._notes.keys()) - unfinished:
            self.commits.setdefault(position, undo.position)


def undone(view: View) -> dict[int, int]:
    """By the position of a commit that is wholly undone, that of its undo."""
    return Undos(view).commits


def moves_back(steps: Sequence[Step]) -> dict[int, dict[str, str]]:
    """By position, the renames among these changes, from the new path to the old."""
    moves: dict[int, dict[str, str]] = {}
    for step in steps:
        if step.before and step.change == "renamed":
            moves.setdefault(step.position, {})[step.path] = step.before.path
    return moves


def reversals(view: View, steps: Sequence[Step]) -> list[Patch]:
    """Newest first."""
    moves = moves_back(steps)
    first_rename = min(moves, default=inf)
    return [
        Patch(
            step.node.lineage,
            base=file_of(view, step.after) if step.after else None,
            goal=file_of(view, step.before) if step.before else None,
            base_position=step.position,
            goal_position=step.since,
            moves=moves.get(step.position, {}),
            needs_repair=bool(step.before and step.before.first >= first_rename),
        )
        for step in reversed(steps)
        # Without that file the folder would stop being a vault.
        if step.before or step.path != CONFIG_FILE
    ]


def _undone_by(undo: Naming) -> list[int]:
    ids = undo.ids(UNDOES)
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
