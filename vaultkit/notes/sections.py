"""The part of a note under a heading, or with a block id."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NoReturn

from vaultkit.errors import VaultError
from vaultkit.notes.block_ids import block_ids, block_span
from vaultkit.notes.names import fold
from vaultkit.notes.note import Heading, Note
from vaultkit.notes.syntax import BLOCK_ID

_MOST_LISTED = 30


def section_span(text: str, note: Note, heading: str) -> tuple[int, int]:
    """From the heading's line to the next heading of the same or a higher level.

    `heading` is "Plan", "## Plan" or "Plan#Costs"; or as in a link, "#Plan" for the first of that name, and
    "#^id" or "^id" for a block.
    """
    if block := re.fullmatch(rf"#?\^({BLOCK_ID})", heading.strip()):
        return block_span(text, note.body_start, block[1]) or _no_block(text, note, block[1])
    found = _find(note.headings, heading.strip())
    if len(found) == 1 or (found and re.match(r"#[^#\s]", heading)):
        return _span(text, note.headings, found[0])
    if found:
        twins = [note.headings[index] for index in found[:_MOST_LISTED]]
        lines = ", ".join(str(text.count("\n", 0, twin.start) + 1) for twin in twins)
        message = (
            f'"{heading}" names {len(found)} headings, on lines {lines}. Add its parent: "Parent#Heading".'
        )
        raise VaultError("ambiguous", message)
    listed = ", ".join(f'"{each.text[:80]}"' for each in note.headings[:_MOST_LISTED])
    if len(note.headings) > _MOST_LISTED:
        listed += f" and {len(note.headings) - _MOST_LISTED} more"
    advice = f"Use one of: {listed}." if listed else "It has no headings."
    raise VaultError("not_found", f'The note has no heading "{heading}". {advice}')


def linked_heading(headings: Sequence[Heading], subpath: str) -> int | None:
    """The index of the heading that a link's "#Plan#Costs" leads to."""
    return next(iter(_find(headings, subpath.removeprefix("#"))), None)


def links_span(text: str, headings: Sequence[Heading]) -> tuple[int, int] | None:
    """The `## Links` section, where edges with a weight or a validity of their own are written."""
    for index in reversed(range(len(headings))):
        if headings[index].level == 2 and headings[index].text.lower() == "links":
            return _span(text, headings, index)
    return None


def _no_block(text: str, note: Note, id: str) -> NoReturn:
    listed = ", ".join(f"^{each}" for each in list(block_ids(text, note.body_start))[:_MOST_LISTED])
    advice = f"Use one of: {listed}." if listed else "It has no block ids."
    raise VaultError("not_found", f'The note has no block "^{id[:80]}". {advice}')


def _span(text: str, headings: Sequence[Heading], index: int) -> tuple[int, int]:
    later = (each.start for each in headings[index + 1 :] if each.level <= headings[index].level)
    return headings[index].start, next(later, len(text))


def _find(headings: Sequence[Heading], wanted: str) -> list[int]:
    marked = re.fullmatch(r"(#{1,6})\s+(.*)", wanted)
    level, title = (len(marked[1]), marked[2]) if marked else (None, wanted)
    # A heading can hold a "#" itself, so the whole is tried before its parts.
    for steps in ([title], [step.strip() for step in title.split("#") if step.strip()]):
        for form in (str, fold, _loose):
            found = _under([form(each.text) for each in headings], headings, [form(step) for step in steps])
            if len(steps) == 1 and level:
                found = [index for index in found if headings[index].level == level] or found
            if found:
                return found
    return []


def _under(texts: list[str], headings: Sequence[Heading], steps: list[str]) -> list[int]:
    """The headings named as the last step whose parents include the other steps, in order."""
    if not (steps and steps[-1] and steps[-1] in texts):
        return []
    if len(steps) == 1:
        return [index for index, text in enumerate(texts) if text == steps[0]]
    found: list[int] = []
    parents: list[int] = []
    for index, heading in enumerate(headings):
        while parents and headings[parents[-1]].level >= heading.level:
            parents.pop()
        above = (texts[parent] for parent in parents)
        if texts[index] == steps[-1] and all(step in above for step in steps[:-1]):
            found.append(index)
        parents.append(index)
    return found


@lru_cache(1024)
def _loose(heading: str) -> str:
    """As in a link to a heading, where punctuation reads as a space."""
    return " ".join(re.sub(r"[!-/:-@\[-`{-~]", " ", fold(heading)).split())
