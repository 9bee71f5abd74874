"""Reads the prose of a body in one pass: links, typed edges, tags and checkboxes."""

import re
from datetime import tzinfo
from unicodedata import normalize

from msgspec.structs import replace

from vaultkit.notes.blocks import Span, scan_blocks
from vaultkit.notes.fields import EDGE_DETAILS, Field, read_fields
from vaultkit.notes.links import DESTINATION, WIKILINK, Mention, read_markdown_link, read_wikilink
from vaultkit.notes.note import DEFAULT_WEIGHT, Checkbox, Problem
from vaultkit.notes.query_links import mentions_in_query_blocks, query_blocks
from vaultkit.notes.references import reference_mentions
from vaultkit.notes.syntax import BLOCK_ID, LIST_MARKER
from vaultkit.notes.tags import TAG
from vaultkit.notes.task_fields import task_fields
from vaultkit.notes.text import line_end, line_start
from vaultkit.notes.times import read_time

CHECKBOX_PREFIX = rf"(?:[ \t>]*+{LIST_MARKER}[ \t]++)++"

_NO_NEW_BLOCK = r"\n(?![ \t>]*+(?:\n|\||(?:[-*+]|[0-9]{1,9}[.)]|\#{1,6})[ \t]))"
# Each choice starts with a literal, so that the engine can skip ahead, and gives up at the next opener
# of its kind or after a fixed number of steps, so that the pass stays linear.
_INLINE = re.compile(
    rf"""{WIKILINK}
    | {DESTINATION}
    | \[(?P<box>[^\[\]\n])\](?=[ \t])
    | \#(?<!\S\#)(?P<tag>{TAG})
    | \\(?:`++|[!-~])
    | `(?P<more>`*+)(?:(?:[^`\n]++|(?!`(?P=more)(?!`))`++|{_NO_NEW_BLOCK}){{1,200}}+`(?P=more)(?!`))?
    | \$\$(?<![^\n]\$\$)[ \t]*+\n(?:[^$]++|\$(?!\$))*+\$\$
    | \$\$(?:(?:[^$\n]++|\$(?!\$)|{_NO_NEW_BLOCK})++\$\$)?
    | \$(?!\s)(?:[^$\\\n`]++|\\.){{1,200}}+(?<!\s)\$(?![0-9])
    | <!--(?:[^-<\n]++|-(?!->)|<(?!!--)|{_NO_NEW_BLOCK})*+-->
    | <[a-zA-Z][a-zA-Z0-9-]*+(?:[ ]++[\w:.-]++(?:=(?:"[^"<\n]*+"|'[^'<\n]*+'|[^\s"'<>`]++))?)++[ ]*+/?>
    """,
    re.VERBOSE,
)
_CHECKBOX_PREFIX = re.compile(CHECKBOX_PREFIX)
_BETWEEN_LINKS = re.compile(rf"[\s,]*+(?:\^{BLOCK_ID}\s*+)?")


class Body:
    """The links, tags, checkboxes and headings of `text` from `start` on."""

    def __init__(self, text: str, start: int, zone: tzinfo) -> None:
        self._text, self._zone = text, zone
        self.mentions: list[Mention] = []
        self.tags: list[str] = []
        self.tag_spans: list[Span] = []
        self.checkboxes: list[Checkbox] = []
        self.problems: list[Problem] = []
        self.prose, self.headings = scan_blocks(text, start)
        self.queries = query_blocks(text, start)
        self._scan()
        if self.mentions and "::" in text:
            self._type_edges()
        if more := [
            *reference_mentions(text, self.prose),
            *mentions_in_query_blocks(text, self.queries),
        ]:
            self.mentions = sorted(self.mentions + more, key=lambda mention: mention.path_start)

    def _scan(self) -> None:
        text = self._text
        line, counted = 1, 0
        for start, end in self.prose:
            for found in _INLINE.finditer(text, start, end):
                kind = found.lastgroup
                if kind is None or kind == "more":
                    continue
                if kind == "tag":
                    if not found["tag"].isdecimal():
                        self.tags.append(normalize("NFC", found["tag"].lower()))
                        self.tag_spans.append(found.span())
                    continue
                position = found.start()
                line += text.count("\n", counted, position)
                previous, counted = counted, position
                if kind == "box":
                    # Only the first thing found on a line can be its checkbox.
                    if previous == 0 or text.find("\n", previous, position) >= 0:
                        self._checkbox(found, line)
                elif mention := (read_wikilink if kind == "wiki" else read_markdown_link)(found, line):
                    self.mentions.append(mention)

    def _checkbox(self, box: re.Match[str], line: int) -> None:
        text = self._text
        if not _CHECKBOX_PREFIX.fullmatch(text, line_start(text, box.start()), box.start()):
            return
        label = text[box.end() : line_end(text, box.end())].strip()
        if not label:
            return
        due = self._time("due", field.value, line) if (field := task_fields(label).get("due")) else None
        self.checkboxes.append(Checkbox(label, box["box"], line, due))

    def _type_edges(self) -> None:
        text = self._text
        by_line: dict[int, list[int]] = {}
        for index, mention in enumerate(self.mentions):
            by_line.setdefault(mention.link.line, []).append(index)
        for line, indexes in by_line.items():
            first = self.mentions[indexes[0]].path_start
            start, end = line_start(text, first), line_end(text, first)
            if text.find("::", start, end) >= 0:
                self._type_line(line, indexes, read_fields(text, start, end))

    def _type_line(self, line: int, indexes: list[int], fields: list[Field]) -> None:
        typed: list[tuple[int, str]] = []
        waiting = indexes[::-1]
        for field in fields:
            inside = []
            while waiting and self.mentions[waiting[-1]].start < field.value_end:
                if self.mentions[index := waiting.pop()].start >= field.value_start:
                    inside.append(index)
            if field.key not in EDGE_DETAILS and self._only_links(field, inside):
                typed += [(index, field.key) for index in inside]
        if not typed:
            return
        details = {field.key: self._text[field.value_start : field.value_end].strip() for field in fields}
        weight = self._weight(details.get("weight", ""), line)
        since, until = (self._time(key, details.get(key, ""), line) for key in ("link_from", "link_to"))
        if since is not None and until is not None and until <= since:
            self.problems.append(Problem("bad_interval", f"line {line}: link_to is not after link_from"))
        for index, key in typed:
            mention = self.mentions[index]
            link = replace(
                mention.link, edge_type=key, origin="field", weight=weight, valid_from=since, valid_to=until
            )
            self.mentions[index] = replace(mention, link=link)

    def _only_links(self, field: Field, inside: list[int]) -> bool:
        """A value with words around its links is prose, to Dataview too."""
        starts = [field.value_start, *(self.mentions[index].end for index in inside)]
        ends = [*(self.mentions[index].start for index in inside), field.value_end]
        return all(_BETWEEN_LINKS.fullmatch(self._text, *gap) for gap in zip(starts, ends, strict=True))

    def _weight(self, written: str, line: int) -> float:
        if re.fullmatch(r"[0-9]++(?:[.,][0-9]*+)?(?:e-[0-9]++)?|\.[0-9]++", written):
            weight = float(written.replace(",", "."))
            if weight <= 1:
                return weight
        if written:
            detail = f'line {line}: weight "{written[:60]}" is not a number from 0 to 1'
            self.problems.append(Problem("bad_value", detail))
        return DEFAULT_WEIGHT

    def _time(self, key: str, written: str, line: int) -> float | None:
        try:
            return read_time(written.strip(), self._zone) if written.strip() else None
        except ValueError as error:
            self.problems.append(Problem("bad_date", f"line {line}: {key}: {error}"))
            return None
