"""What Tantivy is told of one version of a note.

Each version is one document, which all filters and counts run on. A short version holds its own text. A long
one names its pieces, which are documents too, and which it shares with the other versions of that path.
"""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import cache

from msgspec import Struct
from msgspec.structs import replace
from tantivy import Document, Schema, SchemaBuilder

from vaultkit.index.schema import NOW
from vaultkit.index.text.forms import language_of
from vaultkit.index.text.pieces import Cutter, Piece, number_of
from vaultkit.index.text.spellings import other_spellings
from vaultkit.index.text.words import prepared, tokens
from vaultkit.notes.identity import UUID_PATTERN
from vaultkit.notes.named_values import held_by_note, property_key, with_nested
from vaultkit.notes.names import fold
from vaultkit.notes.note import Note
from vaultkit.notes.resolution import name_key
from vaultkit.notes.times import day_in_name

TEXT_SCHEMA = 8

# From these lengths on, a body is kept in pieces. A whole note ranks better and is searched faster, so the
# present is cut only where it would lose to any short note; the past is cut wherever that saves room.
LONG_NOTE, LONG_PAST_NOTE = 16_000, 2_000
MAX_VALUE = 300
# Bookkeeping lines, and the names that nearly every note has, are no words of the note.
_BOOKKEEPING = (
    r"(?:layer|tier|valid_from|valid_to|visibility|initiatives|superseded_by):.*(?:\n[ -].*)*"
    rf"""|(?:vaultkit_)?id: *["']?{UUID_PATTERN}.*"""
)
_NOT_WORDS = re.compile(rf"\n(?:{_BOOKKEEPING}|(?:id|type|tags|aliases):)")
# A check is searched, so that a file's name finds the notes about it. But it says nothing to a reader.
_NOT_PASSAGES = re.compile(
    rf"\n(?:{_BOOKKEEPING}|check_(?:domain|filter|expect|files|repo|commit|source):.*(?:\n[ -].*)*)"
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
    kind: str = "note"
    by_name_only: bool = False  # an attachment that has no words of its own


class NoteEntry(Struct, frozen=True, array_like=True, tag=True):
    """A version, reduced to the values of its fields."""

    version: int
    path: str
    first: int
    last: int
    times: dict[str, float]
    keys: list[str]  # what a scope or a filter asks for
    title: str
    body: str
    pieces: list[str]  # their ids


class PieceEntry(Struct, frozen=True, array_like=True, tag=True):
    id: str
    owner: int
    number: int
    keys: list[str]
    body: str


Entry = NoteEntry | PieceEntry


@cache
def schema() -> Schema:
    fields = SchemaBuilder()
    fields.add_integer_field("version", indexed=True, fast=True)
    fields.add_integer_field("owner", indexed=True, fast=True)  # joins pieces and notes: a hash of the path
    fields.add_integer_field("number", fast=True)
    fields.add_text_field("piece", tokenizer_name="raw", index_option="basic")
    fields.add_text_field("pieces", tokenizer_name="whitespace", index_option="basic")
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


def entries_of(doc: TextDoc, cutter: Cutter, is_new: Callable[[str], bool]) -> Iterator[Entry]:
    """The version, then those of its pieces whose ids are new. Each must yet be made `searchable`."""
    note, text, is_present = doc.note, doc.text, doc.last == NOW
    name = re.sub(r"(?i)\.md$", "", doc.path.rpartition("/")[2])
    names = (name, *note.aliases) if doc.kind == "note" else (name, name.rpartition(".")[0] or name)
    name_keys = [*map(exact_name_key, names), *map(loose_name_key, names)]
    times = {"valid_from": note.valid_from, "valid_to": note.valid_to, "date": date_of(name, note)}
    body = name + "\n" + without_bookkeeping(text[: note.body_start])
    pieces: dict[str, Piece] = {}
    owner = number_of(doc.path)
    if len(text) - note.body_start >= (LONG_NOTE if is_present else LONG_PAST_NOTE):
        # The present has pieces of its own, so that a search of it never meets those of the past.
        prefix = piece_prefix(owner) + ("n" if is_present else "p")
        pieces = {f"{prefix}{piece.number:x}": piece for piece in cutter.cut(text, note.body_start)}
    else:
        # Headings stand in the text already, so they count twice. A PDF's are only page numbers.
        headings = [heading.text for heading in note.headings] if doc.kind == "note" else []
        body = "\n".join([body, *headings, text[note.body_start :]])
    yield NoteEntry(
        version=doc.version,
        path=doc.path,
        first=doc.first,
        last=doc.last,
        times={field: time for field, time in times.items() if time is not None},
        keys=[*_keys(doc), *name_keys, *_property_keys(note)],
        title="\n".join((*names, *note.tags)),
        body=body,
        pieces=list(pieces),
    )
    for id in filter(is_new, pieces):
        piece = pieces[id]
        keys = ["piece", *(["present piece"] if is_present else [])]
        yield PieceEntry(id, owner, piece.number, keys, piece.text)


def searchable(entry: Entry) -> Entry:
    """With its language, and its words as Tantivy takes them. This is most of the work of indexing."""
    entry = replace(entry, keys=[*entry.keys, language_of(entry.body)], body=_in_all_spellings(entry.body))
    return replace(entry, title=_in_all_spellings(entry.title)) if isinstance(entry, NoteEntry) else entry


def document_of(entry: Entry) -> Document:
    document = Document()
    for key in entry.keys:
        document.add_text("key", key)
    document.add_text("body", entry.body)
    if isinstance(entry, PieceEntry):
        document.add_text("piece", entry.id)
        document.add_integer("owner", entry.owner)
        document.add_integer("number", entry.number)
        return document
    document.add_integer("version", entry.version)
    document.add_integer("first", entry.first)
    document.add_integer("last", entry.last)
    for field, time in entry.times.items():
        document.add_float(field, time)
    document.add_text("title", entry.title)
    document.add_text("path", entry.path)
    if entry.pieces:
        document.add_text("key", "long")
        document.add_integer("owner", number_of(entry.path))
        document.add_text("pieces", " ".join(entry.pieces))
    return document


def without_bookkeeping(frontmatter: str) -> str:
    return _NOT_WORDS.sub("\n", frontmatter)


def readable_properties(frontmatter: str) -> list[tuple[int, int]]:
    """The start and end of each run of lines between the fences, the bookkeeping and the check."""
    gaps = (edge for found in _NOT_PASSAGES.finditer(frontmatter) for edge in found.span())
    edges = [frontmatter.find("\n"), *gaps, frontmatter.rstrip().rfind("\n")]
    return list(zip(edges[::2], edges[1::2], strict=True))


def piece_prefix(owner: int) -> str:
    """The ids of a path's pieces start so."""
    return f"{owner:014x}"


def exact_name_key(name: str) -> str:
    return "name:" + fold(name.strip())


def loose_name_key(name: str) -> str:
    return "words:" + " ".join(tokens(name))


def property_prefix(name: str) -> str:
    """The values follow this prefix."""
    return f"property:{property_key(name)}\0"


def _in_all_spellings(text: str) -> str:
    return prepared(f"{text}\n{other_spellings(text)}")


def _keys(doc: TextDoc) -> list[str]:
    note, path = doc.note, fold(doc.path)
    keys = ["note", f"path:{path}", f"type:{fold(note.type) if doc.kind == 'note' else doc.kind}"]
    if doc.kind != "note":
        keys.append("file")
    if doc.by_name_only:
        keys.append("name only")
    keys += [f"folder:{folder}/" for folder in _with_parents(path)[:-1]]
    keys += [f"tag:{outer}" for tag in note.tags for outer in _with_parents(fold(tag))]
    keys += [f"initiative:{name_key(name)}" for name in note.initiatives]
    if note.layer == "core":
        keys.append("core")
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


def _property_keys(note: Note) -> Iterator[str]:
    for name, value in with_nested(held_by_note(note.properties, note.fields)):
        prefix = property_prefix(name)
        for each in (value or [None]) if isinstance(value, list) else [value]:
            yield prefix if each is None else prefix + fold(str(each)[:MAX_VALUE])


def date_of(name: str, note: Note) -> float | None:
    """The time that a note is about: when it became true, else the day that it is named or dated for."""
    if note.valid_from is not None:
        return note.valid_from
    for value in (name, note.properties.get("date"), note.properties.get("created")):
        if isinstance(value, str) and (day := day_in_name(value)):
            # Noon UTC falls on the same day in nearly every zone.
            return datetime(day.year, day.month, day.day, 12, tzinfo=UTC).timestamp()
    return None
