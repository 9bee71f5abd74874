"""Workspace: one store and its index."""

import os
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from hashlib import sha1
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from vaultkit.config import CONFIG_FILE, Config, load_config
from vaultkit.core.creation import is_blank, make_vault
from vaultkit.core.hand_edits import snapshot
from vaultkit.errors import VaultError
from vaultkit.index.failures import IndexFailure
from vaultkit.index.indexer import Index, Progress
from vaultkit.obsidian import settings_files
from vaultkit.store import Message, Store, create_repository

if TYPE_CHECKING:
    from vaultkit.index.watcher import Watcher

T = TypeVar("T")


class Workspace:
    """Opens lazily, and follows vaultkit.toml as it changes. One thread uses it at a time."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.thread_lock = threading.RLock()
        self.progress: Progress = lambda _doing, _done, _total: None
        self.clock: Callable[[], float] = time.time
        self.watcher: Watcher | None = None
        self.last_call = time.monotonic()  # background work waits for a pause between calls
        self.ready = threading.Event()  # clear only while a background thread makes its first index
        self.ready.set()
        self.before_close = ExitStack()  # runs without the lock, so it can wait for threads that take it
        self._index: Index | None = None
        self._config_file = str(root / CONFIG_FILE)
        self._settings_files: list[str] = []  # the others that the index depends on; the last is git's
        self._settings_seen: list[object] = []
        self._services: dict[object, Any] = {}
        self._closing = ExitStack()

    @property
    def exists(self) -> bool:
        return os.path.exists(self._config_file)

    @property
    def missing_notice(self) -> str | None:
        return None if self.exists else f"There is no vault at {self.root} yet; the first write makes one."

    @cached_property
    def local_state(self) -> Path:
        """A folder outside the vault, for what only this machine knows of it. It may not exist yet."""
        from platformdirs import user_state_path

        return user_state_path("vaultkit", appauthor=False) / sha1(os.fsencode(self.root)).hexdigest()

    @property
    def watching(self) -> bool:
        return self.watcher is not None

    @property
    def config(self) -> Config:
        return self.index.config

    @property
    def store(self) -> Store:
        return self.index.store

    @contextmanager
    def reading(self, *, in_background: bool = False) -> Iterator[Index]:
        """The index, up to date and held still.

        Background work may miss the very latest saves, so an idle server creates no barrier files.
        """
        with self.thread_lock:
            index = self.index
            if index.is_held_still:
                yield index
                return
            self._refresh(index, in_background=in_background)
            with index.held_still():
                yield index

    @contextmanager
    def writing(self) -> Iterator[Index]:
        """The index, up to date, with every other writer kept out."""
        with self.thread_lock:
            self.create_if_blank()
            index = self.index
            with index.store.lock():
                self._refresh(index)
                yield index

    def absorb(self, paths: Collection[str]) -> None:
        """Indexes what was just committed. The write stands even if this fails; the next call catches up."""
        try:
            self.index.refresh(paths)
        except (OSError, IndexFailure, VaultError):
            self.sweep_next()

    def create_if_blank(self) -> None:
        if self.exists:
            return
        self._require_in_place()
        from filelock import FileLock

        # The vault's own lock lies in a repository that does not exist yet.
        with self.thread_lock, FileLock(self._users_file("lock")):
            if not self.exists:
                self._require_blank()
                make_vault(self.root, own_repo=True)
                with self.writing() as index:
                    snapshot(index, [CONFIG_FILE], Message("init: start the vault", recorded_at=self.clock()))

    def remember_as_served(self, *, create: bool) -> None:
        """A client's settings outlive the folder that they name, so a vault once served is not made anew."""
        with suppress(OSError):
            if not self.root.is_dir() and self._users_file("served").exists():
                raise self._moved()
        if create:
            self.create_if_blank()
        if self.exists:
            with suppress(OSError):
                self._users_file("served").touch()
        _ = self.index  # A folder that is no vault is refused now, not in the background.

    def service(self, key: object, make: Callable[[], T]) -> T:
        """Something that lives as long as the workspace. It is closed with it, if it can be."""
        if key not in self._services:
            made = self._services[key] = make()
            if close := getattr(made, "close", None):
                self._closing.callback(close)
        return self._services[key]  # type: ignore[no-any-return]

    def sweep_next(self) -> None:
        """Makes the next read look at every file, as it does anyway without a watcher."""
        with self.thread_lock:
            if self.watcher:
                self.watcher.sweep_wanted = True

    def discard_sidecar(self) -> None:
        """The next call builds it anew."""
        with self.thread_lock:
            index = self.index
            with index.lock():
                index.close()
                index.sidecar.discard()

    def close(self) -> None:
        self.before_close.close()
        with self.thread_lock:
            if self.watcher:
                self.watcher.close()
                self.watcher = None
            if self._index:
                self._index.close()
                self._index.store.close()
                self._index = None
            self._closing.close()
            self._services.clear()

    def _refresh(self, index: Index, *, in_background: bool = False) -> None:
        # git, Obsidian and most sync tools leave both folders alone.
        barrier_folders = index.store.own_dir, index.sidecar.home
        if not self.watcher:
            places = None
        elif in_background:
            places = self.watcher.changes_reported(barrier_folders)
        else:
            self.last_call = time.monotonic()
            places = self.watcher.changes_until_now(barrier_folders)
        try:
            index.refresh(places)
        except BaseException:
            self.sweep_next()
            raise

    @property
    def index(self) -> Index:
        """As it is, without a look at the files."""
        with self.thread_lock:
            seen = self._signatures()
            if self._index and seen == self._settings_seen:
                return self._index
            if seen[0] is None:
                self._require_in_place()
                self._require_blank()
                root = self.service("stand-in", self._stand_in)
            else:
                root = self.root
            store = self._index.store if self._index and self._index.store.root == root else Store(root)
            self._settings_files = [*settings_files(self.root), str(store.common_dir / "shallow")]
            before, seen = self._settings_seen, [seen[0], *self._signatures()[1:]]
            config = load_config(root)
            # Obsidian saves its files often, and mostly for settings that mean nothing here.
            if not self._index or (self._index.config, before[0], before[-1]) != (config, seen[0], seen[-1]):
                if self._index:
                    self._index.close()
                self._index = Index(store, config, lambda *step: self.progress(*step))
            self._settings_seen = seen
            return self._index

    def _signatures(self) -> list[object]:
        return [_signature(file) for file in (self._config_file, *self._settings_files)]

    def _stand_in(self) -> Path:
        """An empty vault to read while ours is yet to be made, so that no verb needs a case for that."""
        from tempfile import TemporaryDirectory

        folder = Path(self._closing.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))).resolve()
        create_repository(folder, own_repo=True)
        return folder

    def _require_in_place(self) -> None:
        """A vault that was open and is gone has moved. A new one in its place would split the notes."""
        store = self._index.store if self._index else None
        if store and store.root == self.root and not (self.root.is_dir() and store.git_dir.is_dir()):
            raise self._moved()

    def _moved(self) -> VaultError:
        return VaultError(
            "not_found",
            f"The vault is no longer at {self.root}: its folder was moved, renamed or unmounted. Put it back "
            "or give vaultkit the new path. `vaultkit init` would start a new vault there.",
        )

    def _users_file(self, ending: str) -> Path:
        """A file about this vault that lies outside it."""
        from platformdirs import user_cache_path

        folder = user_cache_path("vaultkit", appauthor=False, ensure_exists=True)
        return folder / f"{sha1(os.fsencode(self.root)).hexdigest()}.{ending}"

    def _require_blank(self) -> None:
        if not is_blank(self.root) and not self.exists:
            raise VaultError(
                "usage",
                f"{self.root} holds files but no {CONFIG_FILE}, so it is not a vault yet. "
                "Run `vaultkit init` there once; it brings back a file that was lost.",
            )


def _signature(file: str) -> tuple[int, int, int] | None:
    try:
        status = os.stat(file)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return status.st_size, status.st_mtime_ns, status.st_ino
