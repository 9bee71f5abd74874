"""A file's bytes as catalog rows."""

from datetime import tzinfo
from math import inf

import msgspec
from msgspec import Struct

from vaultkit.index.schema import CANVAS_PREFIX, CHECKED, PULLED, SEVERAL, SUPERSEDES
from vaultkit.notes.canvas import parse_canvas
from vaultkit.notes.identity import is_uuid
from vaultkit.notes.named_values import property_key, with_nested
from vaultkit.notes.names import fold
from vaultkit.notes.note import IN_QUERY, ListItem, Note, Problem
from vaultkit.notes.parse import parse_note
from vaultkit.notes.resolution import name_key
from vaultkit.notes.task_status import todos_of
from vaultkit.notes.text import decode
from vaultkit.obsidian import Tasks

Job = tuple[str, bytes | Problem]  # a content's key, and its bytes or why there are none


class WrittenLink(Struct, frozen=True, array_like=True, gc=False):
    target: str
    subpath: str
    embed: bool
    line: int
    in_query: bool


class Details(Struct, frozen=True, array_like=True):
    """What few reads ask of a note. It is kept apart, so that the others need not decode it."""

    links: tuple[WrittenLink, ...] = ()
    items: tuple[ListItem, ...] = ()


class NoteRows(Struct, frozen=True, array_like=True):
    """One row of `contents`, and its rows of `links` and `terms`."""

    row: tuple[
        str, str | None, str, str, str, str | None, float | None, float | None, int,
        str | None, int, float, int | None, bytes, bytes,
    ]  # fmt: skip
    links: list[tuple[str, str, str, float, float | None, float | None, int]]
    terms: list[tuple[str, str]]


def rows_of(job: Job, zone: tzinfo, tasks: Tasks) -> NoteRows:
    key, data = job
    note = Note(problems=(data,)) if isinstance(data, Problem) else _parsed(key, data, zone)
    first_lines: dict[tuple[str, str, float, float | None, float | None], int] = {}
    for link in note.links:
        if link.target:
            first_lines.setdefault(
                (link.target, link.edge_type, link.weight, link.valid_from, link.valid_to), link.line
            )
    facts = msgspec.msgpack.encode(msgspec.structs.replace(note, links=(), items=()))
    details = Details(
        tuple(
            [
                WrittenLink(each.target, each.subpath, each.embed, each.line, each.edge_type == IN_QUERY)
                for each in note.links
            ]
        ),
        note.items,
    )
    size = len(data) if isinstance(data, bytes) else None
    dues = _open_dues(note, tasks)
    return NoteRows(
        (key, note.id and fold(note.id), note.type, note.tier, note.layer, note.status,
         note.valid_from, note.valid_to, flags_of(note),
         _initiative(note), len(dues), min(dues, default=inf), size, facts, msgspec.msgpack.encode(details)),
        [(name_key(link[0]), *link, line) for link, line in first_lines.items()],
        terms_of(note),
    )  # fmt: skip


def flags_of(note: Note) -> int:
    properties = {name.lower(): value for name, value in note.properties.items()}
    flags = {
        PULLED: str(properties.get("origin")).startswith("cloud:"),
        CHECKED: any(name.startswith("check_") for name in properties),
        SUPERSEDES: any(link.edge_type == "supersedes" for link in note.links),
    }
    return sum(flag for flag, applies in flags.items() if applies)


def terms_of(note: Note) -> list[tuple[str, str]]:
    marks = {
        "anchors": any(link.subpath for link in note.links),
        "pinned": note.pinned,
        "protected": note.protected,
        "includes": note.includes,
        "problem": note.problems,
        "shared": note.visibility == "shared",
        "team": note.share_policy == "team",
        "checkbox": note.checkboxes,
    }
    terms = {("mark", mark) for mark, present in marks.items() if present}
    terms.update(("alias", fold(alias)) for alias in note.aliases)
    terms.update(("from", fold(path)) for path in note.from_paths)
    terms.update(("initiative", name_key(initiative)) for initiative in note.initiatives)
    terms.update(
        ("property", fold(name))
        for name, value in note.properties.items()
        if name != "type" and not (name == "id" and is_uuid(value))
    )
    # Every other name that a query may ask for: nested, inline, or spelt with a space.
    names = [name for name, _ in with_nested(note.properties)] + [field.name for field in note.fields]
    terms.update(("field", key) for key in set(map(property_key, names)) - set(map(fold, note.properties)))
    if note.own_id:
        terms.add(("own_id", fold(note.own_id)))
    for tag in note.tags:
        parts = fold(tag).split("/")
        terms.update(("tag", "/".join(parts[:depth])) for depth in range(1, len(parts) + 1))
    return sorted(terms)


def _initiative(note: Note) -> str | None:
    keys = set(map(name_key, note.initiatives)) - {""}
    return SEVERAL if len(keys) > 1 else next(iter(keys), None)


def _open_dues(note: Note, settings: Tasks) -> list[float]:
    return [inf if due is None else due for status, due, _ in todos_of(note, settings) if status == "open"]


def _parsed(key: str, data: bytes, zone: tzinfo) -> Note:
    try:
        text = decode(data)
    except UnicodeDecodeError as error:
        return Note(problems=(Problem("not_utf8", f"is not UTF-8 (byte {error.start}); save it as UTF-8"),))
    return parse_canvas(text) if key.startswith(CANVAS_PREFIX) else parse_note(text, zone)
