"""Adds and removes single tags, and leaves a note's others as they are."""

import re
from collections.abc import Iterable
from datetime import UTC

from vaultkit.notes.body import Body
from vaultkit.notes.names import fold
from vaultkit.notes.parse import parse_note
from vaultkit.notes.properties import set_properties, with_body
from vaultkit.notes.tags import tag_key
from vaultkit.notes.text import line_end, line_start

_ONLY_TAGS = re.compile(r"(?:[\s,]++[#^]\S++)*+\s*+")


def add_tags(text: str, tags: Iterable[str]) -> str:
    note = parse_note(text, UTC)
    present = set(map(fold, note.tags))
    new = {fold(tag): tag for tag in tags if fold(tag) not in present}
    return set_properties(text, {"tags": [*_listed(note.properties), *new.values()]}) if new else text


def remove_tags(text: str, tags: Iterable[str]) -> str:
    """From the properties and the body. Within a sentence the word stays, without its "#"."""
    unwanted, note = {tag_key(tag.strip()) for tag in tags}, parse_note(text, UTC)
    body = text[note.body_start :]
    for start, end in reversed(Body(body, 0, UTC).tag_spans):
        if tag_key(body[start:end]) in unwanted:
            body = _without(body, start, end)
    text = with_body(text[: note.body_start], body)
    held = _listed(note.properties)
    kept = [tag for tag in held if tag_key(str(tag).strip()) not in unwanted]
    return text if kept == held else set_properties(text, {"tags": kept or None})


def _without(body: str, start: int, end: int) -> str:
    first, last = line_start(body, start), line_end(body, end)
    before, after = body[first:start], body[end:last]
    if not _ONLY_TAGS.fullmatch(after):
        return body[:start] + body[start + 1 :]
    if after.strip():
        return body[:start] + after.lstrip(", \t") + body[last:]
    if before.strip():
        return body[:first] + before.rstrip(", \t") + body[end:]
    return body[:first] + body[last + 1 :]


def _listed(properties: dict[str, object]) -> list[object]:
    held = next((value for name, value in properties.items() if name.lower() == "tags"), None)
    return held if isinstance(held, list) else [] if held in (None, "") else [held]
