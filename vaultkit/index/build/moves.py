"""Moves that git does not see: of a note edited on the way, or one that two devices moved differently."""

from collections.abc import Iterator
from functools import cache, partial

from vaultkit.errors import VaultError
from vaultkit.index.build.past_files import read_past
from vaultkit.index.sidecar import Catalog
from vaultkit.notes.resemblance import Candidates, Pairs, is_move, resembles, word_pairs
from vaultkit.notes.resolution import name_key
from vaultkit.store import Recorded, Store

_LAST_CHANGE = "SELECT blob, position FROM changes WHERE path = ? ORDER BY position DESC LIMIT 1"


def with_edited_moves(db: Catalog, store: Store, position: int, changes: list[Recorded]) -> list[Recorded]:
    """git misses the move of a short note that gained a line."""
    moved = {each.previous for each in changes}
    notes = [each for each in changes if each.path.lower().endswith(".md") and each.path not in moved]
    added = [each for each in notes if each.blob and not each.previous]
    if not added or not (texts := _removed_texts(db, store, notes)):
        return changes
    candidates, previous = Candidates(texts), {}
    for each in added:
        if not db.one(_LAST_CHANGE, each.path):
            pairs = pairs_at(db, store, each.path, each.blob or "", position)
            near = (old for old in candidates.near(pairs) if old in texts)
            if path := next((old for old in near if is_move(texts[old], pairs)), None):
                previous[each.path] = path
                del texts[path]
    return [Recorded(each.path, each.blob, previous.get(each.path, each.previous)) for each in changes]


def forks(db: Catalog, store: Store, position: int, merged: list[Recorded]) -> Iterator[tuple[str, str]]:
    """(removed path, kept path) where a merge ends one of the two paths that a note had on its two sides."""
    texts = _removed_texts(db, store, merged)
    for kept in merged if texts else ():
        if kept.blob:
            pairs = cache(partial(pairs_at, db, store, kept.path, kept.blob, position))
            for path, text in texts.items():
                if name_key(path) == name_key(kept.path) or resembles(text, pairs()):
                    yield path, kept.path


def pairs_at(db: Catalog, store: Store, path: str, blob: str, position: int) -> Pairs:
    try:
        return word_pairs(read_past(db, store, path, blob, position))
    except VaultError:  # It is locked, as the indexer says elsewhere.
        return frozenset()


def _removed_texts(db: Catalog, store: Store, changes: list[Recorded]) -> dict[str, Pairs]:
    last = {each.path: db.execute(_LAST_CHANGE, (each.path,)).fetchone() for each in changes if not each.blob}
    return {path: pairs_at(db, store, path, *row) for path, row in last.items() if row and row[0]}
