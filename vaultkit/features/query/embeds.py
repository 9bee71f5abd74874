"""Finds the bases and queries that a note embeds."""

import re
from collections.abc import Iterator
from datetime import UTC
from typing import Literal

from msgspec import Struct

from vaultkit.notes.frontmatter import read_frontmatter
from vaultkit.notes.parse import parse_note
from vaultkit.notes.query_links import query_blocks

Language = Literal["base file", "base", "dataview", "inline", "javascript"]

FENCE_LANGUAGES: dict[str, Language] = {"base": "base", "dataview": "dataview", "dataviewjs": "javascript"}
# Apart, since a pattern that starts with plain text is scanned for five times faster.
_SIGNS = [
    re.compile(sign)
    for sign in (r"\.(?i:base)", r"```[ \t]*(?i:base|dataview)", r"~~~[ \t]*(?i:base|dataview)", r"`[ ]?\$?=")
]
_LONGEST_NOTE = 200_000


class Embedded(Struct, frozen=True):
    language: Language
    source: str  # for a base file, the link's text
    line: int = 0
    view: str | None = None

    @property
    def title(self) -> str:
        if self.language == "base file":
            return f"![[{self.source}{f'#{self.view}' if self.view else ''}]]"
        return " ".join(self.source.split())[:80] if self.language == "inline" else f"{self.language} block"


def inline_language(code: str) -> Language | None:
    """Of a span of code: `= expression` is Dataview's, and `$= script` is JavaScript."""
    if code.startswith("$="):
        return "javascript"
    return "inline" if re.match(r"=\s*[^\s=>]", code) else None


def may_embed(text: str) -> bool:
    """A quick test, which spares most notes a second parse."""
    return any(sign.search(text) for sign in _SIGNS)


def embedded_queries(text: str) -> list[Embedded]:
    """In the order in which they stand in a note's whole text. Only its first 200,000 characters count."""
    text = text[:_LONGEST_NOTE]
    if not may_embed(text):
        return []
    files = [
        Embedded("base file", link.target, link.line, link.subpath[1:] or None)
        for link in parse_note(text, UTC).links
        if link.embed and link.target.lower().endswith(".base")
    ]
    start = read_frontmatter(text).body_start
    blocks = [
        Embedded(FENCE_LANGUAGES[block.language], block.code, text.count("\n", 0, block.start) + 1)
        for block in query_blocks(text, start)
    ]
    return sorted([*files, *blocks, *_inline(text, start)], key=lambda each: each.line)


def _inline(text: str, start: int) -> Iterator[Embedded]:
    if not re.search(r"`\s*+\$?=", text):
        return
    from markdown_it import MarkdownIt

    first_line = text.count("\n", 0, start) + 1
    for token in MarkdownIt("commonmark").parse(text[start:]):
        line = first_line + (token.map[0] if token.map else 0)
        for child in token.children or ():
            if child.type in ("softbreak", "hardbreak"):
                line += 1
            elif child.type == "code_inline" and (language := inline_language(child.content.strip())):
                yield Embedded(language, child.content.strip(), line)
