"""How two texts differ, word by word."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal

from msgspec import Struct

# A word takes the space before it, so spaces alone never match. Chinese and Japanese go by character.
_WORD = r" ?(?:[^\W\u3040-\u30ff\u3400-\u9fff]+|\S)|\s"
# The best alignment takes a bit of memory for each pair of items.
_MOST_PAIRS = 400_000_000
_MOST_WORDS = 20_000
_CONTEXT = 60

Kind = Literal["equal", "added", "removed"]


class Piece(Struct, frozen=True):
    kind: Kind
    text: str


def word_diff(before: str, after: str) -> list[Piece]:
    """The equal and removed pieces join to `before`; the equal and added ones, to `after`."""
    pieces: list[Piece] = []
    for gone, come, kept in _compared(before.splitlines(True), after.splitlines(True)):
        old, new = (re.findall(_WORD, gone), re.findall(_WORD, come)) if gone and come else ([], [])
        by_word = 0 < len(old) <= _MOST_WORDS and len(new) <= _MOST_WORDS
        for removed, added, equal in _compared(old, new) if by_word else [(gone, come, "")]:
            pieces += Piece("removed", removed), Piece("added", added), Piece("equal", equal)
        pieces.append(Piece("equal", kept))
    filled = groupby((piece for piece in pieces if piece.text), key=lambda piece: piece.kind)
    return [Piece(kind, "".join(piece.text for piece in group)) for kind, group in filled]


def marked_up(pieces: Sequence[Piece]) -> str:
    """As `git diff --word-diff` marks it, with a little of the text around each change."""
    parts = []
    for number, piece in enumerate(pieces):
        text = piece.text
        if piece.kind != "equal":
            start, end = ("{+", "+}") if piece.kind == "added" else ("[-", "-]")
            lead, words, trail = text.partition(text.strip("\n") or text)
            parts.append(lead + start + words + end + trail)
            continue
        head = text[:_CONTEXT] if number else ""
        tail = text[-_CONTEXT:] if number < len(pieces) - 1 else ""
        parts.append(text if len(text) <= len(head + tail) + 10 else f"{head} … {tail}")
    return "".join(parts).strip()


def matching_runs(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int, int]]:
    """(start in old, start in new, length), in order. The last is empty and marks both ends."""
    from rapidfuzz.distance import Indel, Levenshtein

    measure = Indel if len(old) * len(new) <= _MOST_PAIRS else Levenshtein
    return [(run.a, run.b, run.size) for run in measure.editops(old, new).as_matching_blocks()]


def _compared(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    """What was removed, what was added, and what follows unchanged."""
    was = now = 0
    for start, new_start, size in matching_runs(old, new):
        yield "".join(old[was:start]), "".join(new[now:new_start]), "".join(old[start : start + size])
        was, now = start + size, new_start + size
