"""Vectors by blob id: in a database that processes share, and in one matrix in memory."""

import sqlite3
from collections.abc import Iterator, Mapping, Set
from hashlib import sha1
from pathlib import Path

import numpy as np

from vaultkit.index.vectors.model import Vector, model_name

# A byte for each number. Those of a unit vector with hundreds of dimensions stay well under 127 / SCALE.
SCALE = 300
ROWS_AT_ONCE = 4096


class Vectors:
    def __init__(self, folder: Path, keep: Set[str] | None) -> None:
        """Drops the vectors of blobs outside `keep`: none may outlive a text that was never committed."""
        file = folder / f"vectors-{sha1(model_name().encode()).hexdigest()[:8]}.db"
        self._db = sqlite3.connect(file, timeout=30, check_same_thread=False)
        self._db.executescript(
            """PRAGMA synchronous = OFF;
            CREATE TABLE IF NOT EXISTS vectors (
                id INTEGER PRIMARY KEY AUTOINCREMENT, blob TEXT UNIQUE, starts BLOB, numbers BLOB)"""
        )
        if keep is not None:
            stale = [row for row in self._db.execute("SELECT blob FROM vectors") if row[0] not in keep]
            with self._db:
                self._db.executemany("DELETE FROM vectors WHERE blob = ?", stale)
        self._last_read = 0
        self._blobs: set[str] = set()
        self._rows: list[tuple[str, int]] = []  # a blob, and a passage's offset in it
        self._numbers = bytearray()

    def blobs(self) -> Set[str]:
        """Those that any process has embedded."""
        news = self._db.execute("SELECT * FROM vectors WHERE id > ? ORDER BY id", (self._last_read,))
        for id, blob, starts, numbers in news:
            self._last_read = id
            self._blobs.add(blob)
            self._rows += [(blob, start) for start in np.frombuffer(starts, "<u4").tolist()]
            self._numbers += numbers
        return self._blobs

    def add(self, embedded: Mapping[str, list[tuple[int, Vector]]]) -> None:
        rows = []
        for blob, pieces in embedded.items():
            starts = np.array([start for start, _ in pieces], "<u4")
            numbers = np.rint(np.array([vector for _, vector in pieces]) * SCALE).clip(-127, 127).astype("i1")
            rows.append((blob, starts.tobytes(), numbers.tobytes()))
        with self._db:
            self._db.executemany("INSERT OR IGNORE INTO vectors VALUES (NULL, ?, ?, ?)", rows)

    def nearest(self, vector: Vector, floor: float) -> Iterator[dict[str, tuple[float, int]]]:
        """Ever larger batches of blobs, the nearest first, each with its best passage's cosine and offset."""
        self.blobs()
        if not self._rows:
            return
        cosines = self._cosines(vector)
        above = np.flatnonzero(cosines > floor)
        order, size = above[np.argsort(-cosines[above])], 64
        while len(order):
            # Backwards, so that a blob's best passage is the one that stays.
            rows = [(self._rows[row], float(cosines[row])) for row in order[:size][::-1]]
            yield {blob: (cosine, start) for (blob, start), cosine in rows}
            order, size = order[size:], size * 4

    def close(self) -> None:
        self._db.close()

    def _cosines(self, vector: Vector) -> Vector:
        matrix = np.frombuffer(self._numbers, "i1").reshape(len(self._rows), -1)
        # In slices, so that the matrix is never held as floats.
        starts = range(0, len(matrix), ROWS_AT_ONCE)
        return np.concatenate(
            [matrix[at : at + ROWS_AT_ONCE].astype("f4") @ (vector / SCALE) for at in starts]
        )
