"""A note's text as passages: paragraphs, and the items, lines or sentences of those that are long."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from msgspec import Struct

from vaultkit.notes.note import Note

LONGEST = 600  # bytes, about
SHORTEST_ITEM = 40  # a shorter item of a list says little without the next one
_PARAGRAPH = re.compile(r"(?:^[ \t]*)?\S.*(?:\n[ \t]*\S.*)*", re.MULTILINE)
_ITEM = re.compile(r"\n(?=(?:[-*+]|\d+[.)]) )")
# The best place for a cut comes first.
_BREAKS = [re.compile(rf"(?s).*{mark}") for mark in (r"\n", r"(?:[.!?؟।] |[。！？])", " ")]
_FENCE = re.compile(r"^[ \t>]*(`{3,}|~{3,})", re.MULTILINE)
_RULE = re.compile(r"[-*_ \t]+")
_UNDERLINE = re.compile(r"(?:=+|-+)[ \t]*$", re.MULTILINE)


class Passage(Struct, frozen=True, gc=False):
    start: int
    end: int
    section: int  # how many headings stand above it


def passages(note: Note, text: str, start: int, end: int) -> list[Passage]:
    """Those between two offsets of the body. Headings belong to none."""
    section, found = bisect_right(note.headings, start, key=lambda heading: heading.start), list[Passage]()
    while start < end:
        stop = min(note.headings[section].start, end) if section < len(note.headings) else end
        if section and note.headings[section - 1].start == start:
            start = _below_heading(text, start, stop)
        for paragraph in _PARAGRAPH.finditer(text, start, stop):
            for first, last in () if _RULE.fullmatch(paragraph[0]) else _parts(text, *paragraph.span()):
                if found and found[-1].section == section and _leads_in(text, found[-1], last):
                    first = found.pop().start
                found.append(Passage(first, last, section))
        start, section = stop, section + 1
    return found


def last_break(text: str, start: int, end: int) -> int:
    """The best place for a cut between two offsets: the last line's start, else sentence's, else word's."""
    cuts = (each.match(text, start, end) for each in _BREAKS)
    return next((cut.end() for cut in cuts if cut), end)


def _leads_in(text: str, passage: Passage, end: int) -> bool:
    """One that ends in a colon, or inside a code block, says little without what follows."""
    if end - passage.start > LONGEST:
        return False
    words, opened = text[passage.start : passage.end], ""
    for fence in _FENCE.findall(words) if "```" in words or "~~~" in words else ():
        opened = "" if opened and fence.startswith(opened) else opened or fence
    return bool(opened) or words.rstrip("*_").endswith((":", "："))


def _below_heading(text: str, start: int, stop: int) -> int:
    below = text.find("\n", start, stop) + 1 or stop
    underline = not text[start:below].lstrip().startswith("#") and _UNDERLINE.match(text, below, stop)
    return underline.end() if underline else below


def _parts(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    if end - start <= LONGEST // 4:
        yield start, end
        return
    # A character of most other scripts takes two or three bytes, and says about as much more.
    sample = text[start : min(end, start + LONGEST)]
    longest = LONGEST * len(sample) // len(sample.encode(errors="replace"))
    is_long = end - start > longest
    while start < end:
        stop = end
        if is_long and (item := _ITEM.search(text, start + SHORTEST_ITEM, min(start + longest, end))):
            stop = item.end()
        elif end - start > longest:
            stop = last_break(text, start + longest // 3, start + longest)
        if kept := len(text[start:stop].rstrip()):
            yield start, start + kept
        start = stop
