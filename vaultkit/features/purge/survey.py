"""Finds every place that holds the target. It changes nothing."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

import pygit2

from vaultkit.config import MAX_FILE_BYTES
from vaultkit.errors import VaultError
from vaultkit.features.purge.copies import names_of_stray, stands_for
from vaultkit.features.purge.targets import Target
from vaultkit.notes.names import fold
from vaultkit.notes.resolution import name_key
from vaultkit.store import Commit, File, Recorded, Store, run_git

STASH = "refs/stash"
LARGEST_FILE = 10 * MAX_FILE_BYTES
Version = tuple[str, str]  # path and blob


class Survey:
    def __init__(self, store: Store, target: Target) -> None:
        self.store, self.target = store, target
        self.head = store.head()
        self.refs = {name: id for name, id in store.refs("refs/").items() if store.resolve(name)[0] == name}
        self.stashes = _stashes(store)
        self.versions: dict[Version, File | None] = {}  # what is left of each that holds the target
        self.messages: dict[str, bytes] = {}  # the same, by the id of a commit or a tag
        self.rewritten: dict[str, Commit] = {}  # those that hold it and their descendants, oldest first
        self.too_large: list[str] = []
        self._seen: set[Version] = set()
        self._survey_history()
        self.staged = list(self._survey_index())
        self.files = list(self._survey_files())

    @property
    def is_empty(self) -> bool:
        return not (self.versions or self.messages or self.files)

    @property
    def earliest(self) -> list[str]:
        rewritten = self.rewritten
        return [id for id, commit in rewritten.items() if rewritten.keys().isdisjoint(commit.parents)]

    def holders(self) -> Iterator[File]:
        yield from (File(path, self.store.blob(blob)) for path, blob in self.versions)
        yield from (self.left_of_file(path)[0] for path in self.files)

    def require_free_names(self) -> None:
        """Taking a text out of one name must not put that file in another's place."""
        taken: dict[str, bytes] = {}
        for path in self.files:
            if (left := self.left_of_file(path)[1]) and left.path != path:
                there = self.store.root / left.path
                occupant = taken.setdefault(left.path, there.read_bytes() if there.exists() else left.data)
                if occupant != left.data:
                    message = f"Two files would both be named {left.path}. Rename one of them first."
                    raise VaultError("exists", message)

    def commit_of(self, id: str) -> str | None:
        """Follows tags."""
        found = self.store.repo[id]
        while isinstance(found, pygit2.Tag):
            found = self.store.repo[found.target]
        return str(found.id) if isinstance(found, pygit2.Commit) else None

    def left_of_file(self, path: str) -> tuple[File, File | None]:
        file = File(path, (self.store.root / path).read_bytes())
        return file, self.target.kept(file, self._earlier(self.head, path))

    def _survey_history(self) -> None:
        repo = self.store.repo
        walker = repo.walk(None, pygit2.enums.SortMode.TOPOLOGICAL | pygit2.enums.SortMode.REVERSE)
        for id in {*self.refs.values(), *(id for id, _ in self.stashes)}:
            if tip := self.commit_of(id):
                walker.push(tip)
        for found in walker:
            if commit := self.store.read_commit(str(found.id)):
                recorded = self.store.recorded(commit)
                touched = [self._is_touched(commit, each) for each in recorded]
                message = self.target.message(commit, found.raw_message, touched)
                if message != found.raw_message:
                    self.messages[commit.id] = message
                descends = any(parent in self.rewritten for parent in commit.parents)
                if descends or any(touched) or commit.id in self.messages:
                    self.rewritten[commit.id] = commit
        for id in self.refs.values():
            if isinstance(tag := repo[id], pygit2.Tag) and self.target.is_in(tag.raw_message):
                self.messages[id] = os.fsencode(self.target.printable(os.fsdecode(tag.raw_message)))

    def _is_touched(self, commit: Commit, recorded: Recorded) -> bool:
        parent = commit.parents[0] if commit.parents else None
        if recorded.blob:
            earlier = self._earlier(parent, recorded.previous or recorded.path)
            return self._holds((recorded.path, recorded.blob), earlier)
        tree = self.store.repo[parent].peel(pygit2.Tree) if parent else None
        present = tree is not None and recorded.path in tree
        return bool(tree and present and (recorded.path, str(tree[recorded.path].id)) in self.versions)

    def _holds(self, version: Version, earlier: Callable[[], File | None]) -> bool:
        if version not in self._seen:
            self._seen.add(version)
            file = File(version[0], self.store.blob(version[1]))
            if (left := self.target.kept(file, earlier)) != file:
                self.versions[version] = left
        return version in self.versions

    def _earlier(self, commit: str | None, path: str) -> Callable[[], File | None]:
        def read() -> File | None:
            data = self.store.file_at(commit, path) if commit else None
            return None if data is None else File(path, data)

        return read

    def _survey_index(self) -> Iterator[tuple[str, str, Version]]:
        """Mode, stage and version of the entries in git's index that hold the target."""
        listing = os.fsdecode(run_git(self.store.root, "ls-files", "--stage", "-z").stdout)
        for entry in filter(None, listing.split("\0")):
            facts, _, path = entry.partition("\t")
            mode, blob, stage = facts.split()
            if mode.startswith("100") and self._holds((path, blob), self._earlier(self.head, path)):
                yield mode, stage, (path, blob)

    def _survey_files(self) -> Iterator[str]:
        for path in every_file(self.store.root):
            if (self.store.root / path).stat().st_size > LARGEST_FILE:
                self.too_large.append(path)
            elif len(set(self.left_of_file(path))) > 1:
                yield path


def every_file(root: Path) -> Iterator[str]:
    """Ignored files and dot-folders count too: Obsidian keeps its trash and recent searches there."""
    for folder, folders, names in os.walk(root):
        inner = (name for name in folders if name not in (".git", ".vaultkit"))
        folders[:] = sorted(name for name in inner if not Path(folder, name, ".git").exists())
        for file in (Path(folder, name) for name in sorted(names)):
            if file.is_file() and not file.is_symlink():
                yield file.relative_to(root).as_posix()


def find_stray(root: Path, name: str) -> File | None:
    """The note with this path or name that lies in a trash or a backup, where no verb sees it."""
    strays = [path for path in every_file(root) if names_of_stray(path)]
    wanted = fold(name.strip().replace("\\", "/")).removeprefix("./").removeprefix("/")
    found = [path for path in strays if fold(path) in (wanted, f"{wanted}.md")]
    if not found and "/" not in wanted:
        found = [path for path in strays if name_key(stands_for(path) or path) == name_key(wanted)]
    if len(found) > 1:
        raise VaultError(
            "ambiguous", f'"{name}" names several files: {", ".join(found)}. Use one of these paths.'
        )
    return File(found[0], (root / found[0]).read_bytes()) if found else None


def objects_holding(store: Store, target: Target) -> Iterator[str]:
    """Whether anything leads to them or not."""
    objects = store.repo.odb
    return (str(id) for id in objects if target.is_in(objects.read(id)[1]))


def _stashes(store: Store) -> list[tuple[str, bytes]]:
    """Oldest first: the commit, and who stashed it when. All but the last exist in the reflog alone."""
    log = store.common_dir / "logs" / STASH
    lines = log.read_bytes().splitlines() if log.exists() else []
    return [(line[41:81].decode(), line[82:].partition(b"\t")[0]) for line in lines]
