"""Looking into and comparing git trees, at a cost that follows the change and not the vault.

libgit2's own diff opens every unchanged folder, so trees are compared here one folder at a time.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha1
from typing import TYPE_CHECKING, NamedTuple, cast

from vaultkit.errors import VaultError
from vaultkit.store.command import partial_clone

if TYPE_CHECKING:
    import pygit2

FILE, EXECUTABLE, FOLDER, SUBMODULE = 0o100644, 0o100755, 0o40000, 0o160000
_MOST_ENTRIES_KEPT = 100_000


class Entry(NamedTuple):
    mode: int
    id: str

    @property
    def is_file(self) -> bool:
        return self.mode >> 12 == FILE >> 12


def blob_id(data: bytes) -> str:
    """As `pygit2.hash`, which a read could use only by importing pygit2."""
    return sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()


def read_object(repo: pygit2.Repository, wanted: str) -> bytes:
    # By way of a pygit2.Object, a blob would be unpacked and hashed twice.
    with _naming_damage(repo, wanted):
        return repo.odb.read(wanted)[1]


class Trees:
    """Keeps the trees that it has read, so make one for each operation. Paths are bytes, as git has them."""

    def __init__(self, repo: pygit2.Repository) -> None:
        self.repo = repo
        self._opened: dict[str, pygit2.Tree] = {}
        self._listings: dict[str, set[tuple[bytes, int, bytes]]] = {}
        self._entries_kept = 0

    def of_commit(self, commit: str | None, folder: str = "") -> str | None:
        """The id of a commit's tree, or of a folder in it."""
        tree = str(cast("pygit2.Commit", _load(self.repo, commit)).tree_id) if commit else None
        return self.folder(tree, folder.rstrip("/").encode()) if folder else tree

    def find(self, tree: str | None, path: bytes) -> Entry | None:
        """The file, symlink or submodule at `path`."""
        entry = self._entry(tree, path)
        return entry if entry and entry.mode != FOLDER else None

    def folder(self, tree: str | None, path: bytes) -> str | None:
        entry = self._entry(tree, path)
        return entry.id if entry and entry.mode == FOLDER else None

    def differences(
        self, old: str | None, new: str | None, inside: bytes = b""
    ) -> Iterator[tuple[bytes, Entry | None, Entry | None]]:
        """Each path that is no folder and differs, with its old and its new entry."""
        if old == new:
            return
        old_listing, new_listing = self._listing(old), self._listing(new)
        removed, added = _by_name(old_listing - new_listing), _by_name(new_listing - old_listing)
        for name in sorted(removed.keys() | added.keys()):
            before, after = removed.get(name), added.get(name)
            if name.endswith(b"/"):
                yield from self.differences(
                    before.id if before else None, after.id if after else None, inside + name
                )
            else:
                yield inside + name, before, after

    def open(self, tree: str) -> pygit2.Tree:
        if tree not in self._opened:
            if self._entries_kept > _MOST_ENTRIES_KEPT:
                self._opened, self._listings, self._entries_kept = {}, {}, 0
            self._opened[tree] = cast("pygit2.Tree", _load(self.repo, tree))
            self._entries_kept += len(self._opened[tree])
        return self._opened[tree]

    def _entry(self, tree: str | None, path: bytes) -> Entry | None:
        # A folder at a time: given a whole path, libgit2 takes a tree that a partial clone lacks for no file.
        above, _, name = path.rpartition(b"/")
        if above:
            tree = self.folder(tree, above)
        if tree is None or not name or b"\0" in name:
            return None
        try:
            found = self.open(tree)[os.fsdecode(name)]
        except KeyError:
            return None
        return Entry(int(found.filemode), str(found.id))

    def _listing(self, tree: str | None) -> set[tuple[bytes, int, bytes]]:
        if tree is None:
            return set()
        if tree not in self._listings:
            entries = self.open(tree)
            self._listings[tree] = {(each.raw_name or b"", each.filemode, each.id.raw) for each in entries}
        return self._listings[tree]


def _by_name(listing: set[tuple[bytes, int, bytes]]) -> dict[bytes, Entry]:
    """A folder's name ends in a slash, which keeps it apart from a file's and sorts it as git does."""
    return {name + b"/" if mode == FOLDER else name: Entry(int(mode), id.hex()) for name, mode, id in listing}


def _load(repo: pygit2.Repository, wanted: str) -> pygit2.Object:
    with _naming_damage(repo, wanted):
        return repo[wanted]


@contextmanager
def _naming_damage(repo: pygit2.Repository, wanted: str) -> Iterator[None]:
    from pygit2 import GitError

    try:
        yield
    except (GitError, KeyError, ValueError, OSError) as error:
        if any(each.name.endswith(".promisor") for each in repo.config):
            raise partial_clone() from error
        message = f"git's object {wanted} is missing or damaged. `git fsck` says more."
        raise VaultError("git_state", message) from error
