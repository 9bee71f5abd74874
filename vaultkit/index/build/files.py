"""The working tree as the index last saw it."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from hashlib import file_digest, sha1
from typing import TYPE_CHECKING

from vaultkit.config import MAX_FILE_BYTES, Config
from vaultkit.index.build.contents import UNREAD, add_contents, content_key, is_parsed
from vaultkit.index.build.pdf.extract import is_pdf
from vaultkit.index.kinds import PARSED_KINDS, PathRules, ending_of
from vaultkit.index.sidecar import Catalog
from vaultkit.notes.note import Problem
from vaultkit.store import Stamp, Store, blob_id

if TYPE_CHECKING:
    from vaultkit.store.filters import Filters

# A file saved again in the same tick as our look keeps its stamp, so a fresh one is looked at again.
# The coarsest disks tick every two seconds.
_TICK_NS, _AHEAD_NS = 2 * 10**9, 60 * 10**9
Progress = Callable[[str, int, int], None]  # what is being done, steps done, steps in all


def differing(db: Catalog, store: Store, places: Iterable[str] | None) -> dict[str, Stamp | None]:
    """The files at or under `places` (None: anywhere) that may have changed; no stamp means gone."""
    columns = "SELECT path, iif(fresh, NULL, stamp) FROM files"
    if places is None:
        found, known = store.scan(), dict(db.execute(columns))
    else:
        found, known = {}, {}
        for place in places:
            stamp = store.stamp(place)
            found.update({place: stamp} if stamp else store.scan(place))
            # "0" is the character after "/".
            known.update(
                db.execute(f"{columns} WHERE path = ?1 OR path > ?1 || '/' AND path < ?1 || '0'", (place,))
            )
    changed: dict[str, Stamp | None] = dict.fromkeys(known.keys() - found.keys())
    changed.update(
        (path, stamp)
        for path, stamp in found.items()
        if known.get(path) != hash(stamp)
        and not (path in known and _is_fresh_and_same(db, store, path, stamp))
    )
    return changed


def _is_fresh_and_same(db: Catalog, store: Store, path: str, stamp: Stamp) -> bool:
    """Whether a recently saved file still holds what was indexed. If so, no lock need be taken."""
    indexed = "SELECT blob FROM files WHERE path = ? AND stamp = ?"
    blob = _is_fresh(stamp) and db.one(indexed, path, hash(stamp))
    return bool(blob) and _look(store.read_scanned, path, stamp)[0] == blob


def _is_fresh(stamp: Stamp) -> bool:
    """Whether it was saved within the last tick, or a little ahead: a file server's clock may be fast."""
    return -_AHEAD_NS < time.time_ns() - stamp[1] < _TICK_NS


def is_as_seen(db: Catalog, store: Store, path: str) -> bool:
    stamp = store.stamp(path)
    return bool(db.one("SELECT stamp FROM files WHERE path = ?", path) == (stamp and hash(stamp)))


def read_as_seen(db: Catalog, store: Store, path: str) -> bytes | None:
    """None if the file has changed since."""
    data = store.read_scanned(path) or b""
    return data if blob_id(data) == db.one("SELECT blob FROM files WHERE path = ?", path) else None


def _lock_test(store: Store) -> Callable[[str, bytes], bool]:
    """Tells whether a file holds what a filter stores, such as ciphertext."""

    @cache
    def filters() -> "Filters":
        from vaultkit.store.filters import Filters

        return Filters(store)

    return lambda path, data: filters().is_locked(store.prefix + path, data)


def record_files(
    db: Catalog,
    read: Callable[[str], bytes | None],
    rules: PathRules,
    config: Config,
    stamps: Mapping[str, Stamp | None],
    progress: Progress,
    store: Store | None = None,
) -> list[str]:
    """Updates `files` and parses new texts. Gives the paths whose content did change.

    Without a `store`, they are a write's staged files, which are not on disk.
    """
    changed: list[str] = []
    is_locked = _lock_test(store) if store else None

    def unparsed() -> Iterator[tuple[str, bytes | Problem]]:
        for done, (path, stamp) in enumerate(stamps.items()):
            progress("Reading notes", done, len(stamps))
            kind = rules.kind(path)
            is_extracted = kind == "attachment" and is_pdf(path)
            is_base = kind == "attachment" and ending_of(path) == ".base"
            wanted = kind in PARSED_KINDS or is_extracted or is_base or path.endswith(".gitignore")
            fresh = bool(wanted and stamp and _is_fresh(stamp))
            blob, data = _look(read, path, stamp) if stamp and wanted else ("" if stamp else None, None)
            if blob == "too_large" and is_extracted and store:
                blob, fresh = _blob_of_large(store, path), False
            if data and is_locked and is_locked(path, data):
                blob, data = "locked", None
            if blob != db.one("SELECT blob FROM files WHERE path = ?", path):
                changed.append(path)
            if stamp is None or blob is None:
                db.execute("DELETE FROM files WHERE path = ?", (path,))
                continue
            plain = blob_id(data.replace(b"\r\n", b"\n")) if data and b"\r\n" in data else None
            row = (path, hash(stamp), fresh, blob, plain, stamp[0], stamp[1] / 1e9)
            db.execute("INSERT OR REPLACE INTO files VALUES (?,?,?,?,?,?,?)", row)
            if not is_parsed(db, key := content_key(kind, blob)):
                yield key, UNREAD[blob] if data is None else data

    add_contents(db, unparsed(), config)
    return changed


def _blob_of_large(store: Store, path: str) -> str:
    """A blob id, or a key of UNREAD, without holding the file in memory."""
    from vaultkit.store.filters import is_placeholder

    try:
        with open(store.root / path, "rb") as file:
            if is_placeholder(file.peek()):
                return "locked"
            header = b"blob %d\0" % os.fstat(file.fileno()).st_size
            return file_digest(file, lambda: sha1(header, usedforsecurity=False)).hexdigest()
    except OSError:
        return "unreadable"


def _look(read: Callable[[str], bytes | None], path: str, stamp: Stamp) -> tuple[str | None, bytes | None]:
    if stamp[0] > MAX_FILE_BYTES:
        return "too_large", None
    try:
        data = read(path)
    except OSError:
        return "unreadable", None
    return (None, None) if data is None else (blob_id(data), data)
