"""A query's text as a tree. Every text is a query: what makes no sense as an operator is read as words."""

import re
from collections import deque
from typing import Literal

from msgspec import Struct

from vaultkit.errors import VaultError

MAX_QUERY_BYTES = 4096
MAX_DEPTH = 16
MAX_SCANS = 32


class Word(Struct, frozen=True):
    text: str
    kind: Literal["bare", "quoted", "prefix"] = "bare"


class Field(Struct, frozen=True):
    name: str  # tag, path or file
    value: str


class Property(Struct, frozen=True):
    name: str
    values: tuple[str, ...]  # any of them; none asks only that the property is there


class Not(Struct, frozen=True):
    part: "Part"


class AllOf(Struct, frozen=True):
    parts: "tuple[Part, ...]"


class AnyOf(Struct, frozen=True):
    parts: "tuple[Part, ...]"


Part = Word | Field | Property | Not | AllOf | AnyOf


class Parsed(Struct, frozen=True):
    text: str
    tree: AllOf | AnyOf
    plain: bool  # words alone, with no quote or operator


_PIECE = re.compile(
    r"""(?P<minus>(?<![^\s(])-(?=[^\s\d)-]|\d+\.\d+\.\d))
    | ["“„](?P<phrase>[^"“”]*)["“”]
    | (?P<field>(?i:tag|path|file)):(?:"(?P<long>[^"]+)"|(?P<short>[^\s()"]+))
    | \[(?P<property>[^\[\]:]+)(?::(?P<values>(?:\[\[[^\[\]]*\]\]|[^\[\]])*))?\](?![\](])
    | (?P<word>[()]|[^\s()]+)""",
    re.VERBOSE,
)
_OPERATORS = ("AND", "OR", "NOT")


def parse(query: str) -> Parsed:
    data = query.encode(errors="replace")
    if len(data) > MAX_QUERY_BYTES:
        raise VaultError(
            "limit", f"The query has {len(data):,} bytes, and the limit is 4 KB. Search for its key words."
        )
    text = data.decode()
    pieces = [_piece(match) for match in _PIECE.finditer(text)]
    if sum(map(_scans, pieces)) > MAX_SCANS:
        raise VaultError(
            "limit", f"A query takes at most {MAX_SCANS} of word*, path:, file: and [property]. Split it up."
        )
    if all(isinstance(piece, str) for piece in pieces):
        pieces = [Word(str(piece)) for piece in pieces]
    if all(piece in ("(", ")") or (isinstance(piece, Word) and piece.kind == "bare") for piece in pieces):
        return Parsed(text, AllOf(tuple(piece for piece in pieces if isinstance(piece, Word))), True)
    return Parsed(text, _alternatives(deque(pieces), 0), False)


def as_words(text: str) -> Parsed:
    """Prose that was not written as a query: nothing in it is an operator, and its start is enough."""
    start = text[:MAX_QUERY_BYTES].encode(errors="replace")[:MAX_QUERY_BYTES].decode(errors="ignore")
    return Parsed(start, AllOf(tuple(map(Word, start.split()))), True)


def property_names(part: Part) -> list[str]:
    if isinstance(part, AllOf | AnyOf):
        return [name for each in part.parts for name in property_names(each)]
    if isinstance(part, Not):
        return property_names(part.part)
    return [part.name] if isinstance(part, Property) else []


def _piece(match: re.Match[str]) -> Part | str:
    if word := match["word"]:
        if word in _OPERATORS or word in "()":
            return word
        starred = word[-1] == "*" and word[0] != "*" and word[-2] != "*"
        return Word(word[:-1], "prefix") if starred else Word(word)
    if match["minus"]:
        return "NOT"
    if match["field"]:
        return Field(match["field"].lower(), match["long"] or match["short"])
    if match["property"]:
        values = (value.strip().strip('"') for value in (match["values"] or "").split(" OR "))
        return Property(match["property"].strip().strip('"'), tuple(filter(None, values)))
    return Word(match["phrase"], "quoted")


def _scans(piece: Part | str) -> bool:
    """Whether it reads through many of the index's terms, where a word looks up a few."""
    if isinstance(piece, Word):
        return piece.kind == "prefix"
    return isinstance(piece, Property) or (isinstance(piece, Field) and piece.name != "tag")


def _alternatives(pieces: deque[Part | str], depth: int) -> AllOf | AnyOf:
    """Reads up to the bracket that closes this depth. OR binds looser than the implied AND."""
    branches: list[list[Part]] = [[]]
    negated = False
    while pieces:
        piece = pieces.popleft()
        if piece == ")" and depth:
            break
        if piece == "(" and depth < MAX_DEPTH:
            piece = _alternatives(pieces, depth + 1)
        if piece == "OR":
            branches.append([])
        elif piece == "NOT":
            negated = not negated
        elif not isinstance(piece, str):
            branches[-1].append(Not(piece) if negated else piece)
            negated = False
    filled = [AllOf(tuple(branch)) for branch in branches if branch]
    return filled[0] if len(filled) == 1 else AnyOf(tuple(filled))
