"""Looking into, comparing and editing git trees, at a cost that follows the change and not the vault.

libgit2's diff opens every unchanged folder, and its TreeBuilder writes each tree as a loose file at once,
so these work on the trees' bytes: a sorted run of `<mode> <name>NUL<20-byte id>`.
"""

from __future__ import annotations

import re
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from vaultkit.errors import VaultError
from vaultkit.store.command import partial_clone

if TYPE_CHECKING:
    import pygit2

FILE, EXECUTABLE, FOLDER, SUBMODULE = 0o100644, 0o100755, 0o40000, 0o160000
_MOST_ROWS_KEPT = 300_000


class Entry(NamedTuple):
    mode: int
    id: str

    @property
    def is_file(self) -> bool:
        return self.mode >> 12 == FILE >> 12


def object_id(kind: bytes, data: bytes) -> str:
    from hashlib import sha1

    digest = sha1(b"%s %d\0" % (kind, len(data)), usedforsecurity=False)
    digest.update(data)
    return digest.hexdigest()


def blob_id(data: bytes) -> str:
    return object_id(b"blob", data)


def read_object(repo: pygit2.Repository, wanted: str) -> bytes:
    from pygit2 import GitError

    try:
        return repo.odb.read(wanted)[1]
    except (GitError, KeyError, ValueError, OSError) as error:
        if any(each.name.endswith(".promisor") for each in repo.config):
            raise partial_clone() from error
        message = f"git's object {wanted} is missing or damaged. `git fsck` says more."
        raise VaultError("git_state", message) from error


class Trees:
    """Keeps the trees that it has read, so make one for each operation. Paths are bytes, as git has them."""

    def __init__(self, repo: pygit2.Repository) -> None:
        self._repo = repo
        self._rows_by_tree: dict[str, list[bytes]] = {}
        self._rows_kept = 0

    def of_commit(self, commit: str | None, folder: str = "") -> str | None:
        """The id of a commit's tree, or of a folder in it."""
        tree = read_object(self._repo, commit)[5:45].decode() if commit else None
        if not folder:
            return tree
        entry = self._child(tree, folder.rstrip("/").encode(), FOLDER)
        return entry.id if entry else None

    def find(self, tree: str | None, path: bytes) -> Entry | None:
        """The file, symlink or submodule at `path`."""
        return self._child(tree, path, FILE)

    def differences(
        self, old: str | None, new: str | None, inside: bytes = b""
    ) -> Iterator[tuple[bytes, Entry | None, Entry | None]]:
        """Each path that is no folder and differs, with its old and its new entry."""
        if old == new:
            return
        old_rows, new_rows = set(self._rows(old)), set(self._rows(new))
        removed = {_sort_key(row): _entry(row) for row in old_rows - new_rows}
        added = {_sort_key(row): _entry(row) for row in new_rows - old_rows}
        for name in sorted(removed.keys() | added.keys()):
            before, after = removed.get(name), added.get(name)
            if name.endswith(b"/"):
                yield from self.differences(
                    before.id if before else None, after.id if after else None, inside + name
                )
            elif before != after:
                yield inside + name, before, after

    def edit(
        self, tree: str | None, updates: Mapping[bytes, Entry | None], add: Callable[[bytes, bytes], str]
    ) -> str | None:
        """The tree with these paths set or removed, or None if that empties it. `add` stores each tree."""
        rows = list(self._rows(tree))
        wanted: dict[bytes, Entry | None] = {}
        below: dict[bytes, dict[bytes, Entry | None]] = defaultdict(dict)
        for path, entry in updates.items():
            name, slash, rest = path.partition(b"/")
            if slash:
                below[name][rest] = entry
            else:
                wanted[name] = entry
        for name, inner in below.items():
            folder = self._child(tree, name, FOLDER)
            edited = self.edit(folder.id if folder else None, inner, add)
            wanted[name + b"/"] = Entry(FOLDER, edited) if edited else None
        for key, entry in wanted.items():
            name = key.rstrip(b"/")
            # A file and a folder cannot share a name, so a new entry displaces either.
            for displaced in (name, name + b"/") if entry else (key,):
                if (position := _position(rows, displaced)) is not None:
                    del rows[position]
            if entry:
                insort(rows, b"%o %s\0%s" % (entry.mode, name, bytes.fromhex(entry.id)), key=_sort_key)
        return add(b"tree", b"".join(rows)) if rows else None

    def _child(self, tree: str | None, path: bytes, kind: int) -> Entry | None:
        name, slash, rest = path.partition(b"/")
        rows = self._rows(tree)
        position = _position(rows, name + b"/" if slash or kind == FOLDER else name)
        if position is None:
            return None
        entry = _entry(rows[position])
        return self._child(entry.id, rest, kind) if slash else entry

    def _rows(self, tree: str | None) -> list[bytes]:
        if tree is None:
            return []
        if tree not in self._rows_by_tree:
            if self._rows_kept > _MOST_ROWS_KEPT:
                self._rows_by_tree, self._rows_kept = {}, 0
            self._rows_by_tree[tree] = re.findall(rb"(?s)[^\0]+\0.{20}", read_object(self._repo, tree))
            self._rows_kept += len(self._rows_by_tree[tree])
        return self._rows_by_tree[tree]


def _position(rows: list[bytes], key: bytes) -> int | None:
    position = bisect_left(rows, key, key=_sort_key)
    return position if position < len(rows) and _sort_key(rows[position]) == key else None


def _sort_key(row: bytes) -> bytes:
    """git sorts a folder as if its name ended in a slash."""
    mode, _, name = row[:-21].partition(b" ")
    return name + b"/" if mode.endswith(b"40000") else name


def _entry(row: bytes) -> Entry:
    return Entry(int(row[: row.index(b" ")], 8), row[-20:].hex())
