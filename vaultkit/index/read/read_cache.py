"""What reads have worked out, kept until any file changes."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from vaultkit.index.indexer import Index
from vaultkit.index.schema import NOW

T = TypeVar("T")

_MOST_ENTRIES, _MOST_PASTS = 40_000, 3


class ReadCache(dict[Hashable, Any]):
    def keep(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self:
            value = compute()
            if len(self) > _MOST_ENTRIES:
                self.clear()
            self[key] = value
        return self[key]  # type: ignore[no-any-return]


def cache_at(index: Index, position: int) -> ReadCache:
    by_position = derived(index, "reads", "versions", lambda: {NOW: ReadCache()})
    if position not in by_position and len(by_position) > _MOST_PASTS:
        del by_position[next(each for each in by_position if each != NOW)]
    return by_position.setdefault(position, ReadCache())


def derived(index: Index, name: Hashable, source: str, compute: Callable[[], T]) -> T:
    """Kept for as long as the catalog's mark `source` stays the same."""
    mark, held = index.db.state(source), index.caches.get(name)
    if not held or held[0] != mark:
        held = index.caches[name] = (mark, compute())
    return held[1]
