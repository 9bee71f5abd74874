"""The changes that a call of accept or undo means. A change is what one commit did to one file."""

from collections.abc import Iterable, Sequence
from typing import Annotated

from vaultkit.core.lookup import lookup, resolve_ever
from vaultkit.core.view import View
from vaultkit.errors import VaultError
from vaultkit.index.read.commits import commit_id, find_commits
from vaultkit.index.read.history import Step, steps_at
from vaultkit.index.read.moments import commit_position
from vaultkit.index.read.node import name_of
from vaultkit.notes.names import fold

Changes = Annotated[list[str] | None, "Exactly these, each COMMIT:PATH, as in review's covers"]


def change_id(view: View, step: Step) -> str:
    return f"{commit_id(view, step.position)}:{step.path}"


def others_of(view: View, steps: Sequence[Step]) -> list[Step]:
    """What else the commits of these changes did."""
    chosen = set(steps)
    return [step for step in steps_at(view, *{step.position for step in steps}) if step not in chosen]


def is_commit_id(view: View, text: str) -> bool:
    """Whether it is meant as one. A note may be called "20260301" or "facade"."""
    try:
        return commit_position(view.index, text) is not None
    except VaultError:
        return lookup(view, text) is None


def position_named(view: View, commit: str) -> int:
    if not (found := commit_position(view.index, commit)):
        raise VaultError("not_found", f'"{commit[:50]}" is no commit id. audit lists them.')
    if not find_commits(view, positions=[found[0]]):
        raise VaultError("not_found", f"No commit {commit.strip().lower()} is in this vault's history.")
    return found[0]


def steps_with_ids(view: View, ids: Sequence[str]) -> list[Step]:
    """Oldest first."""
    if not ids:
        raise VaultError("usage", "changes is empty. Give at least one COMMIT:PATH.")
    pairs = [id.partition(":")[::2] for id in ids]
    positions = {commit: position_named(view, commit) for commit in dict(pairs)}
    wanted = {(positions[commit], path) for commit, path in pairs}
    steps = [step for step in steps_at(view, *positions.values()) if (step.position, step.path) in wanted]
    found = {(step.position, step.path) for step in steps}
    for commit, path in pairs:
        if (positions[commit], path) not in found:
            message = f'The commit {commit[:10]} changed no file "{path[:200]}". Give each as COMMIT:PATH.'
            raise VaultError("not_found", message)
    return steps


def lineage_named(view: View, name: str, listed: Iterable[Step]) -> int | None:
    """The note of this name. One that is `listed` under it goes before one that has taken the name since."""
    wanted = fold(name.strip().replace("\\", "/").removeprefix("./"))
    steps = list(listed)
    spelt_so = {
        step.node.lineage
        for step in steps
        if wanted in map(fold, (step.path, step.path.removesuffix(".md"), name_of(step.path)))
    }
    try:
        lineage = resolve_ever(view, name).lineage
    except VaultError as error:
        if error.code != "not_found" or len(spelt_so) != 1:
            raise
        return spelt_so.pop()
    is_listed = any(step.node.lineage == lineage for step in steps)
    return spelt_so.pop() if len(spelt_so) == 1 and not is_listed else lineage


def named_files(steps: Iterable[Step], most: int = 3) -> str:
    paths = list({step.node.lineage: step.path for step in steps}.values())
    return ", ".join(paths[:most]) + (f" and {len(paths) - most} more" if len(paths) > most else "")
