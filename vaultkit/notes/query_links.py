"""The notes that a base or a Dataview query names. They are repaired and linted, but are no edges."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from vaultkit.notes.blocks import Span
from vaultkit.notes.links import WIKILINK, Mention, read_wikilink
from vaultkit.notes.note import IN_QUERY, Link
from vaultkit.notes.text import line_start

_FENCE = re.compile(r"[ \t>]*+(?:(?:[-*+]|[0-9]++[.)])[ \t]++)?(`{3,}+|~{3,}+)[ \t]*+(\w*+)")
# YAML doubles or escapes the quotes of a formula that it quotes.
_NAMING = re.compile(
    rf"""{WIKILINK}|\b(?:link|hasLink|file)\(\s*+(?P<quote>\\?"|''?)(?!\[\[)"""
    r"""(?P<name>[^"\n]{1,300}?)(?P=quote)(?=\s*+[,)])"""
)
_DOUBLE_QUOTED = re.compile(r'[\s>]*+(?:- |[^:"]*+: )\s*+"')


def mentions_in_base(text: str) -> Iterator[Mention]:
    return _mentions(text, 0, len(text), 1, in_base=True)


def mentions_in_query_blocks(text: str, start: int, prose: Sequence[Span]) -> Iterator[Mention]:
    if "base" not in text and "dataview" not in text:
        return
    line, counted = 1, 0
    for (_, first), (last, _) in pairwise([(start, start), *prose, (len(text), len(text))]):
        # Blocks that follow each other without a gap share one span.
        while first < last and (fence := _FENCE.match(text, first, last)):
            closing = re.compile(rf"\n[ \t>]*+{fence[1]}{fence[1][0]}*+[ \t]*+(?:\n|\Z)")
            end = found.end() if (found := closing.search(text, fence.end(), last)) else last
            if fence[2] in ("base", "dataview"):
                line, counted = line + text.count("\n", counted, first), first
                yield from _mentions(text, fence.end(), end, line, in_base=fence[2] == "base")
            first = end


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
