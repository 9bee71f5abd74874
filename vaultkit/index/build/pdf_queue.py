"""Works through the PDFs that wait to be read. No lock is needed while one is being read."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from time import monotonic
from typing import TYPE_CHECKING

from vaultkit.index.build.files import is_as_seen, read_as_seen
from vaultkit.index.build.past_files import remember_filters, stored_at
from vaultkit.index.build.pdf import table
from vaultkit.index.build.pdf.extract import MAX_PDF_BYTES, Extract
from vaultkit.index.schema import NOW
from vaultkit.index.sidecar import Catalog
from vaultkit.notes.note import Problem
from vaultkit.store import Store

if TYPE_CHECKING:
    from vaultkit.index.build.pdf.extractor import Extraction, Extractor

_TOO_LARGE = Problem("too_large", f"is over {MAX_PDF_BYTES >> 20} MB, so it is known by name only")
_WAITING = """SELECT blob FROM pdfs INDEXED BY pdfs_waiting
    CROSS JOIN versions INDEXED BY versions_attached USING (blob)
    WHERE pages IS NULL AND kind = 'attachment' ORDER BY last DESC"""
_LATEST = """SELECT path, first, last FROM versions INDEXED BY versions_attached
    WHERE kind = 'attachment' AND blob = ? ORDER BY last DESC, first"""


class PdfQueue:
    def __init__(
        self, db: Catalog, store: Store, changing: Callable[[], AbstractContextManager[None]]
    ) -> None:
        self._db, self._store, self._changing = db, store, changing
        self._extractor: Extractor | None = None
        self._running: Extraction | None = None

    def waiting(self) -> list[str]:
        """Their blobs, those of the present first."""
        return self._db.column(_WAITING)

    def advance(self, blobs: Iterable[str]) -> "Extraction | None":
        """Saves what has been read, and starts on the first of these that waits. Gives what is running."""
        if running := self._running:
            if running.is_alive():
                return running
            self._save(running.blob, running.extract)
            self._running = None
        for blob in blobs:
            source = self._source(blob) if table.is_waiting(self._db, blob) else None
            if isinstance(source, Problem):
                self._save(blob, Extract(problem=source))
            elif source is not None:
                from vaultkit.index.build.pdf.extractor import Extractor

                self._extractor = self._extractor or Extractor()
                self._running = self._extractor.start(blob, source)
                return self._running
        self.close()
        return None

    def read(self, blobs: Iterable[str], seconds: float | None = None, *, whole: bool = True) -> None:
        """Reads for so long. With `whole`, it also awaits the file that it is at by then."""
        deadline, rest = None if seconds is None else monotonic() + seconds, iter(blobs)
        while running := self.advance(rest):
            running.join(None if whole or deadline is None else max(deadline - monotonic(), 0))
            if deadline is not None and monotonic() >= deadline:
                self.advance(())
                return

    def close(self) -> None:
        if self._extractor:
            self._extractor.close()
        self._running = None

    def _source(self, blob: str) -> bytes | Problem | None:
        """None for an uncommitted file that has changed again, which a later look gets."""
        db, store = self._db, self._store
        path, first, last = db.execute(_LATEST, (blob,)).fetchone()
        if last == NOW and (stamp := store.stamp(path)):
            if stamp[0] > MAX_PDF_BYTES and is_as_seen(db, store, path):
                return _TOO_LARGE
            with suppress(OSError):
                if (data := read_as_seen(db, store, path)) is not None:
                    return data
        if first == NOW:
            return None
        stored = stored_at(db, store, path, blob, first)
        found = next(store.stored_files().read_each([stored]))
        if isinstance(found, bytes):
            return found if len(found) <= MAX_PDF_BYTES else _TOO_LARGE
        with self._changing():
            remember_filters(db, store, locked=stored)
        return Problem("locked", f"is locked: {found.detail}")

    def _save(self, blob: str, extract: Extract) -> None:
        with self._changing():
            table.save(self._db, blob, extract)
