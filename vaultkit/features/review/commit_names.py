"""How a trailer names another commit, so that the name outlasts a rebase.

Beside each commit id stands `Known-As: <id> <mark>`, and the mark finds the commit once its id has changed.
Where several commits had one mark, a number follows that says which, counting from 0.
"""

from collections.abc import Iterable
from functools import cache, cached_property, partial

from vaultkit.core.view import View
from vaultkit.index.read.commits import commit_id, lineages_changed, marks_of, position_of, with_mark
from vaultkit.index.read.history import Step

KNOWN_AS = "Known-As"


def known_as(view: View, positions: Iterable[int]) -> tuple[tuple[str, str], ...]:
    """The trailers that go with the ids of these commits."""
    return tuple(
        (KNOWN_AS, f"{each.commit} {each.mark}" + (f" {each.number}" if each.shared_by > 1 else ""))
        for each in marks_of(view, positions)
    )


def naming_changes(view: View, chosen: Iterable[Step], others: Iterable[Step]) -> list[str]:
    """Trailer values: a commit's id, and the file's path too where one of `others` is of the same commit."""
    partly, id_at = {step.position for step in others}, cache(partial(commit_id, view))
    values = (id_at(it.position) + (f" {it.path}" if it.position in partly else "") for it in chosen)
    return list(dict.fromkeys(values))


class Naming:
    """The commit at `position`, and the commits that its trailers name."""

    def __init__(self, view: View, position: int) -> None:
        self.view, self.position = view, position
        self.commit = view.index.store.read_commit(commit_id(view, position))

    def values(self, key: str) -> list[str]:
        return [value for name, value in (self.commit.trailers if self.commit else ()) if name == key]

    def files(self, key: str) -> set[tuple[int, str]]:
        """(position, path) for each value that names one file of a commit."""
        pairs = [value.partition(" ")[::2] for value in self.values(key)]
        positions = cache(self.positions)
        return {(at, path) for id, path in pairs if path for at in positions(id)}

    def ids(self, key: str) -> list[str]:
        """The values that name a whole commit."""
        return [value for value in self.values(key) if " " not in value]

    def has_mark(self, id: str) -> bool:
        return id in self._marks

    def positions(self, id: str) -> list[int]:
        """Where the commit that had this id is now: nowhere if it was dropped, twice if it was copied."""
        exact = position_of(self.view, id)
        mark, _, number = (self._marks.get(id) or self._mark_in_git(id)).partition(" ")
        alike = with_mark(self.view, mark)
        if len(alike) > 1:
            alike = self._told_apart(alike, exact, number)
        return alike or ([exact] if exact else [])

    def _told_apart(self, alike: list[int], exact: int | None, number: str) -> list[int]:
        # An undo changes the notes that its commit changed.
        if own := lineages_changed(self.view, self.position):
            related = [at for at in alike if at < self.position and own & lineages_changed(self.view, at)]
            if not exact and len(related) == 1:
                return related
        if number.isdecimal():
            return [exact] if exact else alike[int(number) :][:1]
        # It was alone with its mark, so the others are its copies, or strangers that came later.
        first = exact or alike[0]
        return [first, *(at for at in alike if at != first and self._is_copy(at, first))]

    def _is_copy(self, one: int, other: int) -> bool:
        """Copies come from a cherry-pick or a rebase whose original was merged in as well."""
        store = self.view.index.store
        earlier, later = (store.read_commit(commit_id(self.view, at)) for at in sorted((one, other)))
        if not (earlier and later) or (earlier.subject, earlier.trailers) != (later.subject, later.trailers):
            return False
        return not store.is_ancestor(earlier.id, later.id)

    @cached_property
    def _marks(self) -> dict[str, str]:
        return {value[:40]: value[41:] for value in self.values(KNOWN_AS)}

    def _mark_in_git(self, id: str) -> str:
        """The first release wrote ids alone. After a rebase git still has the old commit for some weeks."""
        commit = self.view.index.store.read_commit(id) if len(id) == 40 else None
        return commit.mark if commit else ""
