"""What Tantivy is told of one version of a note."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from itertools import pairwise
from typing import Any

from msgspec import Struct
from tantivy import Document, Schema, SchemaBuilder

from vaultkit.index.schema import NOW
from vaultkit.index.text.words import prepared, tokens
from vaultkit.notes.identity import UUID_PATTERN
from vaultkit.notes.names import fold
from vaultkit.notes.note import Note
from vaultkit.notes.resolution import name_key

TEXT_SCHEMA = 4

# A note this long would lose to any short one, so its sections are also ranked on their own.
LONG_NOTE = 16_000
MIN_SECTION = 800
MAX_VALUE = 300
# Bookkeeping lines, and the names that nearly every note has, are no words of the note.
_NOT_WORDS = re.compile(
    r"\n(?:(?:layer|tier|valid_from|valid_to|visibility|initiatives|superseded_by):.*(?:\n[ -].*)*"
    rf"""|(?:vaultkit_)?id: *["']?{UUID_PATTERN}.*|(?:id|type|tags|aliases):)"""
)


class TextDoc(Struct, frozen=True):
    version: int
    path: str
    first: int
    last: int
    hidden: bool
    note: Note
    text: str
    superseded: bool = False  # some `supersedes` link, of any time, bears its name


class Entry(Struct, frozen=True, array_like=True):
    """A version, reduced to the values of its fields."""

    version: int
    path: str
    first: int
    last: int
    times: dict[str, float]
    keys: list[str]  # what a scope or a filter asks for; sections have these too
    own_keys: list[str]
    title: str
    body: str
    sections: list[str]


@cache
def schema() -> Schema:
    fields = SchemaBuilder()
    fields.add_integer_field("version", indexed=True, fast=True)
    fields.add_integer_field("first", fast=True)
    fields.add_integer_field("last", fast=True)
    for name in ("valid_from", "valid_to", "date"):
        fields.add_float_field(name, fast=True)
    fields.add_text_field("path", fast=True, tokenizer_name="raw", index_option="basic")
    fields.add_text_field("key", tokenizer_name="raw", index_option="basic")
    fields.add_text_field("title", tokenizer_name="stems")
    # Not stemmed: a quoted word stays exact, and a query looks up the other forms of its few words.
    fields.add_text_field("body", tokenizer_name="words")
    fields.add_bytes_field("entry", stored=True)
    return fields.build()


def entry_of(doc: TextDoc) -> Entry:
    note, text = doc.note, doc.text
    name = doc.path.rpartition("/")[2][: -len(".md")]
    names = (name, *note.aliases)
    times = {"valid_from": note.valid_from, "valid_to": note.valid_to, "date": _date(name, note)}
    # Headings stand in the text already, so they count twice.
    headings = "\n".join([heading.text for heading in note.headings])
    properties = _NOT_WORDS.sub("\n", text[: note.body_start])
    sections = [prepared(section) for section in _sections(note, text)]
    return Entry(
        version=doc.version,
        path=doc.path,
        first=doc.first,
        last=doc.last,
        times={field: time for field, time in times.items() if time is not None},
        keys=_keys(doc),
        own_keys=[*map(exact_name_key, names), *map(loose_name_key, names), *_property_keys(note.properties)],
        title=prepared("\n".join((*names, *note.tags))),
        body=prepared(f"{name}\n{properties}\n{headings}\n")
        + ("".join(sections) or prepared(text[note.body_start :])),
        sections=sections,
    )


def documents_of(entry: Entry) -> list[Document]:
    """The note itself, then its sections if it is long."""
    whole = _document(entry, entry.own_keys, entry.body)
    whole.add_text("title", entry.title)
    whole.add_text("path", entry.path)
    return [whole, *(_document(entry, ["section"], section) for section in entry.sections)]


def exact_name_key(name: str) -> str:
    return "name:" + fold(name.strip())


def loose_name_key(name: str) -> str:
    return "words:" + " ".join(tokens(name))


def property_key(name: str) -> str:
    """The values follow this prefix."""
    return f"property:{fold(name)}\0"


def _document(entry: Entry, more_keys: list[str], body: str) -> Document:
    document = Document()
    document.add_integer("version", entry.version)
    document.add_integer("first", entry.first)
    document.add_integer("last", entry.last)
    for field, time in entry.times.items():
        document.add_float(field, time)
    for key in entry.keys + more_keys:
        document.add_text("key", key)
    document.add_text("body", body)
    return document


def _keys(doc: TextDoc) -> list[str]:
    note, path = doc.note, fold(doc.path)
    keys = [f"path:{path}", f"type:{fold(note.type)}"]
    keys += [f"folder:{folder}/" for folder in _with_parents(path)[:-1]]
    keys += [f"tag:{outer}" for tag in note.tags for outer in _with_parents(fold(tag))]
    keys += [f"initiative:{name_key(name)}" for name in note.initiatives]
    if doc.hidden:
        keys.append("hidden")
    if doc.superseded:
        keys.append("superseded")
    if doc.last < NOW:
        keys.append("past")
    return keys


def _with_parents(path: str) -> list[str]:
    parts = path.split("/", 64)
    return ["/".join(parts[:end]) for end in range(1, len(parts) + 1)]


def _property_keys(properties: dict[str, Any]) -> Iterator[str]:
    for name, value in properties.items():
        prefix = property_key(name)
        for each in (value or [None]) if isinstance(value, list) else [value]:
            yield prefix if each is None else prefix + fold(str(each)[:MAX_VALUE])


def _date(name: str, note: Note) -> float | None:
    """The time that a note is about: when it became true, else the day that it is named or dated for."""
    if note.valid_from is not None:
        return note.valid_from
    for value in (name, note.properties.get("date"), note.properties.get("created")):
        if isinstance(value, str) and (day := re.search(r"(\d{4})-(\d\d)-(\d\d)", value)):
            try:
                # Noon UTC falls on the same day in nearly every zone.
                return datetime(int(day[1]), int(day[2]), int(day[3]), 12, tzinfo=UTC).timestamp()
            except ValueError:
                continue
    return None


def _sections(note: Note, text: str) -> list[str]:
    if len(text) < LONG_NOTE:
        return []
    starts = [note.body_start]
    for heading in note.headings:
        if heading.start - starts[-1] >= MIN_SECTION:
            starts.append(heading.start)
    return [text[start:end] for start, end in pairwise([*starts, len(text)])] if starts[1:] else []
