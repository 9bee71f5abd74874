"""The blocks that `^id` names: a paragraph, a list item, or the table, quote or list above the id."""

import re

from vaultkit.notes.blocks import Span, scan_blocks
from vaultkit.notes.syntax import BLOCK_ID, LIST_MARKER
from vaultkit.notes.text import line_end, line_start

_ID = re.compile(rf"\^(?<![^\s\]|]\^)({BLOCK_ID})[ \t|]*+$", re.MULTILINE)
_ITEM = re.compile(rf"([ \t]*+){LIST_MARKER}[ \t]")
_HEADING = re.compile(r"#{1,6}[ \t]")


def block_ids(text: str, start: int) -> dict[str, Span]:
    """Where each id is written, by the id in lower case. Of twins the first counts."""
    found: dict[str, Span] = {}
    for span in scan_blocks(text, start)[0] if "^" in text else ():
        for each in _ID.finditer(text, *span):
            found.setdefault(each[1].lower(), (each.start(), each.end(1)))
    return found


def block_span(text: str, start: int, id: str) -> Span | None:
    """The lines of the block, its id included. A list item comes with what is indented under it."""
    if not (written := block_ids(text, start).get(id.lower())):
        return None
    first, end = line_start(text, written[0]), min(line_end(text, written[0]) + 1, len(text))
    stands_alone = not text[first : written[0]].strip()
    if stands_alone:
        above = start + len(text[start:first].rstrip())
        prose = scan_blocks(text, start)[0]
        if not any(begin < above <= stop for begin, stop in prose):
            return max((stop for _, stop in prose if stop < above), default=start), end  # a code block
        first = max(line_start(text, above), start)
    while not _HEADING.match(text, first):
        if not stands_alone and (item := _ITEM.match(text, first)):
            deeper = re.compile(rf"(?:\n*+{item[1]}[ \t]++[^\n]++\n?)*+").match(text, end)
            return first, deeper.end() if deeper else end
        previous = line_start(text, first - 1) if first > start else first
        line = text[previous:first].strip()
        if not line or _HEADING.match(line) or line.startswith(("```", "~~~")):
            break
        first = previous
    return first, end
