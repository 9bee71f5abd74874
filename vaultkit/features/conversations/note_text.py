"""The body of a conversation's note: each turn under a heading with its speaker and its time."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, tzinfo
from itertools import chain

from msgspec import Struct

from vaultkit.features.conversations.turns import Speaker, Turn
from vaultkit.notes.literal import as_literal

_LONGEST_SECTION = 20_000  # characters
_HEADING = re.compile(r"(Person|Agent|Files changed)(?: · .*)?")


class Section(Struct, frozen=True):
    speaker: Speaker
    time: float | None
    markdown: str


def sections(turns: Sequence[Turn], zone: tzinfo) -> Iterator[Section]:
    """The files that an answer changed are listed once, after it."""
    files: dict[str, Turn] = {}
    for turn in chain(turns, [None]):
        if files and (turn is None or turn.speaker == "Person"):
            listed = "\n".join(f"- {path}" for path in files)
            yield from _sections("Files changed", [*files.values()][-1].time, listed, zone)
            files = {}
        if turn and turn.speaker == "Files changed":
            files[turn.text] = turn
        elif turn and turn.text.strip():
            yield from _sections(turn.speaker, turn.time, turn.text, zone)


def speaker_of(heading: str) -> str | None:
    found = _HEADING.fullmatch(heading)
    return found[1] if found else None


def _sections(speaker: Speaker, time: float | None, text: str, zone: tzinfo) -> Iterator[Section]:
    when = f" · {datetime.fromtimestamp(time, zone):%Y-%m-%d %H:%M:%S}" if time else ""
    for piece in _pieces(text):
        yield Section(speaker, time, f"## {speaker}{when}\n\n{as_literal(piece)}\n")


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > _LONGEST_SECTION:
        middle, limit = start + _LONGEST_SECTION // 2, start + _LONGEST_SECTION
        gaps = (text.rfind(gap, middle, limit) for gap in ("\n\n", "\n", " "))
        end = next((gap for gap in gaps if gap >= 0), limit)
        yield text[start:end].strip("\n")
        start = end
    yield text[start:].strip("\n")
