"""Reads committed files for the index, and records which git filters they were read through."""

from __future__ import annotations

from hashlib import sha1
from typing import TYPE_CHECKING

import msgspec

from vaultkit.index.sidecar import Catalog
from vaultkit.store import Store

if TYPE_CHECKING:
    from vaultkit.store.stored import Stored

# Whether any commit has had a .gitattributes. Most vaults have not, and are spared the search for one.
HAD_ATTRIBUTES = "had_attributes"


def stored_at(db: Catalog, store: Store, path: str, blob: str, position: int) -> Stored:
    from vaultkit.store.stored import Stored

    if not (store.prefix or db.state(HAD_ATTRIBUTES)):
        return Stored(path, blob)
    return Stored(path, blob, db.one("SELECT id FROM commits WHERE position = ?", position))


def read_past(db: Catalog, store: Store, path: str, blob: str, position: int) -> bytes:
    return store.stored_files().read(stored_at(db, store, path, blob, position))


def remember_filters(db: Catalog, store: Store, locked: Stored | None = None) -> None:
    db.set_state("filters", _filter_settings(store))
    if locked:
        db.set_state("locked", msgspec.msgpack.encode(locked))


def filters_changed(db: Catalog, store: Store, *, retry: bool) -> bool:
    """Whether the repository was locked or unlocked since. With `retry`, a locked file is tried again."""
    if not (seen := db.state("filters")):
        return False
    if seen != _filter_settings(store):
        return True
    if not (retry and (locked := db.state("locked"))):
        return False
    from vaultkit.store.stored import Stored

    file = msgspec.msgpack.decode(locked, type=Stored)
    if file.blob not in store.repo or (file.commit and file.commit not in store.repo):
        return True
    return isinstance(next(store.stored_files().read_each([file])), bytes)


def _filter_settings(store: Store) -> str:
    settings = sorted(each for each in store.settings.values.items() if each[0].startswith("filter."))
    return sha1(ascii(settings).encode()).hexdigest()
