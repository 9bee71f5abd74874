"""One conversation of a Claude.ai export."""

from vaultkit.features.conversations.readers.values import Record, items, moment, string, table, texts
from vaultkit.features.conversations.turns import Conversation, Speaker

CLIENT = "claude-ai"

_SPEAKERS: dict[str, Speaker] = {"human": "Person", "assistant": "Agent"}


def recognises(record: Record) -> bool:
    return "chat_messages" in record


def read(record: Record) -> Conversation:
    conversation = Conversation(
        client=CLIENT,
        id=string(record.get("uuid")),
        title=string(record.get("name")),
        started=moment(record.get("created_at")),
    )
    for message in map(table, items(record.get("chat_messages"))):
        if speaker := _SPEAKERS.get(string(message.get("sender"))):
            # `text` has the thinking and the tools mixed in, so it counts only where there are no blocks.
            text = "\n\n".join(texts(message.get("content") or message.get("text")))
            conversation.add(message.get("uuid"), speaker, moment(message.get("created_at")), text)
    return conversation
