"""Made-up transcripts and exports, in the shapes that the clients write."""

import json
from datetime import UTC, datetime, timedelta
from uuid import NAMESPACE_URL, uuid5

START = datetime(2025, 3, 1, 9, 30, tzinfo=UTC)
# In two pieces, so that no scanner takes this file for a leak.
KEY = "ghp_" + "q7Zk2LmX9vRt4YbN8cWd3HsJ6fPg5AeU1oKi"


def stamp(minute, start=START):
    return (start + timedelta(minutes=minute)).isoformat().replace("+00:00", "Z")


def claude_row(session, minute, kind, content, *, cwd="/home/jo/shop", start=START, **more):
    return {
        "type": kind,
        "uuid": str(uuid5(NAMESPACE_URL, f"{session} {minute}")),
        "sessionId": session,
        "timestamp": stamp(minute, start),
        "cwd": str(cwd),
        "message": {"role": kind, "content": content},
    } | more


def claude_rows(session, *said, **more):
    """The person and the agent in turn."""
    return [
        claude_row(session, minute, "assistant", [{"type": "text", "text": text}], **more)
        if minute % 2
        else claude_row(session, minute, "user", text, **more)
        for minute, text in enumerate(said)
    ]


def codex_rows(session, *payloads, cwd="/home/jo/shop"):
    rows = [("session_meta", {"id": session, "cwd": str(cwd)}), *payloads]
    return [{"timestamp": stamp(n), "type": kind, "payload": it} for n, (kind, it) in enumerate(rows)]


def chatgpt(id, title, *said, start=START):
    mapping = {"root": {"id": "root", "parent": None, "message": None}}
    for minute, text in enumerate(said):
        message = {
            "author": {"role": "assistant" if minute % 2 else "user"},
            "create_time": start.timestamp() + 60.5 * minute,
            "content": {"content_type": "text", "parts": [text]},
            "recipient": "all",
        }
        mapping[f"m{minute}"] = {"parent": [*mapping][-1], "message": message}
    return {"id": id, "title": title, "current_node": [*mapping][-1], "mapping": mapping}


def write_rows(file, rows):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return file


def conversations(vault):
    """Their texts, by path."""
    files = sorted(vault.root.glob("**/conversations/**/*.md"))
    return {file.relative_to(vault.root).as_posix(): file.read_text() for file in files}
