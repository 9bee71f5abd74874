"""One conversation of a ChatGPT export: the branch of its tree that the person saw last."""

import re

from vaultkit.features.conversations.readers.values import Record, items, moment, string, table
from vaultkit.features.conversations.turns import Conversation, Speaker

CLIENT = "chatgpt"

# The app draws a citation or a name between private-use characters, with its kind and its data.
_WIDGET = re.compile("\ue200([^\ue200\ue201]*)\ue201")
_ENTITY = re.compile('entity\ue202\\["[^"]*", ?"([^"]*)"')


def recognises(record: Record) -> bool:
    return any(key in record for key in ("mapping", "current_node", "conversation_id", "create_time"))


def read(record: Record) -> Conversation:
    conversation = Conversation(
        client=CLIENT,
        id=string(record.get("conversation_id") or record.get("id")),
        title=string(record.get("title")),
        started=moment(record.get("create_time")),
    )
    for id, message in _branch(table(record.get("mapping")), string(record.get("current_node"))):
        role = table(message.get("author")).get("role")
        if role in ("user", "assistant") and _was_shown(message):
            speaker: Speaker = "Person" if role == "user" else "Agent"
            conversation.add(id, speaker, moment(message.get("create_time")), _text(message))
    return conversation


def _branch(nodes: Record, current: str) -> list[tuple[str, Record]]:
    messages = {id: table(table(node).get("message")) for id, node in nodes.items()}
    if current not in nodes:
        parents = {string(table(node).get("parent")) for node in nodes.values()}
        leaves = [id for id in reversed(nodes) if id not in parents]
        current = max(leaves, key=lambda id: moment(messages[id].get("create_time")) or 0, default="")
    branch = []
    while current in messages:
        branch.append((current, messages.pop(current)))
        current = string(table(nodes[current]).get("parent"))
    return branch[::-1]


def _was_shown(message: Record) -> bool:
    return (
        message.get("recipient") in (None, "all")
        and message.get("channel") != "analysis"
        and table(message.get("content")).get("content_type") in (None, "text", "multimodal_text")
        and not table(message.get("metadata")).get("is_visually_hidden_from_conversation")
    )


def _text(message: Record) -> str:
    parts = [
        string(part.get("text") if table(part).get("content_type") == "audio_transcription" else part)
        for part in items(table(message.get("content")).get("parts"))
    ]
    return _WIDGET.sub(_widget_text, "\n\n".join(filter(None, parts)))


def _widget_text(widget: re.Match[str]) -> str:
    if entity := _ENTITY.match(widget[1]):
        return entity[1]
    kind, *data = widget[1].split("\ue202")
    return data[0] if kind in ("url", "entity") and data else ""
