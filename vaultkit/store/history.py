"""Reading the past: commits, trees, and what each commit recorded."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

import msgspec

from vaultkit.errors import VaultError
from vaultkit.store.command import run_git
from vaultkit.store.message import Commit, parse_commit, stated_renames
from vaultkit.store.repository import Repository
from vaultkit.store.trees import Entry, Trees, read_object

if TYPE_CHECKING:
    import pygit2

    from vaultkit.store.stored import StoredFiles


class Recorded(msgspec.Struct, frozen=True):
    """A path as a commit left it. `blob` is None for a removal; `previous` is the path before a rename."""

    path: str
    blob: str | None
    previous: str | None = None


class History(Repository):
    def blob(self, id: str) -> bytes:
        """The bytes as git stores them, after line-ending rules and clean filters. See `stored_files`."""
        return read_object(self.repo, id)

    def stored_files(self) -> StoredFiles:
        """The way to read what a committed file said."""
        from vaultkit.store.stored import StoredFiles

        return StoredFiles(self)

    def tree(self, commit: str) -> dict[str, str]:
        """Blob ids by path, for the vault's regular files."""
        trees = Trees(self.repo)
        files = _changed_files(trees, None, trees.of_commit(commit, self.prefix))
        return {path: blob for path, _, blob in files if blob}

    def file_at(self, commit: str, path: str) -> bytes | None:
        """The file in that commit. What a clean filter such as git-crypt did to it is undone."""
        from vaultkit.store.stored import Stored

        trees = Trees(self.repo)
        entry = trees.find(trees.of_commit(commit, self.prefix), path.encode(errors="surrogatepass"))
        return self.stored_files().read(Stored(path, entry.id, commit)) if entry and entry.is_file else None

    def read_commit(self, id_or_prefix: str) -> Commit | None:
        import pygit2

        if not re.fullmatch("[0-9a-fA-F]{4,40}", id_or_prefix):
            return None
        try:
            found = self.repo.get(id_or_prefix.lower())
        except pygit2.AmbiguousError as error:
            message = f"Several git objects start with {id_or_prefix}. Give more of the commit id."
            raise VaultError("ambiguous", message) from error
        return _as_commit(found) if isinstance(found, pygit2.Commit) else None

    def is_ancestor(self, ancestor: str, descendant: str) -> bool:
        """As in git, a commit is its own ancestor. One that no longer exists is nobody's."""
        repo = self.repo
        if ancestor not in repo or descendant not in repo:
            return False
        return ancestor == descendant or repo.descendant_of(descendant, ancestor)

    def commits(self, tip: str, hide: Sequence[str] = (), limit: int | None = None) -> list[Commit]:
        """The ancestors of `tip` that are not ancestors of `hide`. `limit` keeps those nearest the tip."""
        import pygit2

        # Usually one commit was added, and a walk costs many times the reading of it.
        if len(hide) == 1 and (latest := self.read_commit(tip)) and latest.parents == tuple(hide):
            return [latest]
        repo = self.repo
        hide = [commit for commit in hide if commit in repo]
        try:
            walker = repo.walk(tip, pygit2.enums.SortMode.TOPOLOGICAL if hide else pygit2.enums.SortMode.NONE)
            for commit in hide:
                walker.hide(commit)
            walked = [_as_commit(found) for found in islice(walker, None if hide else limit)]
        except (pygit2.GitError, KeyError) as error:
            message = f"The history of {tip} cannot be read: {error}. `git fsck` says more."
            raise VaultError("git_state", message) from error
        if not hide:
            return walked
        # The walk trusts commit dates, so a wrong clock lets hidden commits through at its old end.
        kept: dict[str, Commit] = {}
        for one in reversed(walked):
            if any(parent in kept for parent in one.parents) or not any(
                self.is_ancestor(one.id, hidden) for hidden in hide if hidden not in one.parents
            ):
                kept[one.id] = one
        return list(reversed(kept.values()))[:limit]

    def recorded(self, commit: Commit) -> list[Recorded]:
        """Each file of the vault whose content differs from that in any parent."""
        return self._recorded(commit, Trees(self.repo))

    def recorded_by_each(self, commits: Sequence[Commit]) -> list[list[Recorded]]:
        """Quicker for a run of commits, where one's new tree is the next one's old."""
        trees = Trees(self.repo)
        return [self._recorded(commit, trees) for commit in commits]

    def _recorded(self, commit: Commit, trees: Trees) -> list[Recorded]:
        tree = trees.of_commit(commit.id, self.prefix)
        parents = [trees.of_commit(parent, self.prefix) for parent in commit.parents] or [None]
        blobs: dict[str, str | None] = {}
        earlier: dict[str, list[str | None]] = defaultdict(list)
        for parent in parents:
            for path, before, after in _changed_files(trees, parent, tree):
                blobs[path] = after
                earlier[path].append(before)

        previous = {
            new: old
            for old, new in stated_renames(commit)
            if old != new and blobs.get(new) and any(earlier.get(old, ()))
        }
        moved = set(previous.values())
        # A merge renames only what none of its parents had: the rest was renamed, or not, on a branch.
        added = {
            path: blob
            for path, blob in blobs.items()
            if blob and earlier[path] == [None] * len(parents) and path not in previous
        }
        removed = {path: earlier[path][0] for path, blob in blobs.items() if not blob and path not in moved}
        for old, new in self._inferred_renames(removed, added, parents, tree):
            if old in removed and new in added:
                del removed[old], added[new]
                previous[new] = old
        return [Recorded(path, blobs[path], previous.get(path)) for path in sorted(blobs)]

    def _inferred_renames(
        self,
        removed: dict[str, str | None],
        added: dict[str, str],
        parents: list[str | None],
        tree: str | None,
    ) -> Iterator[tuple[str, str]]:
        """Candidates, best first. The caller takes each accepted pair out of `removed` and `added`."""
        if removed and added:
            yield from _namesakes(removed, added)
        for parent in parents:
            if removed and added and parent and tree:
                options = ("-r", "-z", "-M80%", "--diff-filter=R", "--name-status")
                listing = run_git(self.work_tree, "diff-tree", *options, parent, tree).stdout
                fields = listing.decode(errors="surrogateescape").split("\0")
                yield from zip(fields[1::3], fields[2::3], strict=True)


def _as_commit(found: pygit2.Commit) -> Commit:
    def decode(data: bytes) -> str:
        try:
            return data.decode(found.message_encoding or "utf-8", "replace")
        except (LookupError, ValueError):  # an encoding that Python lacks
            return data.decode(errors="replace")

    author, parents = found.author, tuple(map(str, found.parent_ids))
    times, address = (float(author.time), float(found.commit_time)), decode(author.raw_email)
    return parse_commit(
        str(found.id), parents, decode(found.raw_message), decode(author.raw_name), *times, address
    )


def _namesakes(removed: dict[str, str | None], added: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Pairs with one file name: first those with equal content, and among them the longest common ending."""
    deepest = max(path.count("/") for path in added) + 1
    for by_content in (True, False):
        for length in range(deepest, 0, -1):
            waiting: dict[tuple[str | None, ...], list[str]] = defaultdict(list)
            for old in sorted(removed, reverse=True):
                waiting[removed[old] if by_content else None, *old.split("/")[-length:]].append(old)
            for new in sorted(added):
                if olds := waiting.get((added[new] if by_content else None, *new.split("/")[-length:])):
                    yield olds.pop(), new


def _changed_files(
    trees: Trees, old: str | None, new: str | None
) -> Iterator[tuple[str, str | None, str | None]]:
    for path, before, after in trees.differences(old, new):
        if _blob(before) != _blob(after):
            with suppress(UnicodeDecodeError):
                yield path.decode(), _blob(before), _blob(after)


def _blob(entry: Entry | None) -> str | None:
    return entry.id if entry and entry.is_file else None
