"""Planning a write: what is refused, which commit results, and what the journal must do."""

import os
import stat
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

from vaultkit.errors import VaultError
from vaultkit.store.commits import edit_tree, identity, make_commit
from vaultkit.store.files import Change, WorkingFiles, read_file, status_of
from vaultkit.store.filters import Filters
from vaultkit.store.git_index import GitIndex
from vaultkit.store.history import History
from vaultkit.store.ignore import IgnoreRules
from vaultkit.store.journal import Intent, Journal
from vaultkit.store.message import Message
from vaultkit.store.objects import NewBlobs, repack_if_due
from vaultkit.store.replacement import Step, fingerprint, stale
from vaultkit.store.trees import EXECUTABLE, FILE, SUBMODULE, Entry, Trees


class Overtaken(Exception):
    """Plain git moved the branch, staged one of the paths or set to work, after the plan was made."""


class Plan:
    """One attempt at a write, from one look at HEAD and git's index."""

    def __init__(
        self,
        history: History,
        files: WorkingFiles,
        git_index: GitIndex,
        ignore: IgnoreRules,
        journal: Journal,
    ) -> None:
        self._history, self._files, self._git_index, self._ignore = history, files, git_index, ignore
        self._journal = journal
        self._began = time.time()
        self._prefix = history.prefix
        self._base = f"{history.root}/"
        self._branch, self._head = history.branch_to_write()
        self._staged = git_index.read()
        self._trees = Trees(history.repo)
        self._tree = self._trees.of_commit(self._head)
        self._filters = Filters(history)
        self._blobs = NewBlobs(history)
        self._trusts_modes = history.settings.is_on("core.filemode", default=True)
        self._entries: dict[bytes, Entry | None] = {}
        self._statuses: dict[bytes, os.stat_result | None] = {}
        self._steps: list[Step] = []
        self._contents: dict[str, bytes] = {}

    def check(self, paths: Iterable[str], arriving_from: str | None = None) -> None:
        """A path that the commit `arriving_from` tracks is not held to the ignore rules."""
        paths = list(paths)
        self._files.check_paths(paths)
        arriving = self._trees.of_commit(arriving_from)
        untracked = []
        for path in paths:
            key = self._key(path)
            row = self._staged.row(key)
            if row.is_unmerged:
                message = f'"{path}" has an unresolved merge conflict. Resolve it and `git add` it first.'
                raise VaultError("git_state", message)
            if row.is_set_aside:
                message = (
                    f'git is told to skip "{path}" (skip-worktree or assume-unchanged). Undo that first.'
                )
                raise VaultError("git_state", message)
            staged = row.entry
            if staged != self._trees.find(self._tree, key) and not self._file_holds(path, staged):
                message = f'"{path}" is partly staged in git. Commit it, or run `git restore --staged` on it.'
                raise VaultError("git_state", message)
            if not staged and not (arriving and self._trees.find(arriving, key)):
                untracked.append(self._prefix + path)
        if ignored := self._ignore.matching(untracked):
            path = min(ignored)[len(self._prefix) :]
            raise VaultError("forbidden", f'"{path}" is ignored by git, so vaultkit leaves it alone.')

    def commit(
        self, changes: Mapping[str, Change], message: Message, ref: str | None, second_parent: str | None
    ) -> str | None:
        self._check_changes(changes, second_parent)
        merged = self._trees.of_commit(second_parent)
        origins = {new: old for old, new in message.renamed}
        for path, change in changes.items():
            key = self._key(path)
            # A file that a merge brings in keeps its mode.
            theirs = self._trees.find(merged, key) if change.before is None else None
            executable = True if theirs and theirs.mode == EXECUTABLE else None
            source = origins.get(path) if change.before is None else path
            status = status_of(self._base + source) if source else None
            self._record(path, change.after, status)
            if executable and (entry := self._entries[key]):
                self._entries[key] = Entry(EXECUTABLE, entry.id)
            if change.before != change.after:
                self._replace(path, change, executable, stat.S_IMODE(status.st_mode) if status else 0o666)
        return self._conclude(message, ref, second_parent)

    def snapshot(
        self, paths: list[str], message: Message, accept: Callable[[str, bytes], bool] | None
    ) -> str | None:
        self.check(paths)
        for path in paths:
            # Stat data first: if the file changes while it is read, git then sees that it differs.
            status = status_of(self._base + path)
            data = read_file(self._base + path) if self._files.is_spelt_so(path) else None
            if data is None or accept is None or accept(path, data):
                self._record(path, data, status)
                self._statuses[self._key(path)] = status
        return self._conclude(message, None, None)

    def fast_forward(self, commit: str, changes: Mapping[str, Change]) -> None:
        if not self._history.is_ancestor(self._head or commit, commit):
            raise VaultError("stale", f"The commit {commit} does not follow from HEAD. Merge it instead.")
        changes, target = dict(changes), self._trees.of_commit(commit)
        differences = {key: (old, new) for key, old, new in self._trees.differences(self._tree, target)}
        for key, (old, new) in differences.items():
            name = key.decode(errors="replace")
            path = name[len(self._prefix) :]
            plain = self._key(path) == key and all(side.is_file for side in (old, new) if side)
            if plain and old and new and old.id == new.id and path not in changes:
                changes[path] = Change(data := self._files.read(path), data)
            if not plain or path not in changes:
                message = f'The commit also changes "{name}", which vaultkit cannot apply. Use `git merge`.'
                raise VaultError("git_state", message)
        self._check_changes(changes, commit)
        for path, change in changes.items():
            key = self._key(path)
            self._entries[key] = entry = self._trees.find(target, key)
            if change.before != change.after or (key in differences and change.after is not None):
                self._replace(path, change, entry.mode == EXECUTABLE if entry else None)
        self._carry_out(self._branch, self._head, commit)
        self._log(commit, "sync")

    def _check_changes(self, changes: Mapping[str, Change], arriving_from: str | None) -> None:
        changes = {path: change for path, change in changes.items() if not change.in_git_only}
        self.check(changes, arriving_from)
        leaving = {path.casefold() for path, change in changes.items() if change.after is None}
        for path, change in changes.items():
            if self._files.read(path) != change.before:
                raise stale(path)
            # Windows could not remove its copies of such a file afterwards.
            is_windows_file = sys.platform == "win32" and change.before is not None
            if is_windows_file and not os.access(self._base + path, os.W_OK):
                raise VaultError("io", f'"{path}" is read-only. Clear that attribute first.')
            if change.before is not None or change.after is None:
                continue
            if status_of(self._base + path) and path.casefold() not in leaving:
                raise VaultError("exists", f'Something else is already named "{path}". Choose another name.')
            while path := path.rpartition("/")[0]:
                status = status_of(self._base + path)
                if path in changes or (
                    status and not (stat.S_ISDIR(status.st_mode) and self._files.is_spelt_so(path))
                ):
                    message = (
                        f'"{path}" is a file, or a folder in another letter case. Choose another folder.'
                    )
                    raise VaultError("exists", message)

    def _record(self, path: str, data: bytes | None, status: os.stat_result | None) -> None:
        key = self._key(path)
        if data is None:
            self._entries[key] = None
            return
        if self._trusts_modes:
            mode = EXECUTABLE if status and status.st_mode & stat.S_IXUSR else FILE
        else:
            known = self._staged.row(key).entry
            mode = known.mode if known and known.is_file else FILE
        self._entries[key] = Entry(mode, self._filters.store(self._prefix + path, data, self._blobs.add))

    def _replace(self, path: str, change: Change, executable: bool | None, mode: int = 0o666) -> None:
        if change.in_git_only:
            return
        path = self._prefix + path
        self._steps.append(
            Step(path, fingerprint(change.before), fingerprint(change.after), executable, mode)
        )
        if change.after is not None:
            self._contents[path] = change.after

    def _conclude(self, message: Message, ref: str | None, second_parent: str | None) -> str | None:
        self._displace()
        self._blobs.flush()
        tree = edit_tree(self._trees, self._tree, self._entries)
        unchanged = tree == self._tree or (
            tree is None and not any(self._trees.differences(self._tree, None))
        )
        if unchanged and not second_parent and not message.allow_empty:
            if self._entries and ref is None:
                self._carry_out(self._branch, self._head, self._head)
            return None
        parents = list(dict.fromkeys(filter(None, (self._head, second_parent))))
        commit = make_commit(self._history, tree, parents, message)
        if ref is None:
            self._carry_out(self._branch, self._head, commit)
            self._log(commit, message.subject)
        else:
            self._entries, self._steps = {}, []
            self._carry_out(ref, self._history.resolve(ref)[1], commit)
        repack_if_due(self._history)
        return commit

    def _displace(self) -> None:
        """A file that took a tracked folder's place, or the reverse, removes what was there."""
        new = [key for key, entry in self._entries.items() if entry and not self._staged.row(key).entry]
        rows = {key: self._staged.row(key) for key in _folders_above(new)}
        for key in new:
            rows |= self._staged.under(key + b"/")
        for key, row in rows.items():
            if row.entry is None or key in self._entries:
                continue
            if row.entry.mode == SUBMODULE or row.entry != self._trees.find(self._tree, key):
                message = (
                    f'"{os.fsdecode(key)}", a submodule or a staged file, is in the way. Use git for this.'
                )
                raise VaultError("git_state", message)
            self._entries[key] = None

    def _carry_out(self, ref: str, old: str | None, new: str | None) -> None:
        replaced = {step.path.encode() for step in self._steps}
        entries = {}
        for key, entry in self._entries.items():
            before = self._staged.row(key).entry
            if entry != before or key in replaced:
                entries[key] = before, entry
        if old == new and not entries:
            return
        folders = _folders_above(step.path.encode() for step in self._steps if step.after)
        top = self._history.work_tree
        intent = Intent(
            token=os.urandom(6).hex(),
            ref=ref,
            old=old,
            new=new,
            # Removals first: on some disks the new name of a renamed file is the old one.
            steps=sorted(self._steps, key=lambda step: step.after is not None),
            new_folders=[
                name for name in sorted(map(bytes.decode, folders)) if not status_of(f"{top}/{name}")
            ],
            entries=entries,
            prefix=self._prefix,
        )

        def still_holds() -> bool:
            staged = self._git_index.read()
            return (
                self._history.branch_to_write() == (self._branch, self._head)
                and (ref == self._branch or self._history.resolve(ref)[1] == old)
                and (
                    staged is self._staged
                    or all(staged.row(key).entry == self._staged.row(key).entry for key in self._entries)
                )
            )

        if not self._journal.carry_out(intent, self._contents, self._statuses, self._began, still_holds):
            raise Overtaken

    def _log(self, commit: str, subject: str) -> None:
        """The reflog is a convenience, and the write has already happened."""
        if commit == self._head:
            return
        name, email = identity(self._history.settings, "committer")
        who = f"{name} <{email}> {int(time.time())} {time.strftime('%z')}"
        line = f"{self._head or '0' * 40} {commit} {who}\tvaultkit: {' '.join(subject.split())}\n"
        for file in (f"{self._history.git_dir}/logs/HEAD", f"{self._history.common_dir}/logs/{self._branch}"):
            with suppress(OSError):
                if not os.path.exists(file):
                    os.makedirs(os.path.dirname(file), exist_ok=True)
                with open(file, "ab", buffering=0) as stream:
                    stream.write(line.encode())

    def _file_holds(self, path: str, entry: Entry | None) -> bool:
        data = self._files.read(path)
        if data is None or entry is None:
            return data is None and entry is None
        return self._filters.store(self._prefix + path, data) == entry.id

    def _key(self, path: str) -> bytes:
        return (self._prefix + path).encode()


def _folders_above(paths: Iterable[bytes]) -> set[bytes]:
    folders = set()
    for path in paths:
        while (path := path.rpartition(b"/")[0]) and path not in folders:
            folders.add(path)
    return folders
