"""Which changes of agents a person has yet to accept. Acceptance is a trailer, so every clone knows it.

`Accepted: <commit>` covers a commit, and `Accepted: <commit> <path>` one file of it. So what a merge or a
rebase brings in later is never covered. The first release also wrote `Accepted: all`, for every ancestor.
"""

from collections.abc import Sequence

from vaultkit.core.view import View
from vaultkit.features.review.commit_names import Naming, known_as
from vaultkit.features.review.reversals import undone
from vaultkit.index.read.commits import commit_id, find_commits, position_of
from vaultkit.index.read.history import Step, steps_at
from vaultkit.store import Commit

_ACCEPTED = "Accepted"
_ALL = "all"


def unaccepted(view: View, *, actor: str | None = None, after: int | None = None) -> list[Step]:
    """Oldest first. What a person has undone needs no review."""
    everything = view.but(hide=False)
    whole: set[int] = set()
    files: set[tuple[int, str]] = set()
    beneath_all: set[int] = set()
    for position in find_commits(everything, verbs=["accept"], role="person"):
        naming = Naming(view, position)
        for value in naming.values(_ACCEPTED):
            id, _, path = value.partition(" ")
            if path:
                files.update((at, path) for at in naming.positions(id))
            elif id != _ALL:
                whole.update(naming.positions(id))
            elif naming.commit and position not in beneath_all:
                beneath_all |= _covered_by_all(view, position, naming.commit)
    by_people = set(find_commits(everything, verbs=["undo", "approve"], role="person"))
    whole.update(position for position, undo in undone(everything).items() if undo in by_people)
    waiting = set(find_commits(view, role="agent", actor=actor, after=after)) - whole - beneath_all
    return [step for step in steps_at(view, *waiting) if (step.position, step.path) not in files]


def acceptance(view: View, chosen: Sequence[Step], waiting: Sequence[Step]) -> tuple[tuple[str, str], ...]:
    """The trailers that accept `chosen`, out of all that are `waiting`."""
    left = {step.position for step in set(waiting) - set(chosen)}
    ids = {step.position: commit_id(view, step.position) for step in chosen}
    values = (
        f"{ids[step.position]} {step.path}" if step.position in left else ids[step.position]
        for step in chosen
    )
    return (*((_ACCEPTED, value) for value in dict.fromkeys(values)), *known_as(view, ids))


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
