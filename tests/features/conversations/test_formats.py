import json
import sys
import zipfile

import pytest

from tests.transcripts import chatgpt, claude_row, claude_rows, codex_rows, conversations, stamp, write_rows

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def bodies(vault):
    return [text.split("---\n", 2)[2] for text in conversations(vault).values()]


def said(vault):
    return [line for body in bodies(vault) for line in body.splitlines() if line and line[0] != "#"]


def test_a_claude_code_transcript_keeps_only_what_was_said_and_the_files_changed(vault, tmp_path):
    def row(minute, kind, content, **more):
        return claude_row("s1", minute, kind, content, **more)

    def call(id, tool, path):
        return {"type": "tool_use", "id": id, "name": tool, "input": {"file_path": f"/home/jo/shop/{path}"}}

    def result(id, **more):
        return [{"type": "tool_result", "tool_use_id": id, "content": "NOISE", **more}]

    prompt = row(1, "user", "<system-reminder>NOISE</system-reminder>Why does the till stick?")
    rows = [
        {"type": "queue-operation", "sessionId": "s1"},
        row(0, "user", "<command-name>/clear</command-name><command-args></command-args>"),
        prompt,
        row(2, "user", "NOISE", isMeta=True),
        row(3, "assistant", [{"type": "thinking", "thinking": "NOISE"}, call("a", "Edit", "src/till.py")]),
        row(4, "user", result("a"), toolUseResult={}),
        row(5, "assistant", [call("b", "Write", "refused.py"), call("c", "Read", "read.py")]),
        row(6, "user", result("b", is_error=True)),
        row(7, "assistant", [{"type": "text", "text": "NOISE"}], isSidechain=True),
        row(8, "user", "NOISE", isCompactSummary=True),
        prompt,
        row(9, "user", "<vaultkit-recall>\nNOISE\n</vaultkit-recall>"),
        row(10, "assistant", [{"type": "text", "text": "A spring was loose \ud83d"}]),
        row(11, "attachment", None, attachment={"type": "queued_command", "prompt": "Thanks."}),
        {"type": "hologram"},
        {"type": "ai-title", "sessionId": "s1", "aiTitle": "The till"},
    ]
    file = write_rows(tmp_path / "s1.jsonl", rows)
    file.write_text(file.read_text() + '[1]\n{"type": "user", "mess')
    done = vault.import_(str(file))
    assert list(conversations(vault)) == ["memory/shop/conversations/2025-03/2025-03-01 The till.md"]
    assert bodies(vault) == [
        "## Person · 2025-03-01 09:31:00\n\nWhy does the till stick?\n\n"
        "## Agent · 2025-03-01 09:40:00\n\nA spring was loose ?\n\n"
        "## Files changed · 2025-03-01 09:34:00\n\n- src/till.py\n\n"
        "## Person · 2025-03-01 09:41:00\n\nThanks.\n"
    ]
    assert (done.format, done.turns, done.left_out) == (
        "claude-code",
        3,
        {"unknown record": 2, "bad line": 1},
    )
    assert [each.type for each in vault.search("spring", initiative="shop").items] == ["conversation"]


def test_a_projects_folder_gives_each_session_but_no_subagents(vault, tmp_path):
    folder = tmp_path / "projects"
    write_rows(folder / "a/one.jsonl", claude_rows("one", "First.") + claude_rows("two", "Second."))
    write_rows(folder / "a/one/subagents/x.jsonl", claude_rows("sub", "NOISE"))
    write_rows(folder / "b/three.jsonl", claude_rows("three", "Third.", cwd="C:\\Users\\Jo\\garden"))
    assert vault.import_(str(folder), dry_run=True).conversations == 3 and not conversations(vault)
    vault.import_(str(folder))
    assert said(vault) == ["Third.", "First.", "Second."]
    assert next(iter(conversations(vault))).startswith("memory/garden/")


def message(role, text):
    return "response_item", {
        "type": "message",
        "role": role,
        "content": [{"type": "output_text", "text": text}],
    }


def item(kind, **more):
    return "event_msg", {"type": "item_completed", "item": {"type": kind, **more}}


EARLIER_CODEX = [
    message("developer", "NOISE"),
    message("user", "NOISE"),
    (
        "event_msg",
        {
            "type": "user_message",
            "message": "# Context from my IDE setup:\nNOISE\n## My request for Codex:\nWhy?",
        },
    ),
    (
        "response_item",
        {"type": "custom_tool_call", "name": "apply_patch", "call_id": "c", "input": "*** Update File: a.py"},
    ),
    ("response_item", {"type": "custom_tool_call_output", "call_id": "c", "output": "Success. NOISE"}),
    ("event_msg", {"type": "agent_message", "message": "A spring."}),
    message("assistant", "A spring."),
]
LATER_CODEX = [
    item("UserMessage", content=[{"type": "text", "text": "Why?"}]),
    item("Reasoning", content=[{"type": "text", "text": "NOISE"}]),
    item("FileChange", changes={"/home/jo/shop/a.py": {}}),
    item("FileChange", status="declined", changes={"b.py": {}}),
    item("AgentMessage", content=[{"type": "Text", "text": "A spring."}], phase="final_answer"),
    message("assistant", "A spring."),
]


@pytest.mark.parametrize("payloads", [EARLIER_CODEX, LATER_CODEX])
def test_a_codex_rollout_is_the_same_conversation_once_it_is_compressed(vault, tmp_path, payloads):
    file = write_rows(tmp_path / "sessions/2025/rollout-1.jsonl", codex_rows("r1", *payloads))
    packed = file.with_suffix(".jsonl.zst")
    packed.write_bytes(zstd.compress(file.read_bytes()))
    assert vault.import_(str(packed)).format == "codex"
    assert said(vault) == ["Why?", "A spring.", "- a.py"]
    assert vault.import_(str(tmp_path / "sessions")).commit is None


@pytest.mark.parametrize("is_typed", [True, False])
def test_a_codex_fork_does_not_bring_back_its_parent(vault, tmp_path, is_typed):
    parent, fork = "019df362-aa9f-7011-903e-4a0878d49fa0", "019df3d2-6edb-7322-b537-34d4f10cb129"
    copied = codex_rows(parent, ("event_msg", {"type": "task_started", "turn_id": parent}), *LATER_CODEX)
    opening, *own = codex_rows(
        fork,
        ("event_msg", {"type": "task_started"} | ({} if is_typed else {"turn_id": fork})),
        ("event_msg", {"type": "user_message", "message": "Onward."}),
    )
    at_once = [opening, *copied, *([] if is_typed else own)]
    rows = [row | {"timestamp": stamp(0)} for row in at_once] + (own if is_typed else [])
    vault.import_(str(write_rows(tmp_path / "fork.jsonl", rows)))
    assert said(vault) == ["Onward."]


def test_a_chatgpt_export_gives_the_branch_that_was_seen(vault, tmp_path):
    chat = chatgpt(
        "c1", "Tides", "When is high tide?", "NOISE", "NOISE", "NOISE", "", "At six.\ue200cite\ue202t0\ue201"
    )
    nodes = chat["mapping"]
    nodes["m2"]["parent"] = "m0"
    nodes["m2"]["message"]["metadata"] = {"is_visually_hidden_from_conversation": True}
    nodes["m3"]["message"]["recipient"] = "python"
    nodes["m4"]["message"]["content"]["parts"] = [
        {},
        {"content_type": "audio_transcription", "text": "Today."},
    ]
    nodes["m4"]["message"]["create_time"] = None
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("conversations-000.json", json.dumps([chat, 7, {"id": "c2", "mapping": None}]))
        archive.writestr(
            "conversations-001.json", json.dumps([chatgpt("c3", None, "Zebra \ude00 😀 \\ude00")])
        )
    done = vault.import_(str(tmp_path / "export.zip"))
    assert said(vault)[:3] == ["When is high tide?", "Today.", "At six."]
    assert "Zebra ? 😀 \\ude00" in said(vault)
    assert done.left_out == {"unknown record": 1, "empty conversation": 1}
    assert done.folder == "memory/conversations"


def test_a_claude_ai_export_that_is_cut_short_gives_its_whole_conversations_and_says_so(vault, tmp_path):
    blocks = [{"type": "thinking", "thinking": "NOISE"}, {"type": "text", "text": "In May."}]
    messages = [
        {"sender": "human", "text": "When do I sow?", "content": [], "created_at": stamp(0)},
        {"sender": "assistant", "text": "NOISE In May.", "content": blocks, "created_at": stamp(1)},
    ]
    chats = [{"uuid": id, "name": "", "chat_messages": messages} for id in "ab"]
    file = tmp_path / "conversations.json"
    file.write_text(json.dumps(chats)[:-40], encoding="utf-8-sig")
    done = vault.import_(str(file), initiative="garden")
    assert said(vault) == ["When do I sow?", "In May."]
    assert done.format == "claude-ai" and "damaged file" in str(done)
    assert vault.search("sow", initiative="garden").total == 1


def test_a_folder_of_notes_with_a_transcript_in_it_is_still_a_folder_of_notes(vault, tmp_path):
    write_rows(tmp_path / "notes/log.jsonl", claude_rows("s", "Hello."))
    for name in ("A", "B"):
        (tmp_path / f"notes/{name}.md").write_text(name)
    assert vault.import_(str(tmp_path / "notes")).format == "folder"
