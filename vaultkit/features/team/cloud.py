"""One cloud: what this machine last saw of it, and the only way anything is pushed to it."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import msgspec
from msgspec.structs import replace

from vaultkit.config import CONFIG_FILE, FORMAT
from vaultkit.core.caller import Caller
from vaultkit.errors import VaultError
from vaultkit.features.team.gates import require_no_secret
from vaultkit.features.team.mirror import Mirror
from vaultkit.features.team.remote import TRANSFER_SECONDS, Remote, attempts, is_cloud, is_unused
from vaultkit.store import Message, run_git
from vaultkit.store.trees import FILE, Entry, Trees

STATE_FILE = "cloud.json"
FRESH_SECONDS = 60

_FETCHED = "refs/vaultkit/fetched"
_SETTINGS = f"""\
format = {FORMAT}
# A team shares notes through this repository. vaultkit never syncs a whole vault to it.
cloud = true
"""


class State(msgspec.Struct, frozen=True):
    url: str
    branch: str
    tip: str | None = None  # the commit that the mirror's files are of; None while they change
    fetched_at: float = 0.0


class Cloud:
    def __init__(self, name: str, folder: Path) -> None:
        self.name, self.label = name, f'the cloud "{name}"'
        self.mirror = Mirror(folder / "notes")
        self._folder = folder
        self._remote = Remote(self.mirror.root, "origin", self.label)
        self._tried_at: float | None = None
        self._failure: VaultError | None = None

    @property
    def state(self) -> State:
        try:
            return msgspec.json.decode((self._folder / STATE_FILE).read_bytes(), type=State)
        except msgspec.DecodeError as error:
            message = f"This machine's record of {self.label} is damaged. Remove the cloud and add it again."
            raise VaultError("io", message) from error

    def join(self, url: str) -> None:
        """Clones the repository, and marks it as a cloud if nothing else uses it yet."""
        source, root = Remote(self._folder, url, self.label), self.mirror.root
        branches = source.branches()
        source.clone(root)
        # Even an empty repository says which branch its clones will start on.
        branch = run_git(root, "symbolic-ref", "--short", "HEAD", check=False).stdout.decode().strip()
        if branches and branch not in branches:
            branch = "main" if "main" in branches else min(branches)
        run_git(root, "symbolic-ref", "HEAD", "refs/heads/vaultkit/mirror")
        (root / CONFIG_FILE).touch()
        state, store = State(url, branch or "main"), self.mirror.store
        for _ in attempts(self.label):
            tip = self._fetched_tip(state)
            if tip and is_cloud(store, tip):
                break
            if tip and (len(branches) > 1 or not is_unused(store, tip)):
                raise self._no_cloud()
            tip = self._commit(tip, {CONFIG_FILE: _SETTINGS.encode()}, Message("Start a vaultkit cloud"))
            if self._remote.push(tip, state.branch):
                break
        assert tip
        self._arrive(state, tip)

    def fetch(self) -> str:
        """Brings the mirror up to date, and gives the cloud's last commit."""
        self._tried_at = time.monotonic()
        try:
            with self._lock():
                state = self.state
                tip = self._fetched_tip(state)
                if not tip or (tip != state.tip and not is_cloud(self.mirror.store, tip)):
                    raise self._no_cloud()
                self._arrive(state, tip)
        except VaultError as error:
            self._failure = error
            raise
        self._failure = None
        return tip

    def refresh(self, *, now: bool = False) -> tuple[str, ...]:
        """Fetches if that is due. If it fails the last fetch serves, and this gives a notice of its age."""
        is_due = self._tried_at is None or time.monotonic() - self._tried_at >= FRESH_SECONDS
        if now or is_due or self.state.tip is None:
            try:
                self.fetch()
            except VaultError:
                if self.state.tip is None:
                    raise
        if not self._failure:
            return ()
        age = _duration(time.time() - self.state.fetched_at)
        return (f"Offline: this is the last fetch, {age} old. {self._failure}",)

    def publish(
        self, parent: str, files: Mapping[str, bytes | None], subject: str, caller: Caller
    ) -> str | None:
        """Pushes one commit on top of `parent`. None if someone else pushed first."""
        require_no_secret("The commit message", f"{subject}\n{caller.actor or ''}".encode())
        for path, data in files.items():
            require_no_secret(path, data or b"")
        trailers = (("Role", caller.role), *([("Actor", caller.actor)] if caller.actor else []))
        commit = self._commit(parent, files, Message(subject, trailers=trailers))
        if not self._remote.push(commit, self.state.branch):
            return None
        with self._lock():
            if (state := self.state).tip == parent:
                self._arrive(state, commit)
        return commit

    def drop_mirror(self) -> list[Path]:
        """Until the next fetch. Gives what could not be deleted."""
        with self._lock():
            self._save(replace(self.state, tip=None))
            return self.mirror.empty()

    def _fetched_tip(self, state: State) -> str | None:
        tip = self._remote.branches().get(state.branch)
        if tip is None or tip == state.tip:
            return tip
        self._remote.fetch(f"+refs/heads/{state.branch}:{_FETCHED}")
        run_git(self.mirror.root, "-c", "gc.autoDetach=false", "gc", "--auto", "--quiet", check=False)
        return self.mirror.store.resolve(_FETCHED)[1]

    def _arrive(self, state: State, tip: str) -> None:
        if tip != state.tip:
            self._save(replace(state, tip=None))
            known = state.tip if state.tip and state.tip in self.mirror.store.repo else None
            try:
                self.mirror.follow(known, tip)
            except VaultError as error:
                raise VaultError(error.code, f"In {self.label}: {error}") from error
        self._save(replace(state, tip=tip, fetched_at=time.time()))

    def _commit(self, parent: str | None, files: Mapping[str, bytes | None], message: Message) -> str:
        from vaultkit.store.commits import edit_tree, make_commit
        from vaultkit.store.objects import NewBlobs

        with self.mirror.thread_lock, self.mirror.store.lock():
            store = self.mirror.store
            blobs, trees = NewBlobs(store), Trees(store.repo)
            entries = {
                path.encode(): None if data is None else Entry(FILE, blobs.add(data))
                for path, data in files.items()
            }
            blobs.flush()
            tree = edit_tree(trees, trees.of_commit(parent), entries)
            assert tree, "a cloud always holds its settings"
            return make_commit(store, tree, [parent] if parent else [], message)

    def _save(self, state: State) -> None:
        aside = self._folder / f"{STATE_FILE}.new"
        # The address may hold a password.
        aside.touch(0o600)
        aside.write_bytes(msgspec.json.encode(state))
        aside.replace(self._folder / STATE_FILE)

    @contextmanager
    def _lock(self) -> Iterator[None]:
        """Never take the vault's lock inside this one."""
        from filelock import FileLock, Timeout

        try:
            with FileLock(self._folder / "lock", timeout=TRANSFER_SECONDS):
                yield
        except Timeout:
            raise VaultError("busy", f"Another vaultkit is still fetching {self.label}. Try again.") from None

    def _no_cloud(self) -> VaultError:
        return VaultError(
            "forbidden",
            f"The repository of {self.label} is not marked as a cloud, so it may be someone's private vault. "
            f"Use an empty repository, or commit `cloud = true` to its {CONFIG_FILE} if it is a team's.",
        )


def _duration(seconds: float) -> str:
    for unit, size in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds // size:.0f} {unit}"
    return f"{max(seconds, 0):.0f} s"
