"""Edits of a note's body. Each takes and returns the whole text, and leaves the frontmatter alone."""

from datetime import UTC

from vaultkit.errors import VaultError
from vaultkit.notes.appending import closing_start, insert_lines, open_lanes_end, plugin_data_start
from vaultkit.notes.blocks import scan_blocks
from vaultkit.notes.frontmatter import read_frontmatter
from vaultkit.notes.near_match import near_match
from vaultkit.notes.parse import parse_note
from vaultkit.notes.properties import as_lines, with_body
from vaultkit.notes.sections import links_span, section_span
from vaultkit.notes.text import clean


def replace_body(text: str, body: str) -> str:
    """Keeps the `## Links` section, unless the new body has its own."""
    start = read_frontmatter(text).body_start
    body = as_lines(body)
    kept = links_span(text, scan_blocks(text, start)[1])
    if kept and not links_span(body, scan_blocks(body, 0)[1]):
        body += ("\n" if body and not body.endswith("\n\n") else "") + text[slice(*kept)]
        if not links_span(body, scan_blocks(body, 0)[1]):
            raise _swallows_links()
    return with_body(text[:start], body)


def split_properties(body: str) -> tuple[str, str]:
    """The frontmatter that a caller's body starts with, and the rest of it."""
    body = as_lines(body)
    opened = body.lstrip("\n")
    head = read_frontmatter(opened)
    if head.error and head.body_start:
        raise VaultError(
            head.error.code, head.error.message.replace("Fix it in an editor", "Correct the body")
        )
    # To YAML a heading between two rules is a comment, and it would be lost.
    is_prose = not head.root.value and opened[head.start : head.end].strip()
    if is_prose or not head.body_start:
        return "", body
    return opened[: head.body_start], opened[head.body_start :]


def replace_once(text: str, old: str, new: str, heading: str | None = None) -> str:
    old, new = clean(old), clean(new)
    if not old:
        raise VaultError("usage", "`old` is empty. Give the exact text to replace, or use `append`.")
    note = parse_note(text, UTC)
    start, end = section_span(text, note, heading) if heading else (note.body_start, len(text))
    place = f'under "{heading}"' if heading else "in the body"
    shown = old if len(old) <= 60 else f"{old[:60]}…"
    position = text.find(old, start, end)
    if position < 0:
        if old in text[: note.body_start]:
            advice = "Use `revise` to change a property."
        elif old in text:
            advice = "It is elsewhere in the note: leave out the heading, or give another."
        else:
            advice = near_match(text, old, start, end) or "Read the note and copy the text exactly."
        raise VaultError("not_found", f'"{shown}" is not {place}. {advice}')
    if text.find(old, position + 1, end) >= 0:
        count = max(text.count(old, start, end), 2)  # count() misses matches that overlap
        message = (
            f'"{shown}" is {place} {count} times. Include more of the text around it, or give a heading.'
        )
        raise VaultError("ambiguous", message)
    return with_body(
        text[: note.body_start], text[note.body_start : position] + new + text[position + len(old) :]
    )


def append(text: str, addition: str, heading: str | None = None) -> str:
    """Adds to the end of the body or a section, above its closing matter, `## Links` and a plugin's data."""
    addition = as_lines(clean(addition).strip("\n"))
    if not addition.strip():
        return text
    note = parse_note(text, UTC)
    start, end = section_span(text, note, heading) if heading else (note.body_start, len(text))
    links = links_span(text, note.headings)
    if (data := plugin_data_start(text, note.body_start)) > start or not heading:
        end = min(end, data)
    if links and links[0] < end <= links[1] and (links[0] > start or not heading):
        end = links[0]
    if "kanban-plugin" in note.properties and not heading:
        end = open_lanes_end(text, note.headings, start, end)
    changed = insert_lines(text, start, closing_start(text, note.headings, start, end, addition), addition)
    if not note.body_start:
        changed = with_body("", changed)
    if links and not links_span(changed, parse_note(changed, UTC).headings):
        raise _swallows_links()
    if data < len(text) and plugin_data_start(changed, note.body_start) == len(changed):
        raise VaultError("usage", "The text leaves a code block open, hiding a plugin's data. Close it.")
    return changed


def _swallows_links() -> VaultError:
    message = "The text leaves a code block or a comment open, which would hide the note's links. Close it."
    return VaultError("usage", message)
