"""Dataview's inline fields: `key:: value` as a whole line, `[key:: value]` and `(key:: value)` anywhere."""

import re

from msgspec import Struct

from vaultkit.notes.names import edge_key
from vaultkit.notes.syntax import LIST_MARKER

# These describe the typed edges on their line.
EDGE_DETAILS = ("weight", "link_from", "link_to")
_LINE_PREFIX = re.compile(rf"(?:[ \t>]|{LIST_MARKER}[ \t])*+")

_KEY = r"((?:[\w \t*~/-]|[^\x00-\x7f]){1,100}+)::"
_BARE = re.compile(_KEY)
_BRACKET = re.compile(rf"\\.|[\[(](?:{_KEY})?|[\])]")


class Field(Struct, frozen=True):
    key: str  # lower case, "_" for "-" and spaces, without emphasis
    start: int
    end: int
    value_start: int
    value_end: int


def read_fields(text: str, start: int, end: int) -> list[Field]:
    """The fields on the line from `start` to `end`. A bracketed field disables the bare form."""
    if fields := _bracketed(text, start, end):
        return fields
    bare = _BARE.match(text, content_start(text, start, end), end)
    if bare and (key := _key(bare[1])):
        return [Field(key, bare.start(), end, bare.end(), end)]
    return []


def content_start(text: str, start: int, end: int) -> int:
    """Where a line goes on after its indent and its quote and list markers."""
    prefix = _LINE_PREFIX.match(text, start, end)
    return prefix.end() if prefix else start


def _bracketed(text: str, start: int, end: int) -> list[Field]:
    fields: list[Field] = []
    opened: dict[str, list[re.Match[str]]] = {"]": [], ")": []}
    for found in _BRACKET.finditer(text, start, end):
        mark = found[0][0]
        if mark in "[(":
            opened["]" if mark == "[" else ")"].append(found)
        elif opened.get(mark) and (opening := opened[mark].pop())[1] and (key := _key(opening[1])):
            while fields and fields[-1].end > opening.start():
                fields.pop()
            fields.append(Field(key, opening.start(), found.end(), opening.end(), found.start()))
    return fields


def _key(written: str) -> str:
    return edge_key(written.strip(" \t*_~"))
