"""Merges two devices' versions of a conversation's note, turn by turn."""

import heapq
from collections import Counter
from datetime import UTC
from difflib import SequenceMatcher
from itertools import pairwise

from vaultkit.features.conversations.note_text import speaker_of
from vaultkit.features.conversations.readers.values import moment
from vaultkit.notes.merge import Labels, Merged, merge_texts
from vaultkit.notes.parse import parse_note
from vaultkit.notes.properties import set_properties, with_body

# A turn's heading and text, and how many before it are the same: without times, "Yes." can recur.
_Turn = tuple[str, int]


def merge_conversation(base: str, ours: str, theirs: str, labels: Labels) -> Merged:
    """Each turn that either side took stands once. If both edited one turn, it merges like any note."""
    sides = [ours, theirs]
    for name, pick in (("valid_from", min), ("ended", max)):
        times = [parse_note(each, UTC).properties.get(name) for each in sides]
        if all(map(moment, times)) and times[0] != times[1]:
            time = pick(times, key=lambda each: moment(each) or 0)
            sides = [set_properties(each, {name: time}) for each in sides]
    heads, (was, mine, other) = zip(*map(_split, (base, *sides)), strict=True)
    if set(was) - set(mine) - set(other):
        return merge_texts(base, sides[0], sides[1], labels)
    removed = set(was) - (set(mine) & set(other))
    turns = _union(*([turn for turn in side if turn not in removed] for side in (mine, other)))
    body = "\n\n".join(text for text, _ in turns) + "\n"
    base, ours, theirs = (with_body(head, body) for head in heads)
    return merge_texts(base, ours, theirs, labels)


def _split(text: str) -> tuple[str, list[_Turn]]:
    """The frontmatter, and the turns. What a person wrote above the first counts as one."""
    note = parse_note(text, UTC)
    starts = [heading.start for heading in note.headings if speaker_of(heading.text)]
    turns, seen = [], Counter[str]()
    for start, end in pairwise((note.body_start, *starts, len(text))):
        if turn := text[start:end].strip("\n"):
            turns.append((turn, seen[turn]))
            seen[turn] += 1
    return text[: note.body_start], turns


def _union(ours: list[_Turn], theirs: list[_Turn]) -> list[_Turn]:
    """Each side keeps its order, and times decide only between the sides."""
    turns, known = list[_Turn](), set(ours)
    for _, start, end, first, last in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        new = [turn for turn in theirs[first:last] if turn not in known]
        turns += heapq.merge(ours[start:end], new, key=_time)
    return turns


def _time(turn: _Turn) -> str:
    return turn[0].partition("\n")[0].partition(" · ")[2]
