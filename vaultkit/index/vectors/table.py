"""Vectors by the hash of their passage: in a database that processes share, and in one matrix in memory."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping, Set
from hashlib import sha1
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vaultkit.index.vectors.model import Vector, model_name

Texts = dict[str, list[tuple[int, int, str]]]  # by blob, each passage's offset, hash and words
Span = tuple[str, int, int]  # a passage: its text's blob, its start and its end
Places = NDArray[np.int64]  # for each passage of a text: its offset, and its row of the matrix

# A byte for each number. Those of a unit vector with hundreds of dimensions stay well under 127 / SCALE.
SCALE = 300
ROWS_AT_ONCE = 4096
FEW_PASSAGES = 16
MANY_PASSAGES = 20  # enough to say what they have in common
EXAMPLES, EXAMPLES_WEIGHT = 5, 0.5
NEARER_SHARE = 0.4
LENGTH_EFFECT = 0.2  # the more else a passage says, the less near it seems for the same answer


class Vectors:
    def __init__(self, folder: Path) -> None:
        file = folder / f"vectors-{sha1(model_name().encode()).hexdigest()[:8]}.db"
        self._db = sqlite3.connect(file, timeout=30, check_same_thread=False)
        self._db.executescript(
            """PRAGMA synchronous = OFF;
            CREATE TABLE IF NOT EXISTS vectors (
                id INTEGER PRIMARY KEY AUTOINCREMENT, passage INTEGER UNIQUE, numbers BLOB);
            CREATE TABLE IF NOT EXISTS texts (
                id INTEGER PRIMARY KEY AUTOINCREMENT, blob TEXT UNIQUE, passages BLOB)"""
        )
        self._last_vector = self._last_text = self._height = 0
        self._rows: dict[int, int] = {}  # by the passage's hash
        self._numbers = bytearray()
        self._places: dict[str, Places] = {}  # by blob
        self._all_places: tuple[list[str], NDArray[np.int64], Places] | None = None

    def prune(self, known: Set[str], present: Set[str]) -> None:
        """No vector may outlive a text that was never committed. An old version of a long note keeps its
        vectors but not the list of them, which is quickly made again."""
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            texts = {
                blob: _unpacked(data) for blob, data in self._db.execute("SELECT blob, passages FROM texts")
            }
            unknown = texts.keys() - known
            old = {blob for blob in texts.keys() - present if len(texts[blob]) > FEW_PASSAGES}
            self._db.executemany("DELETE FROM texts WHERE blob = ?", [(blob,) for blob in unknown | old])
            unused = {number for blob in unknown for number in texts[blob][:, 1].tolist()}
            for blob in texts.keys() - unknown - old if unused else ():
                unused.difference_update(texts[blob][:, 1].tolist())
            self._db.executemany("DELETE FROM vectors WHERE passage = ?", [(number,) for number in unused])

    def blobs(self) -> Set[str]:
        """Those that any process has embedded."""
        with self._db:
            self._db.execute("BEGIN")
            for id, passage, numbers in self._news("vectors", self._last_vector):
                self._last_vector, self._rows[passage] = id, self._height
                self._height += 1
                self._numbers += numbers
            for id, blob, data in self._news("texts", self._last_text):
                places = [(start, self._rows[passage]) for start, passage in _unpacked(data).tolist()]
                self._places[blob] = np.array(places, np.int64).reshape(-1, 2)
                self._last_text, self._all_places = id, None
        return self._places.keys()

    def lacking(self, texts: Texts) -> dict[int, str]:
        """The passages that have no vector yet, by hash."""
        self.blobs()
        return {
            number: words for each in texts.values() for _, number, words in each if number not in self._rows
        }

    def add(self, texts: Texts, embedded: Mapping[int, Vector]) -> None:
        vectors = {
            number: np.rint(vector * SCALE).clip(-127, 127).astype("i1").tobytes()
            for number, vector in embedded.items()
        }
        # Another process may have pruned a vector that this one remembers.
        for number in {number for each in texts.values() for _, number, _ in each} & self._rows.keys():
            vectors[number] = self._matrix()[self._rows[number]].tobytes()
        whole = [
            (blob, np.array([passage[:2] for passage in each], "<i8").tobytes())
            for blob, each in texts.items()
            if all(number in vectors for _, number, _ in each)
        ]
        with self._db:
            self._db.executemany("INSERT OR IGNORE INTO vectors VALUES (NULL, ?, ?)", vectors.items())
            self._db.executemany("INSERT OR IGNORE INTO texts VALUES (NULL, ?, ?)", whole)

    def compared(self, vector: Vector) -> "Comparison":
        self.blobs()
        if not self._all_places:
            owners = np.repeat(
                np.arange(len(self._places)), [len(each) for each in self._places.values()] or 0
            )
            places = np.concatenate([np.empty((0, 2), np.int64), *self._places.values()])
            self._all_places = list(self._places), owners, places
        matrix = self._matrix()
        # In slices, so that the matrix is never held as floats.
        starts = range(0, len(matrix), ROWS_AT_ONCE)
        slices = [matrix[at : at + ROWS_AT_ONCE].astype("f4") @ (vector / SCALE) for at in starts]
        cosines = np.concatenate([np.empty(0, "f4"), *slices])
        return Comparison(vector, self._matrix, cosines, self._places, *self._all_places)

    def close(self) -> None:
        self._db.close()

    def _news(self, table: str, last: int) -> sqlite3.Cursor:
        return self._db.execute(f"SELECT * FROM {table} WHERE id > ? ORDER BY id", (last,))

    def _matrix(self) -> NDArray[np.int8]:
        rows = self._height
        return np.frombuffer(self._numbers, "i1").reshape(rows, -1 if rows else 0)


class Comparison:
    """How near each passage is to one vector."""

    def __init__(
        self,
        vector: Vector,
        matrix: Callable[[], NDArray[np.int8]],  # no view of it is kept, since it could then not grow
        cosines: Vector,
        by_blob: dict[str, Places],
        blobs: list[str],
        owners: NDArray[np.int64],
        places: Places,
    ) -> None:
        self._vector, self._matrix, self._cosines, self._by_blob = vector, matrix, cosines, by_blob
        self._blobs, self._owners, self._places = blobs, owners, places

    def has(self, blob: str) -> bool:
        return blob in self._by_blob

    def among(self, passages: list[Span], leaning: Vector, floor: float) -> list[float | None]:
        """From 0 to 1, or None without a vector. Of many, only the nearer ones have more than 0.

        `leaning` is added to the vector that they are compared with.
        """
        blobs = {blob for blob, _, _ in passages} & self._by_blob.keys()
        known = {(blob, start): row for blob in blobs for start, row in self._by_blob[blob].tolist()}
        rows = np.array([known.get(each[:2], len(self._cosines)) for each in passages], np.int64)
        has_vector = rows < len(self._cosines)
        rows, closeness = rows[has_vector], np.zeros(len(passages))
        vectors, question = self._matrix()[rows].astype("f4"), self._vector + leaning
        question /= np.linalg.norm(question)
        above = vectors @ (question / SCALE) - floor
        if len(set(rows.tolist())) > MANY_PASSAGES:
            told_apart = _told_apart(vectors, question)
            told_apart *= np.array([end - start for _, start, end in passages])[has_vector] ** LENGTH_EFFECT
            above = np.where(above > 0, told_apart - np.quantile(told_apart, 1 - NEARER_SHARE), 0)
        if (best := above.max(initial=0)) > 0:
            closeness[has_vector] = above.clip(0) / best
        return [float(own) if has else None for own, has in zip(closeness, has_vector, strict=True)]

    def within(self, blob: str, count: int, floor: float) -> list[int]:
        """The offsets of a text's nearest passages."""
        if not self.has(blob):
            return []
        offsets, rows = self._by_blob[blob].T
        cosines = self._cosines[rows]
        return [int(offsets[at]) for at in np.argsort(-cosines)[:count] if cosines[at] > floor]

    def nearest(self, floor: float) -> Iterator[dict[str, tuple[float, int]]]:
        """Ever larger batches of blobs, the nearest first, each with its best passage's cosine and offset."""
        cosines = self._cosines[self._places[:, 1]]
        above = np.flatnonzero(cosines > floor)
        order, size = above[np.argsort(-cosines[above])], 64
        while len(order):
            # Backwards, so that a blob's best passage is the one that stays.
            yield {
                self._blobs[self._owners[at]]: (float(cosines[at]), int(self._places[at, 0]))
                for at in order[:size][::-1]
            }
            order, size = order[size:], size * 4


def _told_apart(vectors: Vector, question: Vector) -> Vector:
    """Nearness without what all have in common, such as a chat's tone. The nearest ones then join the
    question as examples of an answer (Rocchio's feedback)."""
    vectors = vectors - vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)
    examples = vectors[np.argsort(-(vectors @ question))[:EXAMPLES]]
    return np.asarray(vectors @ (question + EXAMPLES_WEIGHT * examples.mean(axis=0)), "f4")


def _unpacked(data: bytes) -> NDArray[np.int64]:
    """For each passage of a text, its offset and its hash."""
    return np.frombuffer(data, "<i8").reshape(-1, 2)
