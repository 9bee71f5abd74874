"""Makes a conversation's text fit to be written: valid, and with its secrets masked."""

import re
from pathlib import PurePosixPath

from msgspec.structs import replace

from vaultkit.features.conversations.turns import Conversation, Turn
from vaultkit.notes.secrets import masked
from vaultkit.notes.split_secrets import with_whole_secrets
from vaultkit.notes.text import clean

# A terminal's colours, and control characters: with a NUL, git would take the note for a binary file.
_UNPRINTABLE = re.compile(r"\x1b\[[0-9;]{0,40}[A-Za-z]|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
_BETWEEN_TURNS = "\n\x1e"  # white space that no valid text has


def cleaned(conversation: Conversation) -> tuple[Conversation, list[int]]:
    """Also gives the number of secrets that each turn held."""
    said = [_valid(_relative(turn, conversation.folder)) for turn in conversation.turns]
    # A client may write each block of a message as a turn.
    said = with_whole_secrets(_BETWEEN_TURNS.join(said)).split(_BETWEEN_TURNS)
    texts, counts = masked([_valid(conversation.title), _valid(conversation.folder), *said])
    title, folder, *said = texts
    turns = [replace(turn, text=text) for turn, text in zip(conversation.turns, said, strict=True)]
    return replace(conversation, title=title, folder=folder, turns=turns), counts[2:]


def _valid(text: str) -> str:
    return _UNPRINTABLE.sub("", clean(text.encode(errors="replace").decode())).rstrip().lstrip("\n")


def _relative(turn: Turn, folder: str) -> str:
    if turn.speaker != "Files changed":
        return turn.text
    # The transcript may come from another system than this one.
    path, base = (PurePosixPath(each.replace("\\", "/")) for each in (turn.text, folder))
    return str(path.relative_to(base) if path.is_relative_to(base) else path)
