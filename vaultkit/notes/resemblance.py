"""Whether one text lives on in another, going by their pairs of neighbouring words."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from itertools import pairwise
from typing import Generic, TypeVar
from zlib import crc32

Key = TypeVar("Key", bound=Hashable)
Pairs = frozenset[int]

# Fewer shared pairs than this can be chance.
TELLING_PAIRS = 3
_KEPT_IN_A_MOVE = 0.8
BYTES_COMPARED = 32_000
# A pair that more candidates than this have is boilerplate, and tells none from another.
_MOST_HOLDERS = 20
_FRONTMATTER = re.compile(r"(?s)\A---\r?\n.*?\n---[ \t]*\r?(?:\n|\Z)")


def word_pairs(data: bytes, *, with_frontmatter: bool = False) -> Pairs:
    """By default of the body, if there is one: unrelated notes have much of their frontmatter in common."""
    text = data[:BYTES_COMPARED].decode("utf-8-sig", errors="replace").lower()
    compared = text if with_frontmatter else _FRONTMATTER.sub("", text)
    words = re.findall(r"\w+", compared) or re.findall(r"\w+", text)
    return frozenset(crc32(f"{one} {other}".encode()) for one, other in pairwise(("", *words)))


def resembles(old: Pairs, new: Pairs) -> bool:
    """Whether most of the old text is in the new one, or most of the new one comes from the old."""
    shared = len(old & new)
    return 2 * shared > len(old) or (2 * shared > len(new) and shared >= TELLING_PAIRS)


def is_move(removed: Pairs, added: Pairs) -> bool:
    """A new file is a removed note if it holds most of that note, whatever else was added."""
    return len(removed & added) >= _KEPT_IN_A_MOVE * len(removed)


class Candidates(Generic[Key]):
    """Texts among which to find those that may resemble another, without comparing it with each."""

    def __init__(self, texts: Mapping[Key, Pairs]) -> None:
        self._holders: dict[int, list[Key]] = defaultdict(list)
        for key, pairs in texts.items():
            for pair in pairs:
                self._holders[pair].append(key)

    def shared(self, pairs: Pairs) -> Counter[Key]:
        """How many of these pairs each text has, boilerplate aside."""
        holders = (self._holders[pair] for pair in pairs & self._holders.keys())
        return Counter(key for keys in holders if len(keys) <= _MOST_HOLDERS for key in keys)

    def near(self, pairs: Pairs) -> Iterator[Key]:
        """Those with the most in common come first."""
        return (key for key, _ in self.shared(pairs).most_common(_MOST_HOLDERS))
