"""Codex's rollouts, in the shape up to 0.146 and in the later one."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from vaultkit.features.conversations.readers.injected import typed
from vaultkit.features.conversations.readers.values import Record, moment, string, table, texts
from vaultkit.features.conversations.turns import Conversation, Speaker

CLIENT = "codex"

_KINDS = ("session_meta", "event_msg", "response_item", "turn_context", "compacted")
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", re.MULTILINE)
_REPLAY_SECONDS = 2  # Rows that follow each other faster than this were not typed.


def recognises(row: Record) -> bool:
    return row.get("type") in _KINDS and "payload" in row


def read(rows: Iterable[Record], skipped: Counter[str]) -> Iterator[Conversation]:
    conversation = Conversation(client=CLIENT, id="")
    patches: dict[str, list[str]] = {}  # paths by tool call, until its output says whether it worked
    last: tuple[Speaker, str, object] | None = None
    for row in _without_replay(rows):
        payload = table(row.get("payload"))
        if row.get("type") not in _KINDS or not payload:
            skipped["unknown record"] += 1
        elif row["type"] == "session_meta" and not conversation.id:
            if "subagent" in table(payload.get("source")):
                return
            conversation.id, conversation.folder = string(payload.get("id")), string(payload.get("cwd"))
        else:
            for speaker, text in _said(payload, patches):
                # One message is often written twice in a row, in two kinds of record.
                is_echo = last and last[:2] == (speaker, text.strip()) and last[2] != payload["type"]
                if text.strip() and not is_echo:
                    conversation.add(None, speaker, moment(row.get("timestamp")), text)
                    last = speaker, text.strip(), payload["type"]
    if conversation.id:
        yield conversation
    elif conversation.turns:
        skipped["conversation without an id"] += 1


def _without_replay(rows: Iterable[Record]) -> Iterator[Record]:
    """A fork opens with a copy of its parent's rollout, under new times. Those turns are the parent's."""
    own, is_replay, latest = "", False, 0.0
    for row in rows:
        payload, time = table(row.get("payload")), moment(row.get("timestamp")) or latest
        if row.get("type") == "session_meta":
            own = own or string(payload.get("id"))
            is_replay = is_replay or payload.get("id") != own
        elif time > latest + _REPLAY_SECONDS or _began_after(string(payload.get("turn_id")), own):
            is_replay = False
        latest = max(latest, time)
        if not is_replay:
            yield row


def _began_after(turn: str, session: str) -> bool:
    """UUIDs of version 7 sort by their time."""
    return turn[14:15] == session[14:15] == "7" and turn[:13] >= session[:13]


def _said(payload: Record, patches: dict[str, list[str]]) -> Iterator[tuple[Speaker, str]]:
    """A `message` of the role user or developer is left out: it holds the injected instructions."""
    kind, call = payload.get("type"), string(payload.get("call_id"))
    item = table(payload.get("item")) if kind == "item_completed" else {}
    if kind == "user_message":
        yield "Person", typed(string(payload.get("message")))
    elif item.get("type") == "UserMessage":
        yield "Person", "\n\n".join(filter(None, map(typed, texts(item.get("content")))))
    elif kind == "agent_message":
        yield "Agent", string(payload.get("message"))
    elif item.get("type") == "AgentMessage" or (kind == "message" and payload.get("role") == "assistant"):
        yield "Agent", "".join(texts((item or payload).get("content")))
    elif item.get("type") == "FileChange" and item.get("status", "completed") == "completed":
        yield from (("Files changed", path) for path in table(item.get("changes")))
    elif kind == "patch_apply_end" and payload.get("success"):
        yield from (("Files changed", path) for path in table(payload.get("changes")))
    elif kind == "custom_tool_call" and payload.get("name") == "apply_patch":
        patches[call] = _PATCHED.findall(string(payload.get("input")))
    elif kind == "custom_tool_call_output" and call in patches and "Success" in str(payload.get("output")):
        yield from (("Files changed", path) for path in patches.pop(call))
