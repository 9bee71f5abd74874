"""Conversations: notes of what was said, which most lists of what is known leave out."""

from vaultkit.index.read.node import Node
from vaultkit.index.read.page import Page
from vaultkit.index.read.reader import Reader
from vaultkit.index.read.where import Where, one_of

CONVERSATION = "conversation"
CONVERSATIONS = one_of("type", CONVERSATION)
RECORD = "record"  # the verb of a commit that a client's hook made

_CANDIDATES = 10


def latest_conversations(reader: Reader) -> list[Node]:
    """Those begun last, and those changed last: an import changes old ones, and an old one can go on."""
    if not (changed := reader.notes(CONVERSATIONS, Page(_CANDIDATES), "recent")):
        return []
    where = CONVERSATIONS & reader.visible & reader.in_initiative
    last_begun = (
        f"v.id IN (SELECT id FROM versions v WHERE {where.sql} ORDER BY valid_from DESC, id DESC LIMIT ?)"
    )
    return changed + reader.notes(Where(last_begun, (*where.values, _CANDIDATES)), order="any")
