"""Which changes of agents a person has yet to accept. Acceptance is a trailer, so every clone knows it.

`Accepted: <commit>` covers a commit, and `Accepted: <commit> <path>` one file of it. So what a merge or a
rebase brings in later is never covered. The first release also wrote `Accepted: all`, for every ancestor.
"""

from collections.abc import Sequence

from vaultkit.core.view import View
from vaultkit.features.review.choosing import others_of
from vaultkit.features.review.commit_names import Naming, known_as, naming_changes
from vaultkit.features.review.reversals import Undos
from vaultkit.index.read.commits import find_commits, position_of
from vaultkit.index.read.history import Step, steps_at
from vaultkit.store import Commit

_ACCEPTED = "Accepted"
_ALL = "all"


def unaccepted(view: View, *, actor: str | None = None, after: int | None = None) -> list[Step]:
    """Oldest first. What a person has undone needs no review."""
    everything = view.but(hide=False)
    whole, files = _acceptances(view)
    by_people, undos = (
        set(find_commits(everything, verbs=["undo", "approve"], role="person")),
        Undos(everything),
    )
    waiting = set(find_commits(view, role="agent", actor=actor, after=after)) - whole
    return [
        step
        for step in steps_at(view, *waiting)
        if (step.position, step.path) not in files and undos.of(step) not in by_people
    ]


def accepted_among(view: View, steps: Sequence[Step]) -> set[Step]:
    whole, files = _acceptances(view)
    by_agents = whole.intersection(find_commits(view, role="agent"))
    return {step for step in steps if step.position in by_agents or (step.position, step.path) in files}


def acceptance(view: View, chosen: Sequence[Step]) -> tuple[tuple[str, str], ...]:
    """The trailers that accept these changes, and no other of their commits."""
    others = others_of(view, chosen)
    values = naming_changes(view, chosen, set(others) - accepted_among(view, others) if others else ())
    return (*((_ACCEPTED, value) for value in values), *known_as(view, (step.position for step in chosen)))


def _acceptances(view: View) -> tuple[set[int], set[tuple[int, str]]]:
    """The commits that are accepted whole, and (position, path) for single files."""
    whole: set[int] = set()
    files: set[tuple[int, str]] = set()
    beneath_all: set[int] = set()
    for position in find_commits(view.but(hide=False), verbs=["accept"], role="person"):
        naming = Naming(view, position)
        files |= naming.files(_ACCEPTED)
        for id in naming.ids(_ACCEPTED):
            if id != _ALL:
                whole.update(naming.positions(id))
            elif naming.commit and position not in beneath_all:
                beneath_all |= _covered_by_all(view, position, naming.commit)
    return whole | beneath_all, files


def _covered_by_all(view: View, position: int, accept: Commit) -> set[int]:
    """Its ancestors, less those that a rebase has put beneath it since."""
    store = view.index.store
    left_out = [each.id for each in store.commits(store.head() or accept.id, [accept.id])]
    original = _before_rebases(view, accept)
    if original.id != accept.id:
        seen = {each.mark for each in store.commits(original.id, [accept.id])}
        left_out += [each.id for each in store.commits(accept.id, [original.id]) if each.mark not in seen]
    # The first release never dated a commit before its parents, so a later one was not there.
    latest = None if accept.written == accept.time else accept.time
    earlier = find_commits(view.but(hide=False), until=position - 1, stated_until=latest)
    return set(earlier) - {position_of(view, id) for id in left_out}


def _before_rebases(view: View, commit: Commit) -> Commit:
    """The commit as it was first made, if that was here and the reflog still has it."""
    store = view.index.store
    originals: dict[str, Commit] = view.index.caches.setdefault("before rebases", {})
    if commit.id not in originals:
        log = store.repo.references["HEAD"].log()
        ids = [str(entry.oid_new) for entry in log if commit.subject in (entry.message or "")]
        oldest_first = filter(None, map(store.read_commit, reversed(ids)))
        originals[commit.id] = next(
            (each for each in oldest_first if each.trailers == commit.trailers), commit
        )
    return originals[commit.id]
