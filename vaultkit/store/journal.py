"""Carrying out a planned write, and settling one that was cut short. docs/safety.md has the promises.

The commit's objects are stored already. Each step is on disk before the next relies on it: write the journal,
take git's locks, replace the files, update git's index, move the branch, and tidy up, the journal last.
Moving the branch is the commit point. Before it, settling puts the old files back; after it, it only tidies.
"""

import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress

import msgspec

from vaultkit.errors import VaultError
from vaultkit.store import durable
from vaultkit.store.command import run_git
from vaultkit.store.files import WorkingFiles, read_file
from vaultkit.store.git_index import GitIndex
from vaultkit.store.history import History
from vaultkit.store.replacement import Replacement, Step
from vaultkit.store.running_git import RunningGit
from vaultkit.store.trees import Entry, Trees

# The journal file doubles as our index.lock and ORIG_HEAD.lock, so a person finds this in those.
_MARK = b"vaultkit is writing. If it was stopped, its next command removes this file.\n"
_LOCK_SECONDS = 2.0


class Intent(msgspec.Struct, frozen=True):
    """Paths are the repository's, since vaults in one repository share a journal."""

    token: str
    ref: str
    old: str | None
    new: str | None
    steps: list[Step]
    new_folders: list[str]
    prefix: str
    entries: dict[bytes, tuple[Entry | None, Entry | None]] = {}
    """The entries of git's index that change, before and after."""
    rows: dict[bytes, tuple[bytes, bytes]] = {}
    """In place of `entries`, in a journal that the first release left: the bytes of each."""

    @property
    def is_on_branch(self) -> bool:
        return self.ref.startswith("refs/heads/")


class Journal:
    """The caller holds vaultkit's lock throughout."""

    def __init__(self, history: History, git_index: GitIndex, running: RunningGit) -> None:
        self._history = history
        self._git_index = git_index
        self._running = running
        self._top = str(history.work_tree)
        self._file = f"{history.own_dir}/journal"
        self._next_ref = f"{history.own_dir}/ref"
        self._done = f"{history.own_dir}/done"
        self._index_lock = f"{history.git_dir}/index.lock"
        self._merge_lock = f"{history.git_dir}/ORIG_HEAD.lock"

    def carry_out(
        self,
        intent: Intent,
        contents: Mapping[str, bytes],
        statuses: Mapping[bytes, os.stat_result | None],
        looked_at: float,
        still_holds: Callable[[], bool],
    ) -> bool:
        """False, with nothing changed, if git has moved or set to work since the planning."""
        committed = False
        try:
            durable.remove(self._done)
            with durable.Batch() as batch:
                batch.create(self._file, [_MARK, msgspec.msgpack.encode(intent)])
                if intent.new != intent.old:
                    batch.recreate(self._next_ref, [f"{intent.new}\n".encode()])
            durable.sync_folders([str(self._history.own_dir)])
            if self._lock_git(intent) and still_holds():
                try:
                    self._apply(intent, contents, dict(statuses), looked_at)
                finally:
                    if intent.is_on_branch:
                        # A git that began meanwhile knows the old HEAD. It must not get the locks.
                        self._running.outlast()
                committed = True
        except BaseException:
            # If this fails too, the journal stays for the next process.
            with suppress(OSError, VaultError):
                self._settle(intent, self._is_committed(intent))
            raise
        if not committed:
            self._settle(intent, committed)
            return False
        with suppress(OSError):
            self._settle(intent, committed)
        return True

    def recover(self) -> None:
        try:
            intent = msgspec.msgpack.decode((read_file(self._file) or b"")[len(_MARK) :], type=Intent)
        except msgspec.DecodeError:
            # Nothing is touched until the journal is whole.
            durable.remove(self._file)
            return
        for path, (before, after) in intent.rows.items():
            intent.entries[path] = _entry_in(before), _entry_in(after)
        self._settle(intent, self._is_committed(intent))

    def _lock_git(self, intent: Intent) -> bool:
        """False if a git command is at work, which a lock taken now would stop halfway."""
        if intent.is_on_branch:
            # A merge that meets index.lock leaves MERGE_HEAD with nothing merged, and the next commit
            # drops the other side's changes. At ORIG_HEAD.lock it stops before it has begun.
            self._take(self._file, self._merge_lock)
            if not self._take(self._file, self._index_lock, unless=self._running.any_changing):
                return False
        if intent.new != intent.old:
            self._take(self._next_ref, self._history.ref_file(intent.ref) + ".lock")
        return True

    def _apply(
        self,
        intent: Intent,
        contents: Mapping[str, bytes],
        statuses: dict[bytes, os.stat_result | None],
        looked_at: float,
    ) -> None:
        replacements = self._replacements(intent)
        for folder in intent.new_folders:
            os.makedirs(f"{self._top}/{folder}", exist_ok=True)
        with durable.Batch() as batch:
            for one in replacements:
                if one.step.after:
                    one.prepare(batch, contents[one.step.path])
        for one in replacements:
            statuses[one.step.path.encode()] = one.swap()
        parents = [os.path.dirname(f"{self._top}/{folder}") for folder in intent.new_folders]
        durable.sync_folders([*parents, *(one.folder for one in replacements)])
        # Index before ref: a `git commit` that saw the new ref with the old index would undo this write.
        if intent.entries:
            entries = {path: after for path, (_, after) in intent.entries.items()}
            self._git_index.update(entries, statuses, looked_at)
        for one in replacements:
            one.verify()
        if intent.new is None or intent.new == intent.old:
            self._mark_done()
        else:
            self._move_ref(intent.ref, intent.old, intent.new)

    def _mark_done(self) -> None:
        try:
            with durable.Batch() as batch:
                batch.create(self._done, [])
            durable.sync_folders([str(self._history.own_dir)])
        except OSError:
            durable.remove(self._done)
            raise

    def _move_ref(self, ref: str, old: str | None, new: str) -> None:
        file = self._history.ref_file(ref)
        durable.replace(file + ".lock", file)
        try:
            durable.sync_folders([os.path.dirname(file)])
        except OSError:
            # The answer must match the outcome: an error if the ref goes back, and success if it cannot.
            back = (ref, old, new) if old else ("-d", ref, new)
            run_git(self._top, "-c", f"core.hooksPath={os.devnull}", "update-ref", *back, check=False)
            if self._history.resolve(ref)[1] != new:
                raise

    def _is_committed(self, intent: Intent) -> bool:
        if intent.new is None or intent.new == intent.old:
            return os.path.exists(self._done)
        now = self._history.resolve(intent.ref)[1]
        return now is not None and now != intent.old and self._history.is_ancestor(intent.new, now)

    def _settle(self, intent: Intent, committed: bool) -> None:
        """Safe to repeat, so a crash in here is settled in turn."""
        replacements = self._replacements(intent)
        if not committed:
            self._roll_back(intent, replacements)
        for one in replacements:
            one.clean()
        if committed:
            for step in intent.steps:
                if step.after is None:
                    self._prune(step.path, intent.prefix)
        else:
            for folder in reversed(intent.new_folders):
                with suppress(OSError):
                    os.rmdir(f"{self._top}/{folder}")
            self._git_index.remove_copy()
            durable.sync_folders(one.folder for one in replacements)
        ref_lock = self._history.ref_file(intent.ref) + ".lock"
        if intent.new != intent.old and read_file(ref_lock) == f"{intent.new}\n".encode():
            durable.remove(ref_lock)
        durable.remove(self._next_ref)
        for lock in (self._index_lock, self._merge_lock):
            if _is_ours(lock):
                durable.remove(lock)
        durable.remove(self._file)

    def _roll_back(self, intent: Intent, replacements: list[Replacement]) -> None:
        trees = Trees(self._history.repo)
        head = self._history.head()
        tree = trees.of_commit(head)
        # A person may have cleared our locks and committed what they found. That stays.
        adopted = {
            path
            for path, (_, after) in intent.entries.items()
            if head != intent.old and trees.find(tree, path) == after
        }
        files = WorkingFiles(self._history.work_tree, self._history.folds_case)
        for one in reversed(replacements):
            # In a rename that changes only letter case, the new name may open the old file.
            ours = one.step.after is None or files.is_spelt_so(one.step.path)
            if ours and one.step.path.encode() not in adopted:
                one.undo()

        def entries_to_restore() -> dict[bytes, Entry | None]:
            staged = self._git_index.read()
            return {
                path: before
                for path, (before, after) in intent.entries.items()
                if path not in adopted and before != after == staged.row(path).entry
            }

        if entries_to_restore():
            self._take(self._file, self._index_lock)
            self._git_index.update(entries_to_restore(), {}, time.time())

    def _replacements(self, intent: Intent) -> list[Replacement]:
        return [Replacement(self._top, step, f"{intent.token}-{at}") for at, step in enumerate(intent.steps)]

    def _prune(self, removed: str, prefix: str) -> None:
        with suppress(OSError):
            while len(removed := removed.rpartition("/")[0]) > len(prefix):
                with suppress(FileNotFoundError):
                    os.rmdir(f"{self._top}/{removed}")

    def _take(self, content: str, lock: str, unless: Callable[[], bool] = lambda: False) -> bool:
        """The lock file appears with its content, which is the proof that it is ours."""
        deadline = time.monotonic() + _LOCK_SECONDS
        while time.monotonic() < deadline:
            if _is_ours(lock):
                return True
            if unless():
                return False
            try:
                durable.duplicate(content, lock)
                return True
            except FileExistsError:
                time.sleep(0.002)
            except FileNotFoundError:
                os.makedirs(os.path.dirname(lock), exist_ok=True)
        raise VaultError(
            "busy", f"git is busy: {lock} exists. Try again; if no git command is running, remove that file."
        )


def _entry_in(row: bytes) -> Entry | None:
    return Entry(int.from_bytes(row[24:28]), row[40:60].hex()) if row else None


def _is_ours(lock: str) -> bool:
    """Only the holder of vaultkit's lock makes such a file, so one that we find is ours to use."""
    try:
        with open(lock, "rb") as stream:
            return stream.read(len(_MARK)) == _MARK
    except (FileNotFoundError, PermissionError):
        return False
