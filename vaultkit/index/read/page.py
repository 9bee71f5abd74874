"""Which part of a list a caller wants."""

from collections.abc import Sequence
from typing import TypeVar

from msgspec import Struct

from vaultkit.results import ItemT, Listing

T = TypeVar("T")


class Page(Struct, frozen=True):
    limit: int | None = None  # as the caller gave it
    offset: int = 0
    default: int | None = None  # None is everything

    @property
    def size(self) -> int | None:
        return self.default if self.limit is None else self.limit

    def cut(self, everything: Sequence[T]) -> Sequence[T]:
        return everything[self.offset : None if self.size is None else self.offset + self.size]

    def listing(self, items: Sequence[ItemT], not_valid: int = 0) -> Listing[ItemT]:
        return Listing(items=list(self.cut(items)), total=len(items), not_valid=not_valid, offset=self.offset)
