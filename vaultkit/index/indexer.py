"""Keeps the sidecar a function of the files and the history."""

import sqlite3
from collections.abc import Collection, Hashable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any
from zlib import crc32

from vaultkit.config import CONFIG_FILE, Config
from vaultkit.index.access import AccessPolicy
from vaultkit.index.build import abridging
from vaultkit.index.build.changes import replay
from vaultkit.index.build.files import Progress as Progress
from vaultkit.index.build.files import differing, record_files
from vaultkit.index.build.past_files import filters_changed
from vaultkit.index.build.pdf_queue import PdfQueue
from vaultkit.index.build.timeline import follow_head
from vaultkit.index.build.unflushed import unflushed_documents
from vaultkit.index.build.versions import settle
from vaultkit.index.kinds import PathRules, is_dotted
from vaultkit.index.schema import CATALOG_SCHEMA, NOW
from vaultkit.index.sidecar import Catalog, Sidecar, remember_home
from vaultkit.index.text import TEXT_SCHEMA, TextDoc, TextIndex
from vaultkit.store import Stamp, Store
from vaultkit.store.repository import require_whole_checkout

# Up to this many new commits are read with the present; more wait until the past is wanted.
_COMMITS_AT_ONCE = 500
# Each stretch rewrites pages all over the catalog, so a caller who waits for all of it takes longer ones.
_COMMITS_WHEN_AWAITED = 5000


class Index:
    def __init__(self, store: Store, config: Config, progress: Progress) -> None:
        self.store, self.config, self.progress = store, config, progress
        self.rules = PathRules(config)
        self.sidecar = Sidecar(store.root, self._fingerprint())
        self.db: Catalog
        self.access: AccessPolicy
        self.pdfs: PdfQueue
        self.stretches_read = 0  # of history, on request. Each outdates what readers hold
        self.caches: dict[Hashable, Any] = {}  # of whatever is derived from this build
        self.supposed: Mapping[str, bytes | None] = {}  # the files of `supposing`, while it lasts
        self._build: str | None = None
        self._text: TextIndex | None = None
        self._flush_seen: object = None

    @property
    def folder(self) -> Path:
        return self.sidecar.home / str(self._build)

    @property
    def is_open(self) -> bool:
        return self._build is not None

    @property
    def has_past(self) -> bool:
        return bool(self.db.state("has_past"))

    @property
    def flush_mark(self) -> object:
        """It changes whenever any process has flushed the text index."""
        return self.db.state("flush")

    @property
    def is_held_still(self) -> bool:
        return self.is_open and self.db.in_transaction

    @contextmanager
    def held_still(self) -> Iterator[None]:
        """Reads see none of what other processes write meanwhile."""
        db = self.db
        db.execute("BEGIN")
        try:
            yield
        finally:
            if self.is_open and self.db is db:
                db.rollback()

    def refresh(self, places: Collection[str] | None) -> None:
        """Looks at HEAD, and at the files at or under `places` (None: all)."""
        require_whole_checkout(self.store)
        if opened := self._connect():
            places = None
        if filters_changed(self.db, self.store, retry=opened):
            with self.lock():
                self.close()
                self.sidecar.discard()
                self._connect()
            places = None
        stamps = differing(self.db, self.store, places) if places is None or places else {}
        outside = self._outside_state()
        interrupted = self.store.interrupted
        if stamps or interrupted or outside != self.db.state("outside"):
            waited_for = self.db.one("PRAGMA data_version")
            with self.lock():
                # A write may have been under way when we looked, or have been rolled back since.
                unsure = interrupted or not stamps or self.db.one("PRAGMA data_version") != waited_for
                if self._connect() or unsure:
                    stamps = differing(self.db, self.store, None if not self.db.state("outside") else places)
                with self._changing():
                    self._update(stamps)

    def extend_past(self, *, awaited: bool = False) -> None:
        """Reads the next stretch of history."""
        stretch = _COMMITS_WHEN_AWAITED if awaited else _COMMITS_AT_ONCE
        with self.lock(), self._changing():
            if not self.has_past:
                self._settle(self._follow_history(None, stretch))
        self.stretches_read += 1

    def complete_past(self) -> None:
        while not self.has_past:
            self.extend_past(awaited=True)

    def restore_at(self, position: int) -> bool:
        """Makes whole the abridged versions that stand there. Says whether there were any."""
        if not abridging.has_abridged_at(self.db, position):
            return False
        with self._restoring():
            abridging.restore_at(self.db, self.store, self.config, position)
        return True

    def complete_tags(self) -> None:
        """For a question about tags across all times."""
        self.complete_past()
        if abridging.lacking_tags(self.db):
            with self._restoring():
                abridging.complete_tags(self.db, self.store, self.config)

    def uncommitted(self) -> set[str]:
        """Paths that were added or removed since HEAD, or whose text differs from it."""
        sql = f"""SELECT path FROM versions WHERE first = {NOW}
            UNION SELECT path FROM versions INDEXED BY versions_outdated WHERE last = {NOW - 1}
            EXCEPT SELECT path FROM versions WHERE first = {NOW} AND blob = 'locked'"""
        return set(self.db.column(sql))

    def flush(self) -> None:
        """Does now what the next search would have to wait for."""
        self.text_index()

    def text_index(self, lagging: int = 0) -> TextIndex:
        """The text index, flushed so that it lacks at most `lagging` of the catalog's changes."""
        try:
            if self._text is None:
                if self.db.state("flush") and not (self.folder / "text" / "meta.json").exists():
                    raise ValueError("it is missing")
                with self.lock() if not self.db.state("flush") else nullcontext():
                    (self.folder / "text").mkdir(exist_ok=True)
                    self._text, self._flush_seen = TextIndex(self.folder / "text"), None
            is_behind = self.db.one("SELECT 1 FROM unflushed LIMIT 1 OFFSET ?", lagging)
            if is_behind or not self._caught_up(self._text):
                # Both reads start under the lock, or a hit could be a version that the catalog lacks.
                with self.lock():
                    with self._changing():
                        if self.db.one("SELECT 1 FROM unflushed"):
                            self._flush(self._text)
                        else:
                            self._text.reload()
                    self._flush_seen = self.db.state("flush")
        except ValueError as error:
            if "No space left" in str(error):
                raise OSError(28, "No space left on device", str(self.folder)) from error
            raise sqlite3.DatabaseError(f"the text index is damaged: {error}") from error
        return self._text

    @contextmanager
    def supposing(self, files: Mapping[str, bytes | None]) -> Iterator[None]:
        """The catalog as if the working tree held these files. The caller holds the lock."""
        stamps = {path: None if data is None else (len(data), 0, 0, 0) for path, data in files.items()}
        self.db.execute("SAVEPOINT supposing")
        # What is derived from a state that is about to be taken back must not be kept.
        caches, self.caches = self.caches, {}
        supposed, self.supposed = self.supposed, {**self.supposed, **files}
        try:
            changed = record_files(self.db, files.get, self.rules, self.config, stamps, self.progress)
            outgoing = self.access.outgoing(changed)
            settle(self.db, self.store, self.rules, self.config, dict.fromkeys(changed, NOW))
            self.access.suppose(changed, outgoing)
            yield
        finally:
            self.caches, self.supposed = caches, supposed
            self.db.execute("ROLLBACK TO supposing")
            self.db.execute("RELEASE supposing")

    def lock(self) -> AbstractContextManager[object]:
        if self.store.writable:
            return self.store.lock()
        from filelock import FileLock

        self.sidecar.home.mkdir(parents=True, exist_ok=True)
        return FileLock(self.sidecar.home / "lock", is_singleton=True)

    def close(self) -> None:
        if self._build:
            self.pdfs.close()
            self.db.close()
        self._build, self._text, self.caches = None, None, {}

    def _fingerprint(self) -> str:
        config, shallow = self.config, self.store.common_dir / "shallow"
        cut = shallow.read_bytes() if shallow.exists() else b""
        tasks = config.obsidian.tasks.global_filter, sorted(config.obsidian.tasks.statuses.items())
        settings = (config.timezone, config.ignore, config.template_folders, tasks, self.store.prefix)
        return repr((CATALOG_SCHEMA, TEXT_SCHEMA, settings, cut))

    def _connect(self) -> bool:
        """Opens the current build. Says whether it is a different one than before."""
        build = self.sidecar.current()
        if build and build == self._build:
            return False
        self.close()
        if not build:
            with self.lock():
                build = self.sidecar.current() or self.sidecar.start_anew()
        remember_home(self.store, self.sidecar.home)
        self.db, self._build = self.sidecar.connect(build), build
        self.access = AccessPolicy(self.db, self.store, self.complete_past)
        self.pdfs = PdfQueue(self.db, self.store, self._adding)
        return True

    def _outside_state(self) -> str:
        """What the index depends on that lies outside the working tree."""
        # Since the last look, a rule may have been committed and then checked out of sight.
        rules = self.store.outer_ignore_rules(), self.store.last_checkout()
        return f"{self.store.head() or ''} {crc32(repr(rules).encode())}"

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """One SQLite transaction. A read transaction ends here, and a new one starts afterwards."""
        if self.supposed:
            raise RuntimeError("This would commit files to the catalog that are only supposed.")
        was_reading = self.db.in_transaction
        self.db.commit()
        try:
            with self.db:
                self.db.execute("BEGIN IMMEDIATE")
                yield
        finally:
            if was_reading:
                self.db.execute("BEGIN")

    @contextmanager
    def _adding(self) -> Iterator[None]:
        """For rows that a read works out. Those added to a supposed catalog go with it."""
        with self.lock(), nullcontext() if self.supposed else self._changing():
            yield

    @contextmanager
    def _restoring(self) -> Iterator[None]:
        with self._adding():
            yield
            self.db.mark_changed("versions")
        self.stretches_read += 1

    def _update(self, stamps: Mapping[str, Stamp | None]) -> None:
        changed = self._record_files(stamps)
        since, rules_touched = dict.fromkeys(changed, NOW), CONFIG_FILE in stamps
        outside, was = self._outside_state().split(" "), (self.db.state("outside") or "? ?").split(" ")
        if outside[0] != was[0]:
            committed = self._follow_history(_COMMITS_AT_ONCE, _COMMITS_AT_ONCE)
            # Git may have changed these files too, and the watcher may not have said so yet.
            if unseen := committed.keys() - stamps.keys():
                stamps = differing(self.db, self.store, unseen if len(unseen) < _COMMITS_AT_ONCE else None)
                since.update(dict.fromkeys(self._record_files(stamps), NOW))
            since.update(committed)
        if outside[1] != was[1] or rules_touched or CONFIG_FILE in since or any(map(is_dotted, since)):
            self.access.read_rules()
        self._settle(since)
        self.db.set_state("outside", " ".join(outside))

    def _record_files(self, stamps: Mapping[str, Stamp | None]) -> list[str]:
        read = self.store.read_scanned
        return record_files(self.db, read, self.rules, self.config, stamps, self.progress, self.store)

    def _follow_history(self, most: int | None, stretch: int) -> dict[str, int]:
        """Gives each path whose recorded versions changed, with the first position that did."""
        db, head = self.db, self.store.head()
        replayed, since = db.state("replayed") or 0, dict[str, int]()
        db.set_state("has_past", False)
        db.mark_changed("versions")
        if head != db.one("SELECT id FROM commits ORDER BY position DESC LIMIT 1"):
            if (start := follow_head(db, self.store, head, most)) is None:
                return since
            undone = db.execute("DELETE FROM changes WHERE position >= ? RETURNING path", (start,))
            since = {path: start for (path,) in undone}
            for table in ("statements", "forks"):
                db.execute(f"DELETE FROM {table} WHERE position >= ?", (start,))
            self.access.rewind(start)
            replayed = min(replayed, start - 1)
            if since:
                db.mark_changed("supersession")
        end = db.one("SELECT max(position) FROM commits") or 0
        if not most or end - replayed <= most:
            self.progress("Reading history", replayed, end)
            following = "SELECT position, id FROM commits WHERE position > ? ORDER BY position LIMIT ?"
            commits = db.execute(following, (replayed, stretch)).fetchall()
            since = replay(db, self.store, self.rules, self.config, commits) | since
            replayed += len(commits)
        db.set_state("replayed", replayed)
        db.set_state("has_past", replayed == end)
        return since

    def _settle(self, since: Mapping[str, int]) -> None:
        paths = {path: position for path, position in since.items() if not is_dotted(path)}
        outgoing, lineages = self.access.outgoing(paths), set[int | None]()
        if paths:
            lineages = settle(self.db, self.store, self.rules, self.config, paths)
            self.db.mark_changed("versions")
        self.access.follow(paths, lineages, outgoing)

    def _caught_up(self, text_index: TextIndex) -> bool:
        """Sees others' flushes without the lock. False if a write got in between."""
        if (mark := self.db.state("flush")) == self._flush_seen:
            return True
        before = self.db.one("PRAGMA data_version")
        text_index.reload()
        if self.db.in_transaction:
            self.db.commit()
            self.db.execute("BEGIN")
        self._flush_seen = self.db.state("flush")
        return bool(mark == self._flush_seen and self.db.one("PRAGMA data_version") == before)

    def _flush(self, text_index: TextIndex) -> None:
        db, postponed = self.db, list[tuple[int]]()
        # Also those that were deleted or are not searched: the text index must drop them.
        versions = db.column("SELECT version FROM unflushed")

        def documents() -> Iterator[TextDoc]:
            for done, (version, doc) in enumerate(unflushed_documents(db, self.store)):
                self.progress("Indexing text", done, len(versions))
                if doc:
                    yield doc
                else:
                    postponed.append((version,))

        text_index.update(versions, documents())
        db.execute("DELETE FROM unflushed")
        db.executemany("INSERT INTO unflushed VALUES (?)", postponed)
        db.mark_changed("flush")
        self._flush_seen = db.state("flush")
