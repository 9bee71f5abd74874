"""The section of a note that answers a query best, and a few words from it."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from functools import cache
from itertools import groupby, islice

from msgspec import Struct

from vaultkit.index.text.pieces import spans_of
from vaultkit.index.text.spellings import indexed_tokens
from vaultkit.index.text.words import bare, is_unspaced, tokens
from vaultkit.notes.note import Note

SNIPPET_BYTES = 170
LEAD_IN = 50  # characters before the first match, at most
MAX_PLACES = 200
MAX_BLOCKS = 200
MAX_PIECES = 50
_BLOCK = re.compile(r".{1,2000}[^\n]{0,500}", re.DOTALL)
_STEP = 16
_ANY_MARKS = r"[^\w\s]*"
# What a word's first, second and further mentions add to a section. In its heading, it counts as three.
_GAINS = (0.55, 0.16, 0.08, 0.04, 0.03, 0.02, 0.01)
_IN_HEADING = sum(_GAINS[:3])

Place = tuple[int, int]  # an offset in the text, and which of the sought stands there


class Sought(Struct, frozen=True):
    """One word of a query."""

    forms: dict[str, float]  # how close each is; a phrase has spaces between its tokens
    weight: float
    typos: int = 0
    whole: bool = True

    def near_forms(self, words: list[str]) -> list[str]:
        """Those that are within its number of typos."""
        from rapidfuzz.distance import OSA

        [typed] = self.forms
        return [word for word in set(words) if OSA.distance(word, typed) <= self.typos]

    def or_else(self, other: "Sought") -> "Sought":
        """The same word in two spellings."""
        return Sought(other.forms | self.forms, self.weight if self.forms else other.weight)


class Snippet(Struct, frozen=True):
    heading: str | None
    text: str


class Snippets:
    """This is most of what a search costs, so ASCII words are looked for with bytes.find."""

    def __init__(self, sought: list[Sought]) -> None:
        self._sought = sought
        self._weights = [each.weight for each in sought]
        self._ascii: list[tuple[int, bytes, tuple[bytes, ...]]] = []  # which, a start, and its forms
        self._others: list[tuple[int, Sought]] = []
        for which, each in enumerate(sought):
            if not each.forms:
                continue
            if each.typos or not all(map(str.isascii, each.forms)):
                self._others.append((which, each))
            else:
                forms = [f" {form}{' ' if each.whole else ''}".encode() for form in sorted(each.forms)]
                for start, alike in groupby(forms, lambda form: form[:5]):
                    self._ascii.append((which, start, tuple(alike)))

    def of(self, note: Note, text: str, near: int | None = None, pieces: Collection[int] = ()) -> Snippet:
        """`near` is where to look if no word of the query is in the body. `pieces` match, the best first."""
        places, start = self._places(text), note.body_start
        # The look at the whole text gives up early, which would favour the first pages of a book.
        if pieces and (not places or len(places) >= MAX_PLACES):
            places = self._places_in(text, spans_of(text, start), pieces) or places
        in_body = places if places and places[0][0] >= start else [p for p in places if p[0] >= start]
        if not in_body and near is None:
            if places:
                return Snippet(None, _around(text, places[0][0], len("---\n"), start - len("---\n")))
            return Snippet(None, _around(text, start, start, len(text)))
        starts = [start, *[heading.start for heading in note.headings], len(text)]
        section, inside = self._best_section(text, starts, in_body or [(near or start, -1)])
        start, end = starts[section], starts[section + 1]
        if not section:
            return Snippet(None, _around(text, self._best_offset(inside), start, end))
        # The heading is shown anyway, so the snippet starts below it if anything stands there.
        if (below := text.find("\n", start, end) + 1) and text[below : min(end, below + 40)].strip():
            start = below
            inside = [place for place in inside if place[0] >= below] or [(below, -1)]
        return Snippet(note.headings[section - 1].text, _around(text, self._best_offset(inside), start, end))

    def _places(self, text: str) -> list[Place]:
        places = self._as_written(text)
        return sorted(places) if places else self._as_indexed(text)

    def _places_in(
        self, text: str, spans: dict[int, tuple[int, int]], pieces: Collection[int]
    ) -> list[Place]:
        best = sorted(spans[number] for number in islice(pieces, MAX_PIECES) if number in spans)
        return [(start + at, which) for start, end in best for at, which in self._places(text[start:end])]

    def _as_indexed(self, text: str) -> list[Place]:
        """Slower, but it sees what the index saw: marked letters, parts of names, symbols."""
        forms = [
            (f" {form} " if each.whole else f" {form}", which)
            for which, each in enumerate(self._sought)
            for form in each.forms
        ]

        def present(start: int, end: int) -> set[int]:
            words = f" {' '.join(indexed_tokens(text[start:end]))} "
            return {which for form, which in forms if form in words}

        for block in islice(_BLOCK.finditer(text), MAX_BLOCKS if forms else 0):
            if found := present(*block.span()):
                # The last start from which the block still has them all.
                starts = range(block.start(), block.end(), _STEP)
                lost = bisect_left(starts, True, key=lambda start: present(start, block.end()) != found)
                return [(starts[max(lost - 1, 0)], which) for which in sorted(found)]
        return []

    def _as_written(self, text: str) -> list[Place]:
        places: list[Place] = []
        if self._ascii:
            # One byte for each character, so the offsets agree; the space in front offsets a form's own.
            words = b" %b " % text.encode("latin-1", "replace").translate(_words_only())
            for which, start, forms in self._ascii:
                offset, enough = words.find(start), len(places) + MAX_PLACES
                while offset >= 0 and len(places) < enough:
                    if words.startswith(forms, offset):
                        places.append((offset, which))
                    offset = words.find(start, offset + 1)
        if self._others:
            lowered = text.replace("İ", "i").lower()  # the one letter that would grow
            for which, each in self._others:
                for form in each.near_forms(tokens(text)) if each.typos else each.forms:
                    places += _matches(lowered, form, each.whole, which)
        return places

    def _best_section(self, text: str, starts: list[int], places: list[Place]) -> tuple[int, list[Place]]:
        if len(starts) == 2 or len(places) == 1:
            return bisect_right(starts, places[0][0], hi=len(starts) - 1) - 1, places
        weights, best, best_worth, end = self._weights, 0, -1.0, 0
        for offset, which in places:
            if offset >= end:
                section = bisect_right(starts, offset) - 1
                end, heading_end = starts[section + 1], text.find("\n", starts[section]) if section else 0
                worth, mentions = 0.0, [0] * len(weights)
            if (seen := mentions[which]) < len(_GAINS):
                first_in_heading = not seen and offset < heading_end
                mentions[which] += 3 if first_in_heading else 1
                worth += weights[which] * (_IN_HEADING if first_in_heading else _GAINS[seen])
                if worth > best_worth:
                    best, best_worth = section, worth
        return best, [place for place in places if starts[best] <= place[0] < starts[best + 1]]

    def _best_offset(self, places: list[Place]) -> int:
        """Where a snippet would show the most of what is sought."""
        best, best_worth = places[0][0], 0.0
        present = len({which for _, which in places})
        for index, (offset, _) in enumerate(places if present > 1 else ()):
            end = offset + SNIPPET_BYTES - LEAD_IN
            shown = {which for other, which in places[index : index + 12] if other < end}
            if len(shown) == present:
                return offset
            if (worth := sum(map(self._weights.__getitem__, shown))) > best_worth:
                best, best_worth = offset, worth
        return best


def _matches(text: str, form: str, whole: bool, which: int) -> Iterator[Place]:
    parts = form.split()
    pattern = r"[\W_]*".join(map(_spellings, parts))
    if whole and not is_unspaced(parts[-1]):
        pattern += r"(?![^\W_])"
    anywhere = is_unspaced(parts[0])
    for match in islice(re.finditer(pattern, text), MAX_PLACES):
        before = text[match.start() - 1 : match.start()]
        if anywhere or not before.isalnum() or is_unspaced(before):
            yield match.start(), which


def _spellings(token: str) -> str:
    apart = unicodedata.normalize("NFD", token)  # as macOS spells Korean and voiced kana
    return _ANY_MARKS.join(map(re.escape, token)) if apart == token else f"(?:{token}|{apart})"


@cache
def _words_only() -> bytes:
    """For bytes.translate: Latin-1 letters and digits as their base, anything else as a space."""
    bases = (bare(chr(code)) for code in range(256))
    return bytes(ord(base) if len(base) == 1 and base.isascii() and base.isalnum() else 32 for base in bases)


def _around(text: str, offset: int, start: int, end: int) -> str:
    first = line = text.rfind("\n", start, offset) + 1 or start
    # Other scripts take up to four bytes a character, and the match must still fit.
    earliest = offset - (LEAD_IN if text[max(offset - LEAD_IN, line) : offset].isascii() else LEAD_IN // 2)
    if earliest > line:
        first = text.find(" ", earliest, offset) + 1 or earliest
    last = min(end, first + SNIPPET_BYTES + 20)
    words = " ".join(text[first:last].split())
    shown = words.encode()[:SNIPPET_BYTES].decode(errors="ignore")
    if len(shown) < len(words) or last < end:
        space = shown.rfind(" ", len(shown) - 15)
        shown = (shown[:space] if space > 0 else shown) + "…"
    return shown if first == line else "…" + shown
