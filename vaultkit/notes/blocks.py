"""Finds a body's headings, and its prose: all that is not a code or HTML block.

One pattern handles what is plain from a single line: a fence or a heading in the first column. Only the
fragment around a line whose meaning depends on its neighbours goes to markdown-it, which is much slower.
"""

import re
from functools import cache
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from msgspec import Struct

from vaultkit.notes.note import Heading
from vaultkit.notes.syntax import LIST_MARKER

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

Span = tuple[int, int]

# The lines that markdown-it may read of one note. Past that, only the first column counts.
_BUDGET = 50_000

_PLAIN = r"(?P<fence>`{3,}+(?![^\n`]*+`)|~{3,}+)|(?P<marks>\#{1,6})(?=[ \t\n])(?P<title>[^\n]*+)"
_INDENTED = r"(?:>[ ]?|[ ]{1,3}>[ ]?)*+(?:[ ]{0,3}\t|[ ]{4})[ \t]*+[^\n]"
_PLAIN_LINE = re.compile(rf"\n(?:{_PLAIN})")
_NOTABLE_LINE = re.compile(
    rf"""\n
    # Two quick ways to pass over most lines.
    (?=[-`~\#<>=*+_ \t0-9]|\n[ \t>])
    (?![ \t]*+[-*+>0-9.]++[ ][^-`~\#<>=*+_ \t0-9\n])
    (?:
        {_PLAIN}
        | (?P<doubt>
            (?:[ \t>]|{LIST_MARKER}[ \t])*+ (?:```|~~~|<[a-zA-Z/!?])  # a fence in a list or a quote, or HTML
            | [ ]{{1,3}}\#{{1,6}}[ \t\n]  # a heading, unless it is in a list
            | (?<!\n\n)[ ]{{0,3}}(?:=++|-++)[ \t]*+\n  # a line that underlines a heading
            | (?:[ \t]*+(?:>|{LIST_MARKER}(?=[ \t])))+ (?:[ ]{{5}}|[ ]*+\t)[ \t]*+[^\n]  # code after a marker
        )
        # Indented code cannot follow a line of a paragraph.
        | (?:[ \t>]|{LIST_MARKER}(?=[ \t\n]))*+ (?:[-*_][-*_ \t]*+|\#{{1,6}}(?:[ \t][^\n]*+)?)?
          \n(?P<code>{_INDENTED})
    )""",
    re.VERBOSE,
)
_INDENTED_LINE = re.compile(rf"\n(?P<code>{_INDENTED})")
# After an empty line, a line in the first column is outside every list and quote.
_FRESH_START = re.compile(r"\n\n(?=[^ \t\n])")


class Fenced(Struct, frozen=True):
    start: int  # of its first line
    end: int
    language: str  # in lower case
    code: str  # without the margin of a list or a quote


def scan_blocks(text: str, start: int) -> tuple[list[Span], list[Heading]]:
    """The spans of prose from `start` on, and the headings that are not inside a list or a quote."""
    scan = _Scan(text, start)
    scan.run()
    edges = [start, *(min(edge, len(text)) for span in scan.literal for edge in span), len(text)]
    return [span for span in zip(edges[::2], edges[1::2], strict=True) if span[0] < span[1]], scan.headings


def literal_blocks(text: str, start: int) -> list[Span]:
    """The code and HTML blocks from `start` on."""
    scan = _Scan(text, start)
    scan.run()
    return scan.literal


def fenced_blocks(text: str, start: int) -> list[Fenced]:
    scan = _Scan(text, start)
    scan.run()
    return scan.fenced


class _Scan:
    def __init__(self, text: str, start: int) -> None:
        # Every line follows a "\n" here, which a pattern finds much faster than it finds "^".
        self.body = f"\n{text[start:]}\n"
        self.shift = start - 1
        self.literal: list[Span] = []
        self.fenced: list[Fenced] = []
        self.headings: list[Heading] = []
        self.budget = _BUDGET

    def run(self) -> None:
        body = self.body
        position = 0  # the "\n" before the first line not yet read; no block is open there
        while found := self._next_line(position):
            if found.lastgroup == "title":
                title = found["title"].strip()
                if (unclosed := title.rstrip("#"))[-1:] in ("", " ", "\t"):
                    title = unclosed.rstrip()
                self.headings.append(Heading(len(found["marks"]), title, found.start() + 1 + self.shift))
                position = found.end()
            elif found.lastgroup == "fence":
                code_end, position = self._closing(found["fence"], found.end())
                self.literal.append((found.start() + 1 + self.shift, position + 1 + self.shift))
                info, _, code = body[found.end() : code_end + 1].partition("\n")
                self.fenced.append(Fenced(*self.literal[-1], info.strip().lower(), code))
            else:
                line = found.start(found.lastgroup or 0)
                position = self._read_fragment(_fragment_start(body, position, line), line) - 1

    def _next_line(self, position: int) -> re.Match[str] | None:
        if self.budget <= 0:
            return _PLAIN_LINE.search(self.body, position)
        return _INDENTED_LINE.match(self.body, position) or _NOTABLE_LINE.search(self.body, position)

    def _closing(self, fence: str, position: int) -> Span:
        closing = re.compile(rf"\n {{0,3}}({fence[0]}{{3,}}+)[ \t]*+(?=\n)")
        while found := closing.search(self.body, position):
            position = found.end()
            if len(found[1]) >= len(fence):
                return found.span()
        return len(self.body) - 1, len(self.body) - 1

    def _read_fragment(self, start: int, reach: int) -> int:
        """Reads from `start` to a fresh start beyond `reach`, and returns where it stopped."""
        while True:
            fresh = _FRESH_START.search(self.body, reach)
            end = fresh.end() if fresh else len(self.body)
            fragment = self.body[start:end]
            lines = fragment.count("\n")
            # For each quote that opens, markdown-it can read all the following lines once more.
            self.budget -= 3 + lines * (1 + _quotes_opened(fragment) // 8) + len(fragment) // 200
            if self.budget <= 0:
                return start
            tokens = _block_parser().parse(fragment)
            last = tokens[-1] if tokens else None
            cut_short = last and last.type in ("fence", "html_block") and last.map and last.map[1] >= lines
            if not (fresh and cut_short):
                self._keep(tokens, fragment, start + self.shift)
                return end
            reach = end + len(fragment)

    def _keep(self, tokens: "list[Token]", fragment: str, start: int) -> None:
        starts = list(accumulate((len(line) + 1 for line in fragment.split("\n")), initial=start))
        for index, token in enumerate(tokens):
            if token.map and token.type in ("fence", "code_block", "html_block"):
                self.literal.append((starts[token.map[0]], starts[token.map[1]]))
                if token.type == "fence":
                    self.fenced.append(Fenced(*self.literal[-1], token.info.strip().lower(), token.content))
            elif token.map and token.type == "heading_open" and token.level == 0:
                title = " ".join(line.strip() for line in tokens[index + 1].content.split("\n"))
                self.headings.append(Heading(int(token.tag[1]), title, starts[token.map[0]]))


def _fragment_start(body: str, position: int, line: int) -> int:
    while (gap := body.rfind("\n\n", position, line)) >= 0:
        if body[gap + 2] not in " \t\n":
            return gap + 2
        line = gap + 1
    return position + 1


def _quotes_opened(fragment: str) -> int:
    depths = [prefix.count(">") for prefix in re.findall(r"(?m)^[-*+0-9.)> \t]*", fragment)]
    return sum(depth > before for before, depth in pairwise(depths))


@cache
def _block_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # To CommonMark, the footnote "[^1]: [[Note]]" is the definition of a reference.
    return MarkdownIt("commonmark", {"maxNesting": 50}).disable(["reference", "inline", "text_join"])
