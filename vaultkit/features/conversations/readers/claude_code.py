"""Claude Code's transcripts. Rows are taken in file order, since a compaction breaks their chain."""

from collections import Counter
from collections.abc import Iterable, Iterator

from vaultkit.features.conversations.readers.injected import typed
from vaultkit.features.conversations.readers.values import Record, items, moment, string, table, texts
from vaultkit.features.conversations.turns import Conversation

CLIENT = "claude-code"

_TITLES = {"custom-title": "customTitle", "ai-title": "aiTitle"}  # the person's own first
_BOOKKEEPING = (
    "summary", "system", "progress", "queue-operation", "last-prompt", "mode", "permission-mode",
    "file-history-snapshot", "agent-name", "agent-color", "agent-setting", "pr-link", "tag", "worktree-state",
)  # fmt: skip
_NOT_SAID = ("isMeta", "isSidechain", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage")
_EDITING_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")


def recognises(row: Record) -> bool:
    return "type" in row and ("sessionId" in row or "leafUuid" in row)


def read(rows: Iterable[Record], skipped: Counter[str]) -> Iterator[Conversation]:
    sessions: dict[str, Conversation] = {}
    titles: dict[tuple[str, str], str] = {}
    edits: dict[str, str] = {}  # paths by tool call, until its result says whether it worked
    for row in rows:
        kind, session = string(row.get("type")), string(row.get("sessionId"))
        if kind in _TITLES:
            titles[session, kind] = string(row.get(_TITLES[kind]))
        elif kind in _BOOKKEEPING or (kind == "attachment" and not _is_queued_prompt(row)):
            continue
        elif not session or not (kind == "attachment" or (kind in ("user", "assistant") and _content(row))):
            skipped["unknown record"] += 1
        elif not any(map(row.get, _NOT_SAID)):
            conversation = sessions.setdefault(session, Conversation(client=CLIENT, id=session))
            conversation.folder = conversation.folder or string(row.get("cwd"))
            _add_row(conversation, row, edits)
    for session, conversation in sessions.items():
        conversation.title = next(filter(None, (titles.get((session, kind)) for kind in _TITLES)), "")
        yield conversation


def _add_row(conversation: Conversation, row: Record, edits: dict[str, str]) -> None:
    id, time = row.get("uuid"), moment(row.get("timestamp"))
    content = table(row["attachment"]).get("prompt") if row["type"] == "attachment" else _content(row)
    blocks = [table(block) for block in items(content)]
    if row["type"] == "assistant":
        if table(row["message"]).get("model") != "<synthetic>":
            conversation.add(id, "Agent", time, "\n\n".join(texts(content)))
        for call in blocks:
            if call.get("type") == "tool_use" and call.get("name") in _EDITING_TOOLS:
                given = table(call.get("input"))
                edits[string(call.get("id"))] = string(given.get("file_path") or given.get("notebook_path"))
    elif results := [block for block in blocks if block.get("type") == "tool_result"]:
        for number, result in enumerate(results):
            path = edits.pop(string(result.get("tool_use_id")), "")
            if not result.get("is_error"):
                conversation.add(f"{id} {number}" if id and number else id, "Files changed", time, path)
    elif "toolUseResult" not in row and _is_from_person(row):
        conversation.add(id, "Person", time, "\n\n".join(filter(None, map(typed, texts(content)))))


def _content(row: Record) -> object:
    content = table(row.get("message")).get("content")
    return content if isinstance(content, str | list) else None


def _is_queued_prompt(row: Record) -> bool:
    """What the person typed while the agent was at work."""
    queued = table(row.get("attachment"))
    is_prompt = queued.get("type") == "queued_command" and queued.get("commandMode", "prompt") == "prompt"
    return is_prompt and _is_from_person(queued)


def _is_from_person(record: Record) -> bool:
    return bool(table(record.get("origin")).get("kind", "human") == "human")
