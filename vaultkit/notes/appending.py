"""Where more text goes in a body: with the structure that it continues, and above what closes the note."""

import re

from vaultkit.notes.blocks import scan_blocks
from vaultkit.notes.note import Heading
from vaultkit.notes.syntax import BLOCK_ID, LIST_MARKER
from vaultkit.notes.text import line_end, line_start, splice

_LIST_ITEM = re.compile(rf"[ \t]*+{LIST_MARKER}(?:[ \t]|$)", re.MULTILINE)
_BULLET = re.compile(r"^(?!([-*])(?:[ \t]*+\1){2,}[ \t]*+$)[-*+](?=[ \t])", re.MULTILINE)
_RULE = re.compile(r" {0,3}([-*_])(?:[ \t]*+\1){2,}[ \t]*+")
_DEFINITION = re.compile(
    r""" {0,3}\[(?:\^[^\[\]\n]++\]:|[^\[\]\n]++\]:[ \t]*+(?:<|\S++[ \t]*+(?:["'(]|$)))"""
)
_DELIMITER_ROW = re.compile(r"^(?=[^\n]*\|)(?=[^\n]*-)[-|: \t]++$", re.MULTILINE)
_BLOCK_ID = re.compile(rf"\^{BLOCK_ID}")
# Kanban and Excalidraw read their data from here to the end of the file.
_PLUGIN_DATA = re.compile(
    r"^(?:%% ?kanban:settings|(?:%%\s*+)?# (?:Excalidraw Data|Text Elements(?=\n(?s:.*)^#++ Drawing$))$)",
    re.MULTILINE,
)
_GENERATED_END = re.compile(r"%% End (Waypoint|Landmark) %%")
_KANBAN_ARCHIVE = re.compile(r"^(?:\*\*\*|---)\n++## ", re.MULTILINE)
_KANBAN_DONE_LANE = re.compile(r"## [^\n]*+\s++\*\*[^*\n]++\*\*[ \t]*+(?:\n|$)")


def plugin_data_start(text: str, start: int) -> int:
    """Where a plugin's data begins, or else the end of the text."""
    found = (_PLUGIN_DATA.search(text, *span) for span in scan_blocks(text, start)[0])
    return next((each.start() for each in found if each), len(text))


def open_lanes_end(text: str, headings: tuple[Heading, ...], start: int, end: int) -> int:
    """In a Kanban board, a new card belongs neither in the archive nor in a lane that completes its cards."""
    if archive := _KANBAN_ARCHIVE.search(text, start, end):
        end = archive.start()
    for lane in reversed([each.start for each in headings if each.start < end][1:]):
        if not _KANBAN_DONE_LANE.match(text, lane, end):
            break
        end = lane
    return end


def closing_start(text: str, headings: tuple[Heading, ...], start: int, end: int, addition: str) -> int:
    """Where the rules, footnotes, link definitions and comment blocks begin that end this part."""
    prose, starts = scan_blocks(text, start)[0], {each.start for each in headings}
    above_definitions = False
    while (stop := _text_end(text, start, end)) > start:
        first = max(line_start(text, stop), start)
        line, opening = text[first:stop], _unindented_line(text, start, first)
        is_definition = bool(_DEFINITION.match(text[opening : line_end(text, opening)]))
        if is_definition and not _DEFINITION.match(addition.partition("\n")[0]):
            first = opening
        elif generated := _GENERATED_END.fullmatch(line):
            first = text.rfind(f"%% Begin {generated[1]} %%", start, first)
        elif line == "%%":
            first = text.rfind("%%", start, first)
        elif _RULE.fullmatch(line):
            if _underlines(text, first, headings):
                break
        elif not (above_definitions and first in starts and first > start and _titles_notes(line)):
            break
        if first < start or first != line_start(text, first) or not any(a <= first < b for a, b in prose):
            break
        end, above_definitions = first, is_definition
    return end


def insert_lines(text: str, start: int, end: int, lines: str) -> str:
    """Puts `lines` after the last text between `start` and `end`, as a block or as more of the last one."""
    written = text[start:end].rstrip()
    above, _, last = written.rpartition("\n")
    # An id on a line of its own names the block above it, and must stay at its end.
    if _BLOCK_ID.fullmatch(last) and _continues(above.rstrip(), lines):
        position = line_end(text, start + len(above.rstrip())) + 1
        return text[:position] + _with_bullets_of(above, lines) + text[position:]
    if not written:
        before = "\n" if start and text[start - 1] != "\n" else ""
        position = start
    else:
        position = text.find("\n", start + len(written)) + 1 or len(text)
        before = "" if text[position - 1] == "\n" else "\n"
        if _continues(written, lines):
            lines = _with_bullets_of(written, lines)
        else:
            before += "\n"
    after = "\n" if position == end < len(text) else ""
    return text[:position] + before + lines + after + text[position:]


def _continues(written: str, lines: str) -> bool:
    first, _, rest = lines.partition("\n")
    last, block = written.rpartition("\n")[2], written.rpartition("\n\n")[2]
    if first.lstrip().startswith(">") and last.lstrip().startswith(">"):
        return not re.match(r"\s*>\s*\[!", first)
    if "|" in last and _DELIMITER_ROW.search(block):
        is_row = first.lstrip().startswith("|") or ("|" in first and not last.lstrip().startswith("|"))
        return is_row and not _DELIMITER_ROW.match(rest)
    if _DEFINITION.match(first):
        return bool(_DEFINITION.match(last))
    is_item = bool(_LIST_ITEM.match(first)) and not _RULE.fullmatch(first)
    return (is_item or first.startswith((" ", "\t"))) and _last_item(written) is not None


def _last_item(written: str) -> str | None:
    """The first line of the outermost list item that the text ends in."""
    item = None
    for line in reversed(written.split("\n")):
        if _LIST_ITEM.match(line) and not _RULE.fullmatch(line):
            item = line
        if line and not line.startswith((" ", "\t")):
            break
    return item


def _with_bullets_of(written: str, lines: str) -> str:
    """Another bullet would start another list."""
    bullet = _BULLET.match(_last_item(written) or "")
    if not bullet or not _BULLET.match(lines):
        return lines
    found = (each for span in scan_blocks(lines, 0)[0] for each in _BULLET.finditer(lines, *span))
    return splice(lines, [(*each.span(), bullet[0]) for each in found])


def _text_end(text: str, start: int, end: int) -> int:
    while end > start and text[end - 1].isspace():
        end -= 1
    return end


def _unindented_line(text: str, start: int, line: int) -> int:
    """A footnote goes on over indented lines."""
    while line > start and text[line] in " \t\n":
        line = line_start(text, line - 1)
    return line


def _underlines(text: str, line: int, headings: tuple[Heading, ...]) -> bool:
    """Whether these dashes make a heading of the paragraph above them."""
    above = next((each for each in reversed(headings) if each.start < line), None)
    return above is not None and text[above.start : line].split() == above.text.split()


def _titles_notes(line: str) -> bool:
    return line.strip("# :").lower() in ("footnotes", "notes", "references", "sources")
