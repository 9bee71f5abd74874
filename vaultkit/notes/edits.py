"""Edits of a note's body. Each takes and returns the whole text, and leaves the frontmatter alone."""

import re
from datetime import UTC

from vaultkit.errors import VaultError
from vaultkit.notes.blocks import scan_blocks
from vaultkit.notes.body import CHECKBOX_PREFIX
from vaultkit.notes.frontmatter import read_frontmatter
from vaultkit.notes.parse import parse_note
from vaultkit.notes.properties import as_lines, with_body
from vaultkit.notes.sections import links_span, section_span
from vaultkit.notes.text import clean

_LIST_ITEM = re.compile(r"[ \t]*(?:[-*+]|[0-9]{1,9}[.)])[ \t]")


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
        advice = "Read the note and copy the text exactly."
        if old in text[: note.body_start]:
            advice = "Use `revise` to change a property."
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
    """Adds to the end of the body or of a section, above a closing `## Links`."""
    addition = as_lines(clean(addition).strip("\n"))
    if not addition.strip():
        return text
    note = parse_note(text, UTC)
    start, end = section_span(text, note, heading) if heading else (note.body_start, len(text))
    links = links_span(text, note.headings)
    if links and links[1] == end and (links[0] > start or not heading):
        end = links[0]
    changed = _insert_lines(text, start, end, addition)
    if not note.body_start:
        changed = with_body("", changed)
    if links and not links_span(changed, parse_note(changed, UTC).headings):
        raise _swallows_links()
    return changed


def _insert_lines(text: str, start: int, end: int, lines: str) -> str:
    """Puts `lines` after the last text between `start` and `end`, as a block or as more of a list."""
    written = text[start:end].rstrip()
    if not written:
        before = "\n" if start and text[start - 1] != "\n" else ""
        position = start
    else:
        position = text.find("\n", start + len(written)) + 1 or len(text)
        before = "" if text[position - 1] == "\n" else "\n"
        if not (_LIST_ITEM.match(lines) and _ends_in_list(written)):
            before += "\n"
    after = "\n" if position == end < len(text) else ""
    return text[:position] + before + lines + after + text[position:]


def tick(text: str, line: int) -> str:
    """Marks the checkbox on that line as done."""
    lines = text.split("\n")
    box = re.match(rf"{CHECKBOX_PREFIX}\[(.)\]", lines[line - 1]) if 1 <= line <= len(lines) else None
    if not box:
        raise VaultError("not_found", f"Line {line} has no checkbox. Read the note again.")
    if box[1] == " ":
        lines[line - 1] = f"{box.string[: box.start(1)]}x{box.string[box.end(1) :]}"
    return "\n".join(lines)


def _ends_in_list(written: str) -> bool:
    for line in reversed(written.split("\n")):
        if _LIST_ITEM.match(f"{line} "):
            return True
        if not line.startswith((" ", "\t")):
            break
    return False


def _swallows_links() -> VaultError:
    message = "The text leaves a code block or a comment open, which would hide the note's links. Close it."
    return VaultError("usage", message)
