"""A long text, cut so that an edit changes only the pieces around it. Versions share the others."""

import re
from hashlib import sha1
from zlib import crc32

from msgspec import Struct

SHORTEST, LONGEST = 600, 1800  # characters
# A piece is indexed with the first words of the next one, so that a phrase is found across the cut.
_OVERLAP = re.compile(r".{0,120}\S{0,80}", re.DOTALL)
_WINDOW = LONGEST + 200
_OPENING = 100
_BREAKS = ("\n#", "\n\n", "\n", " ")  # the best place for a cut comes first


class Piece(Struct, frozen=True):
    number: int  # a hash of the text
    text: str  # with the overlap
    length: int  # without it


class Cutter:
    """It remembers its last text, so that the next version of that costs little more than a comparison."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[str, Piece]] = {}  # by opening: all that the cut depended on

    def cut(self, text: str, start: int) -> list[Piece]:
        pieces, known = [], {}
        while start < len(text):
            opening = text[start : start + _OPENING]
            seen = self._known.get(opening)
            if not (seen and len(seen[0]) == _WINDOW and text.startswith(seen[0], start)):
                window = text[start : start + _WINDOW]
                seen = window, _first_piece(window)
            known[opening] = seen
            pieces.append(seen[1])
            start += seen[1].length
        self._known = known
        return pieces


def spans_of(text: str, start: int) -> dict[int, tuple[int, int]]:
    """Where each piece first stands, by its number."""
    spans: dict[int, tuple[int, int]] = {}
    for piece in Cutter().cut(text, start):
        spans.setdefault(piece.number, (start, start + piece.length))
        start += piece.length
    return spans


def number_of(text: str) -> int:
    return int.from_bytes(sha1(text.encode(errors="replace")).digest()[:7])


def _first_piece(window: str) -> Piece:
    length = len(window) if len(window) <= LONGEST else _cut_in(window)
    overlap = _OVERLAP.match(window, length)
    text = window[: overlap.end() if overlap else length]
    return Piece(number_of(text), text, length)


def _cut_in(window: str) -> int:
    """The text after a break decides, not its offset, so the cuts below an insertion fall where they did."""
    for mark in _BREAKS:
        places, place = [], SHORTEST
        while place := window.find(mark, place, LONGEST) + 1:
            places.append(place)
        if places:
            return min(places, key=lambda at: crc32(window[at : at + _OPENING].encode(errors="replace")))
    return LONGEST
