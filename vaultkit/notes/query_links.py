"""The notes that a base or a Dataview query names. They are repaired and linted, but are no edges."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from vaultkit.notes.blocks import Fenced, Span, fenced_blocks
from vaultkit.notes.links import WIKILINK, Mention, read_wikilink
from vaultkit.notes.note import IN_QUERY, Link
from vaultkit.notes.text import line_start

_LANGUAGES = ("base", "dataview", "dataviewjs")
_MAY_OPEN = re.compile(r"(?i)(?:```|~~~)[ \t]*+(?:base|dataview)")
# YAML doubles or escapes the quotes of a formula that it quotes.
_NAMING = re.compile(
    rf"""{WIKILINK}|\b(?:link|hasLink|file)\(\s*+(?P<quote>\\?"|''?)(?!\[\[)"""
    r"""(?P<name>[^"\n]{1,300}?)(?P=quote)(?=\s*+[,)])"""
)
_DOUBLE_QUOTED = re.compile(r'[\s>]*+(?:- |[^:"]*+: )\s*+"')
_STRING = r'"(?P<string>(?:[^"\\]++|\\.)*+)"'
# What can hold a quote or a clause's word without being one comes first.
_DATAVIEW_TOKEN = re.compile(
    rf"(?is){_STRING}|//[^\n]*+|\[\[[^\[\]]*+\]\]"
    r"|(?<![\w.#/-])(?P<clause>from|where|sort|group|flatten|limit)(?![\w-])"
)


def query_blocks(text: str, start: int) -> list[Fenced]:
    if not (("```" in text or "~~~" in text) and _MAY_OPEN.search(text, start)):
        return []
    return [block for block in fenced_blocks(text, start) if block.language in _LANGUAGES]


def mentions_in_base(text: str) -> Iterator[Mention]:
    return _mentions(text, 0, len(text), 1, in_base=True)


def mentions_in_query_blocks(text: str, blocks: list[Fenced]) -> Iterator[Mention]:
    line, counted = 1, 0
    for block in blocks:
        if block.language != "dataviewjs":
            line, counted = line + text.count("\n", counted, block.start), block.start
            yield from _mentions(text, block.start, block.end, line, in_base=block.language == "base")


def from_paths(text: str, blocks: list[Fenced]) -> Iterator[tuple[str, Span]]:
    """Each `FROM "path"`, and where the path is written. It is no link, since it mostly names a folder."""
    for block in (each for each in blocks if each.language == "dataview"):
        clause = ""
        for token in _DATAVIEW_TOKEN.finditer(text, block.start, block.end):
            clause = (token["clause"] or clause).lower()
            if clause == "from" and token["string"]:
                yield re.sub(r'\\(["\\])', r"\1", token["string"]).strip("/"), token.span("string")


def in_formula(text: str, mention: Mention, path: str) -> str:
    """An apostrophe could end the formula's string, or the YAML string that the formula stands in."""
    in_double_quotes = _DOUBLE_QUOTED.match(text, line_start(text, mention.start), mention.start)
    return path.replace("'", r"\\u0027" if in_double_quotes else r"\u0027")


def _mentions(text: str, start: int, end: int, line: int, *, in_base: bool) -> Iterator[Mention]:
    for found in _NAMING.finditer(text, start, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        if mention := read_wikilink(found, line) if found["wiki"] else _in_a_call(found, line):
            target = re.sub(r"\\+u0027|\\+'|''", "'", mention.link.target)
            link = replace(mention.link, target=target, edge_type=IN_QUERY)
            yield replace(mention, link=link, in_base=in_base)


def _in_a_call(found: re.Match[str], line: int) -> Mention | None:
    """None for a web address, and for a name that the formula puts together."""
    path, mark, anchor = found["name"].partition("#")
    if not path or "://" in path or re.search(r"'\s*\+", found["name"]):
        return None
    start, end = found.span("name")
    link = Link(path, IN_QUERY, "body", line, mark + anchor)
    return Mention(link, *found.span(), start, start + len(path), end)
