"""A body's list items and inline fields, as Dataview reads them."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from vaultkit.notes.blocks import Span
from vaultkit.notes.fields import read_fields
from vaultkit.notes.note import Checkbox, Heading, InlineField, ListItem
from vaultkit.notes.syntax import LIST_MARKER, mask_code
from vaultkit.notes.text import line_end, line_start

# An item, with the lines that carry its text on. A pattern finds "\n" much faster than it finds "^".
_ITEM = re.compile(
    rf"""\n(?P<indent>[ \t>]*+)(?!(?:[-*][ \t]*+){{3,}}$){LIST_MARKER}[ \t]++(?P<text>[^\n]++
    (?:\n[ \t>]*+(?!{LIST_MARKER}(?:[ \t]|$)|\#{{1,6}}[ \t]|[-*_]{{3}}|\|)[^\n]++)*+)""",
    re.MULTILINE | re.VERBOSE,
)
_OUTDENTED = re.compile(r"\n(?:>[ ]?)*+[^ \t\n>]")


def read_items(text: str, prose: Sequence[Span], headings: Sequence[Heading]) -> list[ListItem]:
    items: list[ListItem] = []
    above: list[tuple[int, int]] = []  # the indent and line of each item that may yet get a child
    starts = [heading.start for heading in headings]
    line, counted, ended = 1, 0, 0
    lines = f"\n{text}"  # A match in this starts where its item does in the text.
    for start, end in prose:
        for found in _ITEM.finditer(lines, start, end + 1):
            line += text.count("\n", counted, found.start())
            counted, indent = found.start(), len(found["indent"].expandtabs(4))
            if above and _OUTDENTED.search(text, ended, found.start()):
                above.clear()
            while above and above[-1][0] + 2 > indent:
                above.pop()
            section = bisect_right(starts, found.start())
            own = "\n".join([each.lstrip(" \t>").rstrip() for each in found["text"].split("\n")])
            heading = headings[section - 1].text[:200] if section else None
            items.append(ListItem(own, line, above[-1][1] if above else None, heading))
            above.append((indent, line))
            ended = found.end() - 1
    return items


def read_inline_fields(
    text: str, prose: Sequence[Span], items: Sequence[ListItem], checkboxes: Sequence[Checkbox]
) -> Iterator[InlineField]:
    if "::" not in text:
        return
    boxes = {box.line for box in checkboxes}
    in_tasks = {line for item in items if item.line in boxes for line in item.lines}
    line, counted = 1, 0
    for position, stop in prose:
        while (position := text.find("::", position, stop)) >= 0:
            start, position = line_start(text, position), line_end(text, position)
            line += text.count("\n", counted, start)
            counted, written = start, text[start:position]
            without_code = mask_code(written)
            for field in read_fields(without_code, 0, len(written)):
                name = written[field.start : field.value_start - 2].lstrip("[(").strip(" \t*_~")
                value = written[field.value_start : field.value_end].strip()
                yield InlineField(name, value, line, line in in_tasks)
