"""One source during one call: opened once, on a thread of its own, and given up on at its time-out."""

import os
import threading
import time
import weakref
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from datetime import tzinfo
from functools import cached_property, partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar

from vaultkit.canon.code.checkout import repository_of
from vaultkit.canon.providers import Opened, open_source
from vaultkit.canon.records import Record, as_json, matches, one_line, plain
from vaultkit.canon.settings import GIT_DOMAINS, Declaration
from vaultkit.canon.trust import Trust, untrusted
from vaultkit.errors import VaultError
from vaultkit.notes.times import format_time

T = TypeVar("T")
_Task = tuple[Callable[[Opened], Any], "Future[Any]"]


class SourceFailure(VaultError):
    """Unlike a caller's mistake, this makes a verdict unknown and a reconciler's domain stale."""


class Source:
    """Every use of a provider happens on the same daemon thread, as a database connection may demand."""

    def __init__(
        self, name: str, declaration: Declaration, base: Path, zone: tzinfo, trust: Trust | None
    ) -> None:
        """Paths are relative to `base`. Without `trust`, the source needs none."""
        self.name, self.declaration = name, declaration
        self._base, self._zone, self._trust = base, zone, trust
        self._asked: dict[Hashable, tuple[Future[Any], float]] = {}
        self._tasks: SimpleQueue[_Task | None] | None = None
        self._lock = threading.Lock()
        self._timed_out = False
        self.is_closed = False  # to this caller, since it would name hidden notes
        self.installed: set[str] = set()  # the files of a git source that are as connect wrote them

    @property
    def declared_domains(self) -> list[str] | None:
        """Its domains, if they are known without reading it."""
        source = self.declaration
        return [self.name] if source.notes else [*GIT_DOMAINS] if source.git else [*source.domains] or None

    @property
    def repository(self) -> Path | None:
        return repository_of(self._tree)

    def shares_history_with(self, vault: Path, first_commit: str | None) -> bool:
        """Whether this git source is the vault's own repository, or a clone or worktree of it."""
        import pygit2

        if (repository := self.repository) == repository_of(vault):
            return True
        try:
            return bool(repository and first_commit and first_commit in pygit2.Repository(repository))
        except pygit2.GitError:  # Git cannot read it either, and says why.
            return False

    def domains(self) -> list[str]:
        return self.declared_domains or self.ask(
            "domains", lambda it: [*map(str, it.provider.list_domains())]
        )

    def query(self, domain: str, filter: Record | None = None) -> list[Record]:
        key = ("query", domain, as_json(filter or None))
        return self.ask(key, lambda it: _checked_records(it.provider.query(domain, filter), filter))

    def observe(self, place: int) -> list[Record]:
        """What one of its reconcilers observes."""
        return self.ask(
            ("observe", place), lambda it: _checked_records(it.reconcilers[place].observe(), None)
        )

    def declared(self, place: int) -> list[Record]:
        return self.ask(
            ("declared", place), lambda it: _checked_records(it.reconcilers[place].declared(), None)
        )

    def schema(self, domain: str) -> dict[str, Any]:
        return self.ask(("schema", domain), lambda it: dict(plain(it.provider.schema(domain))))

    def opened(self) -> Opened:
        return self.ask("opened", lambda it: it)

    def open_soon(self) -> None:
        """Starts reading it, so that several slow sources cost one wait."""
        if self._is_trusted:
            self._start("opened", lambda it: it)

    def ask(self, key: Hashable, work: Callable[[Opened], T]) -> T:
        """The result of `work`, which runs once for each key."""
        self._require_trust()
        if self.is_closed:
            cause = "it is this vault's repository, and would show an agent the names of hidden notes"
            raise self._failure(VaultError("forbidden", cause))
        future, deadline = self._start(key, work)
        try:
            error = future.exception(0 if self._timed_out else max(0, deadline - time.monotonic()))
        except TimeoutError:
            self._timed_out = True
            error = TimeoutError()
        if error is None:
            return future.result()  # type: ignore[no-any-return]
        raise self._failure(error) from error

    @cached_property
    def _tree(self) -> Path:
        return (self._base / os.path.expanduser(self.declaration.git)).resolve()

    @cached_property
    def _is_trusted(self) -> bool:
        return self._trust is None or self._trust.covers(self.name, self.declaration)

    def _require_trust(self) -> None:
        if not self._is_trusted:
            raise SourceFailure("untrusted", untrusted(self.name).message)

    def _start(self, key: Hashable, work: Callable[[Opened], Any]) -> "tuple[Future[Any], float]":
        with self._lock:
            if self._tasks is None:
                self._tasks = SimpleQueue()
                # The thread holds no reference to this object, whose collection stops it.
                opener = partial(_open_if_fresh, self.name, self.declaration, self._base, self._zone)
                serve = partial(_serve, self._tasks, opener)
                threading.Thread(target=serve, name=f"source {self.name}", daemon=True).start()
                weakref.finalize(self, self._tasks.put, None)
            if key not in self._asked:
                self._asked[key] = (Future(), time.monotonic() + self.declaration.timeout)
                self._tasks.put((work, self._asked[key][0]))
            return self._asked[key]

    def _failure(self, error: BaseException) -> SourceFailure:
        start = f'The source "{self.name}" cannot be used'
        if isinstance(error, TimeoutError):
            limit = self.declaration.timeout
            return SourceFailure("io", f"{start}: it did not answer within its timeout of {limit:g} s.")
        if isinstance(error, VaultError):
            return SourceFailure(error.code, f"{start}: {one_line(error).rstrip('.')}.")
        if isinstance(error, OSError) and error.filename:
            return SourceFailure("io", f"{start}: {error.filename}: {error.strerror}.")
        return SourceFailure("io", f"{start}: {type(error).__name__}: {one_line(error)[:300]}.")


class NotesSource(Source):
    """The vault's own notes, which only the calling thread can read."""

    read: Callable[[], Opened]

    def open_soon(self) -> None:
        pass

    def ask(self, key: Hashable, work: Callable[[Opened], T]) -> T:
        return work(self.read())


def _checked_records(records: Any, filter: Record | None) -> list[Record]:
    """What a provider gave, as JSON values that pass the filter whether or not it applied that."""
    listed = plain(list(records))
    if not all(isinstance(record, dict) for record in listed):
        raise VaultError("format", "it gave a record that is not a dict")
    return [record for record in listed if matches(record, filter)]


def _open_if_fresh(name: str, source: Declaration, base: Path, zone: tzinfo) -> Opened:
    opened = open_source(name, source, base, zone)
    if source.max_age and opened.updated is not None and time.time() - opened.updated > source.max_age:
        written = format_time(opened.updated, zone)
        raise VaultError("stale", f"it dates from {written}, past its max_age of {source.max_age:g} s")
    return opened


def _serve(tasks: "SimpleQueue[_Task | None]", open_it: Callable[[], Opened]) -> None:
    opened: Future[Opened] = Future()
    _settle(opened, open_it)
    while task := tasks.get():
        _settle(task[1], lambda: task[0](opened.result()))
        del task


def _settle(future: "Future[T]", work: Callable[[], T]) -> None:
    try:
        future.set_result(work())
    except BaseException as error:  # An instance module may even call sys.exit.
        future.set_exception(error)
