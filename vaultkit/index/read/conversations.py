"""Conversations: notes of what was said, which most lists of what is known leave out."""

from itertools import count
from uuid import UUID, uuid5

from vaultkit.index.read.node import Node
from vaultkit.index.read.page import Page
from vaultkit.index.read.reader import Reader
from vaultkit.index.read.where import Where, among, one_of
from vaultkit.notes.identity import is_uuid

CONVERSATION = "conversation"
CONVERSATIONS = one_of("type", CONVERSATION)
RECORD = "record"  # the verb of a commit that a client's hook made

_CANDIDATES = 10
_PARTS_AT_ONCE = 100


def note_id(conversation: UUID, part: int) -> str:
    """The same on every device, so that two imports of one conversation make one note."""
    first = uuid5(conversation, "1")
    return str(first) if part == 1 else _later_id(first, part)


def later_parts(reader: Reader, node: Node) -> list[Node]:
    """If this is the first note of a conversation: the last version of each other one, even if it is gone."""
    parts: dict[str | None, Node] = {}
    if node.type == CONVERSATION and node.id and is_uuid(node.id):
        for start in count(2, _PARTS_AT_ONCE):
            ids = [_later_id(UUID(node.id), part) for part in range(start, start + _PARTS_AT_ONCE)]
            if not (versions := reader.versions(among("v.note_id", ids))):
                break
            parts |= {version.id: version for version in versions}
    return [*parts.values()]


def _later_id(first: UUID, part: int) -> str:
    return str(uuid5(first, str(part)))


def latest_conversations(reader: Reader) -> list[Node]:
    """Those begun last, and those changed last: an import changes old ones, and an old one can go on."""
    if not (changed := reader.notes(CONVERSATIONS, Page(_CANDIDATES), "recent")):
        return []
    where = CONVERSATIONS & reader.visible & reader.in_initiative
    last_begun = (
        f"v.id IN (SELECT id FROM versions v WHERE {where.sql} ORDER BY valid_from DESC, id DESC LIMIT ?)"
    )
    return changed + reader.notes(Where(last_begun, (*where.values, _CANDIDATES)), order="any")
