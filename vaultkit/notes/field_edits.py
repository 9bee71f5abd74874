"""Changes a property kept as an inline field, such as `**status**:: waiting`, where it stands."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC
from itertools import islice

from vaultkit.errors import VaultError
from vaultkit.notes.fields import EDGE_DETAILS, Field, read_fields
from vaultkit.notes.names import edge_key
from vaultkit.notes.note import Note
from vaultkit.notes.parse import parse_note
from vaultkit.notes.reserved_properties import RESERVED
from vaultkit.notes.sections import links_span
from vaultkit.notes.syntax import mask_code, without_block_id
from vaultkit.notes.text import line_end, line_start, splice
from vaultkit.notes.yaml_text import as_property, inline

_MOST_LISTED = 20


def set_fields(text: str, changes: Mapping[str, object]) -> tuple[str, dict[str, object]]:
    """The new text, and the changes that are left for the frontmatter. None removes a field."""
    left = dict(changes)
    for name, value in changes.items() if "::" in text else ():
        note, key = parse_note(text, UTC), edge_key(name)
        fields = list(islice(_fields_named(text, note, key), _MOST_LISTED))
        in_frontmatter = key in map(edge_key, note.properties) or _is_read_from_frontmatter(key, note)
        if len(fields) == 1:
            text = _without(text, fields[0]) if value is None else _with_value(text, fields[0], value)
            if not in_frontmatter:
                del left[name]
        elif fields and not in_frontmatter:
            lines = ", ".join(str(text.count("\n", 0, field.start) + 1) for field in fields)
            message = f'"{name}" is a field on lines {lines}. Use edit to change the one that you mean.'
            raise VaultError("ambiguous", message)
    return text, left


def _is_read_from_frontmatter(key: str, note: Note) -> bool:
    """Whether vaultkit acts on it, and would miss it as a field."""
    return note.type in ("task", "hypothesis") if key in ("status", "due", "url") else key in RESERVED


def _fields_named(text: str, note: Note, key: str) -> Iterator[Field]:
    """The note's own fields: not those of its tasks or its edges."""
    lines = {each.line for each in note.fields if not each.of_task and edge_key(each.name) == key}
    links = range(*links_span(text, note.headings) or (0, 0))
    start = 0
    for number, line in enumerate(text.split("\n") if lines else (), 1):
        if number in lines and not (start in links and key in EDGE_DETAILS):
            without_code = " " * start + mask_code(line)
            yield from (
                each for each in read_fields(without_code, start, start + len(line)) if each.key == key
            )
        start += len(line) + 1


def _with_value(text: str, field: Field, value: object) -> str:
    held = as_property(value)
    items = held if isinstance(held, list) else [held]
    written = ", ".join(each if isinstance(each, str) else inline(each) for each in items)
    old = without_block_id(text[field.value_start : field.value_end])
    gap = old[: len(old) - len(old.lstrip())] if old.strip() else " "
    end = field.value_start + (len(old.rstrip()) if old.strip() else len(old))
    changed = splice(text, [(field.value_start, end, gap + written)])
    after = read_fields(changed, line_start(changed, field.start), line_end(changed, field.start))
    wanted = field.start, field.end + len(changed) - len(text)
    if wanted not in [(each.start, each.end) for each in after]:
        message = (
            f'"{field.key}" is an inline field: it cannot hold a line break, a field or a stray bracket.'
        )
        raise VaultError("usage", f"{message} Use edit.")
    return changed


def _without(text: str, field: Field) -> str:
    start, end = line_start(text, field.start), line_end(text, field.start)
    rest = text[start : field.start].rstrip(" \t") + text[field.end : end]
    if re.fullmatch(r"[-*+>\s]*+(?:[0-9]++[.)])?", rest):
        return text[:start] + text[end + 1 :]
    return text[:start] + (rest if text[start : field.start].strip() else rest.lstrip()) + text[end:]
