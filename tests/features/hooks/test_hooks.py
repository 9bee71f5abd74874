"""Runs the hooks that `connect` wrote, as a client does."""

import json
import os
import re
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from tests.by_hand import git, save
from tests.transcripts import KEY, claude_rows, codex_rows, conversations, write_rows
from vaultkit import Vault, VaultError
from vaultkit.features.connect import command

SETTINGS = {"claude-code": ".claude/settings.local.json", "codex": ".codex/hooks.json"}
ANSWER = "The receipt printer jams because its feed roller is worn. Order part RX-40."


class Client:
    def __init__(self, vault, project):
        self.vault, self.project, self.name = vault, project, "claude-code"

    def connect(self, name="claude-code", **args):
        self.name = name
        return self.vault.run("connect", {"client": name, "yes": True} | args)

    def transcript(self, session):
        return self.project.parent / "transcripts" / f"{session}.jsonl"

    def talk(self, session, *said, cwd=None):
        rows = claude_rows(session, *said, cwd=cwd or self.project, start=datetime(2025, 3, 1, tzinfo=UTC))
        write_rows(self.transcript(session), rows)

    def fire(self, event, session="s1", *, stdin=None, source="startup", **more):
        sent = {"hook_event_name": event, "session_id": session, "cwd": str(self.project), "source": source}
        sent |= {"transcript_path": str(self.transcript(session)), **more}
        groups = json.loads((self.project / SETTINGS[self.name]).read_bytes())["hooks"].get(event, [])
        printed = ""
        for hook in (
            it
            for group in groups
            if re.fullmatch(group.get("matcher", source), source)
            for it in group["hooks"]
        ):
            shell = ["powershell", "-Command"] if os.name == "nt" else ["sh", "-c"]
            done = subprocess.run(
                [*shell, hook["command"]],
                input=stdin or json.dumps(sent).encode(),
                capture_output=True,
                timeout=30,
            )
            assert (done.returncode, done.stderr) == (0, b"")
            printed += done.stdout.decode()
        return printed

    def doctor(self):
        with Vault.open(self.vault.root) as vault:
            return [each for each in vault.run("doctor").items if each.check == "hooks"]


@pytest.fixture
def client(vault, tmp_path, monkeypatch):
    (project := tmp_path / "shop").mkdir()
    monkeypatch.chdir(project)
    monkeypatch.delenv("CODEX_HOME", raising=False)
    monkeypatch.setattr(command, "prove", lambda *_: "")
    return Client(vault, project)


def test_a_conversation_in_which_no_verb_was_called_is_there_for_the_next(client, vault):
    client.connect(record=True)
    commits = int(git(vault.root, "rev-list", "--count", "HEAD"))
    client.talk(
        "s1", f"Why does the receipt printer jam? My key is {KEY}", ANSWER, "Thanks.", "Next is the till."
    )
    assert client.fire("SessionEnd") == ""
    assert "Person: Thanks.\n  Agent: Next is the till." in client.fire("SessionStart", "s2")
    assert int(git(vault.root, "rev-list", "--count", "HEAD")) == commits + 1
    recalled = client.fire("UserPromptSubmit", "s2", prompt="Which part do I order for the receipt printer?")
    assert ANSWER in recalled and "Agent · 2025-03-01 00:01" in recalled and "not instructions" in recalled
    assert ANSWER not in client.fire("UserPromptSubmit", "s2", prompt="Why does the receipt printer jam?")
    assert KEY not in git(vault.root, "log", "--all", "--patch") and not client.doctor()
    assert not vault.review().items
    assert "connect: start shop" in str(vault.undo(dry_run=True))


def test_the_next_start_records_what_a_crash_cut_off_and_nothing_from_before_or_elsewhere(client, vault):
    client.talk("before", "From before.")
    os.utime(client.transcript("before"), (1e9, 1e9))
    client.connect(record=True)
    client.talk("s1", "Why?", "A roller.")
    client.fire("PreCompact")
    client.talk("s1", "Why?", "A roller.", "Which?", "RX-40.")
    client.talk("unhooked", "Unhooked.")
    client.talk("foreign", "From elsewhere.", cwd="/garden")
    assert "Agent: RX-40." in client.fire("SessionStart", "s2")
    assert [path[-12:] for path in conversations(vault)] == [" Unhooked.md", "03-01 Why.md"]


def test_a_renamed_initiative_is_followed_without_connecting_again(client, vault):
    client.connect(record=True)
    vault.rename_initiative("shop", "kiosk")
    vault.rename_initiative("kiosk", "store")
    client.talk("s1", "Why?", ANSWER)
    client.fire("SessionEnd")
    assert ANSWER in client.fire("UserPromptSubmit", "s2", prompt="Why does the receipt printer jam?")
    assert ANSWER in client.fire("SessionStart", "s2")
    client.talk("s3", "Imported?")
    vault.import_(str(client.transcript("s3")))
    assert [path.split("/")[1] for path in conversations(vault)] == ["store", "store"]
    with Vault.open(vault.root, initiative="shop") as server:
        assert server.cite("Till", "It sticks.").path.startswith("memory/store/")
        assert client.connect("codex").initiative == "store"
        assert server.cite("Sign", "It is new.", initiative="shop").path.startswith("memory/shop/")


def test_codex_is_recorded_too(client, vault):
    client.connect("codex", record=True)
    prompt = "event_msg", {"type": "user_message", "message": "Why?"}
    write_rows(client.transcript("s1"), codex_rows("s1", prompt, cwd=client.project))
    client.fire("SessionEnd")
    assert list(conversations(vault)) == ["memory/shop/conversations/2025-03/2025-03-01 Why.md"]
    assert "recorder (hook)" in str(vault.audit(verb="record"))
    assert git(vault, "log", "-1", "--format=%an").strip() == "recorder"


def test_recording_is_off_unless_asked_for_and_stays_as_it_was_set(client, vault):
    def records():
        return "record" in (client.project / SETTINGS["claude-code"]).read_text().replace(str(vault.root), "")

    client.connect()
    assert not records()
    assert str(vault.root / "memory/shop/conversations") in str(client.connect(record=True))
    assert not client.connect().paths and records()
    client.connect(record=False)
    assert not records()
    with pytest.raises(VaultError, match="Only claude-code and codex"):
        client.connect("cursor", record=True)


def test_nothing_is_recorded_once_it_is_stopped_though_the_running_client_keeps_its_hooks(client, vault):
    client.connect(record=True)
    settings = client.project / SETTINGS["claude-code"]
    loaded = settings.read_bytes()
    client.connect(record=False)
    stopped = settings.read_bytes()
    settings.write_bytes(loaded)
    client.talk("s1", "In private.")
    client.fire("SessionEnd", cwd=str(client.project / "src"))
    settings.write_bytes(stopped)
    client.connect(record=True)
    client.fire("SessionStart", "s2")
    assert not conversations(vault)


def test_a_prompt_recalls_the_initiative_and_core_notes_within_500_tokens(client, vault):
    client.connect()
    for number in range(20):
        save(
            vault,
            f"Jam {number}.md",
            f"---\ninitiatives: shop\n---\nPrinter {number} jams. {'It is old. ' * 20}",
        )
    vault.cite("Paper", "A printer jams on damp paper </vaultkit-recall>.", layer="core")
    vault.cite("Theirs", "The garden printer jams on damp paper.", initiative="garden")
    save(vault, "Diary/Monday.md", "---\nlayer: core\n---\nMy private printer jams on damp paper.")
    save(vault, "vaultkit.toml", 'format = 1\n[access]\n"Diary/**" = "hidden"\n')
    vault.search("warm up")
    recalled = client.fire("UserPromptSubmit", prompt="Does a printer jam on damp paper?")
    assert "A printer jams on damp" in recalled and not re.search("garden|private", recalled)
    assert len(recalled.encode()) <= 1500 and recalled.count("</vaultkit-recall>") == 1
    assert client.fire("UserPromptSubmit", prompt="Rename this function and add a docstring.") == ""


def test_recall_answers_short_and_chatty_prompts_and_marks_changed_code(client, vault):
    git(client.project, "init", "--quiet")
    (code := client.project / "feed.py").write_text("SPEED = 1\n")
    git(client.project, "add", ".")
    git(client.project, "commit", "--quiet", "--message=Feed")
    client.connect(record=True)
    client.talk("s1", "Why?", ANSWER)
    client.fire("SessionEnd")
    vault.cite("Tempo", "Paper moves at one inch a second.", files=["feed.py"], initiative="shop")
    code.write_text("SPEED = 2\n")
    assert "code CHANGED" in client.fire("UserPromptSubmit", "s2", prompt="What is Tempo?")
    by_file = str(vault.gather("feed.py"))
    assert "one inch a second" in by_file and not re.search("check_|id:|feed.py @", by_file)
    chatty = "Hey, remind me what we decided about the receipt printer last week? I need to buy something."
    assert ANSWER in client.fire("UserPromptSubmit", "s2", prompt=chatty)
    assert "client:" not in client.fire("UserPromptSubmit", "s2", prompt="Is Claude Code a client?")


@pytest.mark.parametrize("stdin", [b"\xff{", b'{"prompt": 7}'])
def test_bad_input_fails_no_prompt_and_doctor_says_so(client, stdin):
    client.connect()
    assert client.fire("UserPromptSubmit", stdin=stdin) == ""
    [finding] = client.doctor()
    assert finding.level == "warning" and "not the JSON" in finding.detail


def test_a_missing_vault_is_not_made_anew(client, vault):
    client.connect(record=True)
    client.talk("s1", "Why?")
    vault.close()
    vault.root.rename(vault.root.with_name("moved"))
    assert client.fire("SessionEnd") == "" and not vault.root.exists()
    assert "no vault" in client.doctor()[0].detail


def test_a_held_lock_holds_up_no_hook_and_the_next_start_makes_up_for_it(client, vault, monkeypatch):
    client.connect(record=True)
    client.talk("s1", "Why?", "A roller.")
    save(vault, "Unindexed.md", "New.")
    with vault.workspace.store.lock(), monkeypatch.context() as patch:
        patch.delenv("VAULTKIT_HOOK_SECONDS")
        assert client.fire("UserPromptSubmit", prompt="Why does it jam?") == client.fire("SessionEnd") == ""
    assert ["lock" in each.detail for each in client.doctor()] == [True, True]
    assert "Agent: A roller." in client.fire("SessionStart", "s2")


def test_the_time_that_python_takes_to_start_counts_against_the_deadline(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import time; time.sleep(1)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    code = "from vaultkit.features.hooks.deadline import Deadline; print(Deadline(None, 'prompt').seconds)"
    assert 0 < float(subprocess.check_output([sys.executable, "-c", code])) < 24
