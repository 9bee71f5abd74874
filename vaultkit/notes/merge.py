"""Merges two versions of a note that grew from one: properties by key, lists by item, the body by line."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC
from difflib import SequenceMatcher
from itertools import takewhile
from typing import Any

from merge3 import Merge3
from msgspec import Struct

from vaultkit.errors import VaultError
from vaultkit.notes.frontmatter import read_frontmatter
from vaultkit.notes.parse import parse_note
from vaultkit.notes.properties import exact, set_properties, with_body
from vaultkit.notes.property_spellings import spelt_as_in
from vaultkit.notes.yaml_text import key_text

Lines = Sequence[str]
_Edit = tuple[int, int, Lines]  # the base's lines from start to end, and what replaces them
Labels = tuple[str, str]  # for the markers around ours and theirs, which are read on other devices too

_UNLABELLED = ("one version", "the other version")
_ABSENT: Any = object()
_CLASH: Any = object()
_SUBJECT = re.compile(r"\s*(?:[-*+] \[.\] (.*\S)|([^\[(]*?)::)")  # a checkbox's text, or a field's name


class Merged(Struct, frozen=True):
    text: str
    clean: bool


def merge_texts(base: str, ours: str, theirs: str, labels: Labels = _UNLABELLED) -> Merged:
    """Unless the result is clean, its body holds both versions of each clash between conflict markers."""
    if theirs in (base, ours):
        return Merged(ours, True)
    if ours == base:
        return Merged(theirs, True)
    heads, bodies = zip(*map(_split, (base, ours, theirs)), strict=True)
    head, clashes = _merge_heads(labels, *heads)
    return _joined(head, clashes, merge_lines(bodies[0], bodies[1], bodies[2], labels))


def merge_journal(ours: str, theirs: str, labels: Labels) -> Merged:
    """For the note of a day that both sides started: what they share is its template, the rest additions."""
    heads, bodies = zip(*map(_split, (ours, theirs)), strict=True)
    mine, other = map(_lines, bodies)
    pieces: list[str] = []
    clean = True
    for kind, start, end, first, last in SequenceMatcher(None, mine, other).get_opcodes():
        here, there = mine[start:end], other[first:last]
        if kind == "equal":
            pieces += here
        elif _subjects(here) & _subjects(there):
            pieces += _marked(labels, here, there)
            clean = False
        else:
            pieces += [*here, *there]
    return _joined(*_merge_heads(labels, "", *heads), Merged("".join(pieces), clean))


def _subjects(lines: Lines) -> set[str]:
    return {found[1] or found[2] for line in lines if (found := _SUBJECT.match(line))}


def _joined(head: str, clashes: str, body: Merged) -> Merged:
    if not body.clean and not clashes and not _shows_markers(body.text):
        clashes = "<<<<<<< Both versions of a conflict stand below, in code or a comment. Keep one.\n\n"
    return Merged(with_body(head, clashes + body.text), body.clean and not clashes)


def merge_lines(base: str, ours: str, theirs: str, labels: Labels = _UNLABELLED) -> Merged:
    """For any text. Changes to neighbouring lines both apply, and so do additions at one place."""
    pieces: list[str] = []
    clean = True
    for _, *versions in Merge3(_lines(base), _lines(ours), _lines(theirs)).merge_groups():
        if len(versions) == 1:
            pieces += versions[0]
        # With no common text at all, these are two notes under one name, not additions to one.
        elif base and (both := _apply_both(*versions)) is not None:
            pieces += both
        else:
            pieces += _marked(labels, *versions[1:])
            clean = False
    text = "".join(pieces)
    is_ended = _changed(*(not each or each.endswith("\n") for each in (base, ours, theirs)))
    return Merged(text if is_ended or not clean else text.removesuffix("\n"), clean)


def _split(text: str) -> tuple[str, str]:
    start = read_frontmatter(text).body_start
    return text[:start], text[start:]


def _lines(text: str) -> list[str]:
    """Each with its ending, so that adding after an unended last line does not change that line."""
    return [f"{line}\n" for line in text.removesuffix("\n").split("\n")] if text else []


def _changed(base: Any, ours: Any, theirs: Any) -> Any:
    """The value of the side that changed it."""
    if _same(theirs, base) or _same(theirs, ours):
        return ours
    return theirs if _same(ours, base) else _CLASH


def _same(one: Any, other: Any) -> bool:
    return one is other if one is _ABSENT or other is _ABSENT else exact(one) == exact(other)


def _apply_both(base: Lines, ours: Lines, theirs: Lines) -> Lines | None:
    """None if the two sides changed the same line differently."""
    edits = _edits(base, ours)
    edits += [edit for edit in _edits(base, theirs) if edit not in edits]
    merged: list[str] = []
    position = 0
    previous: _Edit = (-1, -1, ())
    for edit in sorted(edits, key=lambda each: each[:2]):
        start, end, new = edit
        if start < position:
            return None
        if previous[:2] == (start, end):
            new = new[_shared_start(previous[2], new) :]
        elif previous[1] == start and any(line.strip() and line in previous[2] for line in new):
            # One side may have rewritten a line into what the other added: applying both would double it.
            return None
        merged += [*base[position:start], *new]
        position, previous = end, edit
    return [*merged, *base[position:]]


def _edits(base: Lines, changed: Lines) -> list[_Edit]:
    opcodes = SequenceMatcher(None, base, changed).get_opcodes()
    return [(start, end, changed[first:last]) for kind, start, end, first, last in opcodes if kind != "equal"]


def _alike(ours: Lines, theirs: Lines) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(ours, theirs, strict=False)))


def _shared_start(ours: Lines, theirs: Lines) -> int:
    """Not counting blank lines at its end, which part each addition from what stands before it."""
    count = _alike(ours, theirs)
    while count and not ours[count - 1].strip():
        count -= 1
    return count


def _marked(labels: Labels, ours: Lines, theirs: Lines) -> list[str]:
    before = ours[: _alike(ours, theirs)]
    ours, theirs = ours[len(before) :], theirs[len(before) :]
    after = _alike(ours[::-1], theirs[::-1])
    return [
        *before,
        f"<<<<<<< {labels[0]}\n",
        *ours[: len(ours) - after],
        "=======\n",
        *theirs[: len(theirs) - after],
        f">>>>>>> {labels[1]}\n",
        *ours[len(ours) - after :],
    ]


def _shows_markers(body: str) -> bool:
    """Markers that stand wholly in code or a comment pass for an example."""
    return any(each.kind == "conflict_markers" for each in parse_note(with_body("", body), UTC).problems)


def _merge_heads(labels: Labels, base: str, ours: str, theirs: str) -> tuple[str, str]:
    """The frontmatter block, and the clashes to show in the body: markers in YAML would break it."""
    if (changed := _changed(base, ours, theirs)) is not _CLASH:
        return changed, ""
    by_line = merge_lines(base, ours, theirs)
    was, mine, other = map(read_frontmatter, (base, ours, theirs))
    if not (mine.error or other.error):
        wanted, clashing = _merge_properties(was.root.value, mine.root.value, other.root.value)
        shown = (_as_yaml(side, clashing) for side in (ours, theirs))
        clashes = "".join([*_marked(labels, *shown), "\n"]) if clashing else ""
        # Where merging by line means the same, it also keeps both sides' comments and spelling.
        lined = read_frontmatter(by_line.text)
        is_whole = by_line.clean and not lined.error and lined.body_start == len(by_line.text)
        if is_whole and exact(lined.root.value) == exact(wanted):
            return by_line.text, clashes
        try:
            taken = [name for name in wanted if not _same(mine.root.value.get(name, _ABSENT), wanted[name])]
            rewritten = _rewritten(ours, wanted, _new_comments(base, ours, theirs))
            return spelt_as_in(theirs, taken, ours, rewritten), clashes
        except VaultError:
            pass  # YAML too rare to edit by key: both blocks are shown whole.
    elif by_line.clean:
        return by_line.text, ""
    whole = _marked(labels, _lines(ours[mine.start : mine.end]), _lines(theirs[other.start : other.end]))
    return theirs if mine.error else ours, "".join([*whole, "\n"])


def _merge_properties(
    base: dict[str, Any], ours: dict[str, Any], theirs: dict[str, Any]
) -> tuple[dict[str, Any], list[str]]:
    merged, clashing = {}, []
    for name in ours | theirs:
        was, mine, other = (side.get(name, _ABSENT) for side in (base, ours, theirs))
        value = _changed(was, mine, other)
        if value is _CLASH and (isinstance(mine, list) or isinstance(other, list)):
            value = _merge_lists(*map(_as_list, (was, mine, other)))
        if value is _CLASH:
            clashing.append(name)
            value = other if mine is _ABSENT else mine
        if value is not _ABSENT:
            merged[name] = value
    return merged, clashing


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is _ABSENT or value is None else [value]


def _merge_lists(base: list[Any], ours: list[Any], theirs: list[Any]) -> list[Any]:
    was, mine, other = ({exact(item) for item in side} for side in (base, ours, theirs))
    removed, known = was - other, was | mine
    kept = [item for item in ours if exact(item) not in removed]
    return kept + [item for item in theirs if exact(item) not in known]


def _as_yaml(head: str, names: list[str]) -> list[str]:
    written = {name: head[key.start : node.end] for name, key, node in read_frontmatter(head).root.entries()}
    return [f"{written[name]}\n" for name in names if name in written]


def _new_comments(base: str, ours: str, theirs: str) -> Iterator[str]:
    known = {*_lines(base), *_lines(ours)}
    return (line for line in _lines(theirs) if line.startswith("#") and line not in known)


def _rewritten(head: str, wanted: dict[str, Any], comments: Iterator[str]) -> str:
    now = read_frontmatter(head).root.value
    changes = {name: value for name, value in wanted.items() if not _same(now.get(name, _ABSENT), value)}
    head = set_properties(head, dict.fromkeys(name for name in now if name not in wanted))
    head = set_properties(head, changes)
    # To set_properties None means removal, but Obsidian writes an empty property so.
    added = "".join(
        [*comments, *(f"{key_text(name)}:\n" for name, value in changes.items() if value is None)]
    )
    if added:
        head = head or "---\n---\n"
        end = read_frontmatter(head).end
        head = head[:end] + added + head[end:]
    if error := read_frontmatter(head).error:
        raise error
    return head
