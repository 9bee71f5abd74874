"""Keeps a vector for each passage that a reader can see: in the background under `serve`, else at once."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeVar

from msgspec import Struct

from vaultkit.config import Config
from vaultkit.errors import VaultError
from vaultkit.index.build.past_files import read_past
from vaultkit.index.indexer import Index
from vaultkit.index.read.node import Node
from vaultkit.index.read.reader import Reader
from vaultkit.index.read.where import Where, among
from vaultkit.index.schema import NOW
from vaultkit.index.text.pieces import number_of
from vaultkit.notes.drawings import without_drawing_data
from vaultkit.notes.note import Note
from vaultkit.notes.passages import passages
from vaultkit.notes.text import decode
from vaultkit.results import counted
from vaultkit.store import blob_id

if TYPE_CHECKING:
    from vaultkit.index.vectors.model import Model, Vector
    from vaultkit.index.vectors.table import Span, Texts, Vectors

T = TypeVar("T")

NEAREST = 30
UNRELATED = 0.15  # the cosine of texts that have nothing to do with each other
BATCH = 16
MOST_PASSAGES = 200  # of one note: half from its start, half from its end
RETRY_SECONDS = 600
# With more of the notes unread, the nearest of the rest is too often not near at all.
MOST_UNREAD = 0.2
WHOLE_QUESTION = 0.5  # beside its gist. Among passages, it does matter whom a question is about
NEAREST_IN_NOTE = 4
_NOTES = Where("v.kind = 'note' AND length(v.blob) = 40")


class Nearest(Struct, frozen=True):
    closeness: dict[int, float] = {}  # by version, from 0 to 1
    offsets: dict[int, int] = {}  # of the passage that is nearest
    notices: tuple[str, ...] = ()
    has_vectors: Callable[[str], bool] = lambda blob: False
    within: Callable[[str], list[int]] = lambda blob: []  # the offsets of its nearest passages
    # How near passages are beside each other, from 0 to 1. None for one that has no vector.
    among: Callable[[list["Span"]], list[float | None]] | None = None


class Workspace(Protocol):
    """What the embedder needs of the workspace that it lives in."""

    @property
    def watching(self) -> bool: ...
    @property
    def thread_lock(self) -> AbstractContextManager[object]: ...
    def reading(self, *, in_background: bool = False) -> AbstractContextManager[Index]: ...
    def service(self, key: object, make: Callable[[], T]) -> T: ...


def meaning_of(workspace: Workspace, config: Config) -> "Embedder | None":
    """None unless search by meaning is on."""
    switch = os.environ.get("VAULTKIT_SEMANTIC", "").strip().lower()
    if not (switch in ("1", "true", "yes", "on") if switch else config.semantic):
        return None
    return workspace.service(Embedder, lambda: Embedder(workspace))


class Embedder:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._model: Model | None = None
        self._failure: tuple[float, str] | None = None
        self._vectors: tuple[Path, Vectors] | None = None
        self._waiting: dict[str, Node] = {}  # by blob; touched only under the workspace's thread lock
        self._worker: threading.Thread | None = None
        self._closed = False
        self._running_model = threading.Lock()

    def nearest(
        self, reader: Reader, question: str, gist: str, allowed: Callable[[Collection[int]], Collection[int]]
    ) -> Nearest:
        """The nearest among the versions that `allowed` lets through."""
        self.catch_up(reader)
        if not (model := self._model):
            cause = self._failure[1] if self._failure else "the model is still loading"
            return Nearest(notices=(f"Searched by words alone: {cause}.",))
        behind = len(self._missing(reader))
        unread = f"has yet to read {counted(behind, 'note')}"
        if behind and behind > MOST_UNREAD * _note_count(reader):
            return Nearest(notices=(f"Searched by words alone: search by meaning {unread}.",))
        cosines, offsets, vector = dict[int, float](), dict[int, int](), model.embed(gist)
        compared = self._opened(reader).compared(vector)
        for blobs in compared.nearest(UNRELATED):
            texts = among("blob", blobs)
            holding = Where(f"v.content IN (SELECT id FROM contents WHERE {texts.sql})", texts.values)
            nodes = reader.files(holding, order="any")
            passed = allowed([node.version for node in nodes])
            for node in nodes:
                if node.version in passed and node.version not in cosines:
                    cosines[node.version], offsets[node.version] = blobs[node.blob]
            if len(cosines) >= NEAREST:
                break
        ordered = sorted(cosines.values(), reverse=True)
        floor = ordered[NEAREST - 1] if len(ordered) >= NEAREST else UNRELATED
        closeness = {
            version: (c - floor) / (ordered[0] - floor) for version, c in cosines.items() if c > floor
        }

        def among_passages(passages: list["Span"]) -> list[float | None]:
            whole = vector if question.split() == gist.split() else model.embed(question)
            return compared.among(passages, WHOLE_QUESTION * whole, UNRELATED)

        notices = (f"Search by meaning {unread}.",) if behind else ()
        within = partial(compared.within, count=NEAREST_IN_NOTE, floor=UNRELATED)
        return Nearest(closeness, offsets, notices, compared.has, within, among_passages)

    def catch_up(self, reader: Reader) -> None:
        if self._failure and time.monotonic() < self._failure[0] + RETRY_SECONDS:
            return
        if not self._workspace.watching:
            if model := self._loaded():
                missing = list(self._missing(reader).values())
                for done in range(0, len(missing), BATCH):
                    reader.index.progress("Reading for meaning", done, len(missing))
                    texts = _passages(reader, missing[done : done + BATCH])
                    vectors = self._opened(reader)
                    new = vectors.lacking(texts)
                    vectors.add(texts, {number: model.embed(text) for number, text in new.items()})
        elif not self._worker:
            self._waiting = dict(self._missing(reader)) if self._model else {}
            if self._waiting or not self._model:
                self._worker = threading.Thread(target=self._work, name="vaultkit-embedder", daemon=True)
                self._worker.start()

    def close(self) -> None:
        self._closed = True
        # A download is not waited for, but the model is: a process that exits while it runs can crash.
        with self._running_model:
            if self._vectors:
                self._vectors[1].close()

    def _work(self) -> None:
        try:
            model = self._loaded()
            texts: Texts = {}
            embedded: dict[int, Vector] = {}
            while model:
                with self._workspace.thread_lock:
                    if self._closed:
                        return
                    with self._workspace.reading() as index:
                        reader = Reader(index, moment=time.time(), valid_at=None)
                        self._opened(reader).add(texts, embedded)
                        self._waiting = self._waiting or dict(self._missing(reader))
                        batch = [self._waiting.pop(blob) for blob in list(islice(self._waiting, BATCH))]
                        texts = _passages(reader, batch)
                        new = self._opened(reader).lacking(texts)
                if not texts:
                    return
                embedded = {}
                for number, text in new.items():
                    with self._running_model:
                        if self._closed:
                            return
                        embedded[number] = model.embed(text)
        except (VaultError, OSError, sqlite3.Error) as error:
            import logging

            logging.getLogger("vaultkit").warning("Search by meaning has paused: %s", error)
        finally:
            self._worker = None

    def _loaded(self) -> "Model | None":
        if not self._model:
            try:
                from vaultkit.index.vectors.model import Model

                self._model, self._failure = Model(), None
            except ImportError as error:
                self._failure = time.monotonic(), f"{error.name} is missing. Install the `semantic` extra"
            except VaultError as error:
                self._failure = time.monotonic(), error.message
        return self._model

    def _opened(self, reader: Reader) -> "Vectors":
        from vaultkit.index.vectors.table import Vectors

        folder = reader.index.folder
        if not self._vectors or self._vectors[0] != folder:
            if self._vectors:
                self._vectors[1].close()
            self._vectors = folder, Vectors(folder)
            if reader.index.has_past:
                known = reader.index.db.column("SELECT blob FROM contents")
                present = reader.index.db.column(f"SELECT blob FROM versions WHERE last = {NOW}")
                self._vectors[1].prune(set(known), set(present))
        return self._vectors[1]

    def _missing(self, reader: Reader) -> dict[str, Node]:
        done = self._opened(reader).blobs()

        def lacking() -> dict[str, Node]:
            return {node.blob: node for node in reader.files(_NOTES, order="any") if node.blob not in done}

        missing = reader.remember("without vectors", lacking)
        for blob in missing.keys() & done:
            del missing[blob]
        return missing


def _note_count(reader: Reader) -> int:
    return reader.remember("notes to embed", lambda: len(reader.files(_NOTES, order="any")))


def _passages(reader: Reader, nodes: list[Node]) -> "Texts":
    """By blob. A note that has changed since the index saw it is left for its next version."""
    store, found = reader.index.store, {}
    for node in nodes:
        data = (node.is_present and store.stamp(node.path) and store.read(node.path)) or b""
        if blob_id(data) != node.blob:
            if not node.is_committed:
                continue
            data = b""  # A locked note has no passages, and is not tried again.
            with suppress(VaultError):
                data = read_past(reader.index.db, store, node.path, node.blob, node.first)
        if reader.index.db.one("SELECT 1 FROM contents WHERE id = ?", node.content):
            try:
                found[node.blob] = _numbered(*without_drawing_data(reader.note(node), decode(data)))
            except UnicodeDecodeError:
                found[node.blob] = []
    return found


def _numbered(note: Note, text: str) -> list[tuple[int, int, str]]:
    found = passages(note, text, note.body_start, len(text))
    del found[MOST_PASSAGES // 2 : -MOST_PASSAGES // 2]
    return [(each.start, number_of(words := text[each.start : each.end]), words) for each in found]
