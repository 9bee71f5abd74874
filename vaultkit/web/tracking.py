"""The note that the page has open, through renames and at times when it did not exist."""

from functools import cached_property

from vaultkit.core.view import View
from vaultkit.index.read.history import versions_with_pending_move
from vaultkit.index.read.node import Node
from vaultkit.index.read.where import with_name

_MOST_PENDING = 20


class TrackedNote:
    """The note that once had `path`, under whatever name it has at the view's time.

    `blob` tells it from other notes that had the path. `committed_as` is its path in the last commit.
    """

    def __init__(self, view: View, path: str, blob: str, committed_as: str) -> None:
        self._view, self._path, self._blob, self._committed_as = view, path, blob, committed_as

    @cached_property
    def node(self) -> Node | None:
        """As it is at the view's time."""
        view, here = self._view, self._view.file(self._path)
        if here and (self._blob in ("", here.blob) or not self._versions):
            return here
        found = (each for each in self._versions if each.first <= view.position <= each.last)
        return next(found, None) or here or self._moved_by_hand()

    @property
    def nearest(self) -> Node | None:
        """Its last version before the view's time, or else its first."""
        earlier = [each for each in self._versions if each.first <= self._view.position]
        return earlier[-1] if earlier else next(iter(self._versions), None)

    def believed_instead(self) -> Node | None:
        """Of the notes that it came to supersede, or that superseded it, the one that holds in the view."""
        for version in self._versions[-1:]:
            for joined in self._view.but(position=version.first).joined_notes(version):
                if (then := self._view.counterpart(joined)) and (
                    holding := holding_instead(self._view, then)
                ):
                    return holding
        return None

    @cached_property
    def _versions(self) -> list[Node]:
        """All of them, under any name, oldest first."""
        found = self._versions_at(self._path) or self._versions_at(self._committed_as)
        found = [each for each in found if each.blob == self._blob] or found
        return versions_with_pending_move(self._view.at_present(), found[-1]) if found else []

    def _versions_at(self, path: str) -> list[Node]:
        return [each for each in self._view.versions(with_name(path)) if each.path == path]

    def _moved_by_hand(self) -> Node | None:
        """Until a move is committed, the index knows of it only if the file is as it was committed."""
        view = self._view
        if not view.is_present:
            return None
        files = filter(None, map(view.file, view.index.uncommitted()))
        new = [each for each in files if view.with_history(each).lineage is None]
        if same := [each for each in new if each.has_text and each.blob == self._blob]:
            return same[0]
        for each in new[:_MOST_PENDING] if self._versions else ():
            if self._versions[-1] in versions_with_pending_move(view, each):
                return each
        return None


def holding_instead(view: View, node: Node) -> Node | None:
    """The note of its line that is true in the view."""
    valid = filter(view.with_validity().is_valid, view.joined_notes(node))
    return max(valid, key=lambda each: each.valid_from or float("-inf"), default=None)
