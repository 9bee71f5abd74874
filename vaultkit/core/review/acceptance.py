"""Which changes of agents a person has yet to accept. Acceptance is a trailer, so every clone knows it.

`Accepted: <commit>` covers a commit, `Accepted: <commit> <path>` one file of it, and `Accepted: all`
every ancestor of the commit that says so. What a merge brings in later is therefore never covered.
"""

from collections.abc import Sequence

from vaultkit.core.history import Step, commit_id, commits_where, steps_at, trailers_at
from vaultkit.core.review.undoing import undone
from vaultkit.core.view import View
from vaultkit.core.where import EVERYTHING, Where, among

_ACCEPTED = "Accepted"
_ALL = "all"


def unaccepted(view: View, where: Where = EVERYTHING) -> list[Step]:
    """Oldest first, among the commits that meet `where`. What a person has undone needs no review."""
    everything, store = view.but(hide=False), view.index.store
    accepts = commits_where(everything, Where("verb = 'accept' AND role = 'person'"))
    accepted: set[str] = set()
    still_open: set[str] | None = None
    for position in accepts:
        commit = commit_id(view, position)
        if still_open is None or commit in still_open:
            values = trailers_at(view, position, _ACCEPTED)
            accepted.update(values)
            if _ALL in values:
                later = {each.id for each in store.commits(store.head() or commit, [commit])}
                still_open = later if still_open is None else still_open & later
    by_people = set(commits_where(everything, Where("verb IN ('undo', 'approve') AND role = 'person'")))
    accepted.update(commit for commit, undo in undone(everything).items() if undo in by_people)
    where = Where("role = 'agent'") & where
    if still_open is not None:
        where = among("id", still_open) & where
    commits = {at: id for at in commits_where(view, where) if (id := commit_id(view, at)) not in accepted}
    return [
        step for step in steps_at(view, *commits) if f"{commits[step.position]} {step.path}" not in accepted
    ]


def acceptance(view: View, chosen: Sequence[Step], waiting: Sequence[Step]) -> tuple[tuple[str, str], ...]:
    """The trailers that accept `chosen`, out of all that are `waiting`."""
    left = {step.position for step in set(waiting) - set(chosen)}
    if not left:
        return ((_ACCEPTED, _ALL),)
    values = (commit_id(view, step.position) + f" {step.path}" * (step.position in left) for step in chosen)
    return tuple((_ACCEPTED, value) for value in dict.fromkeys(values))
