"""The plugin and the bundle: validated, and started as they declare from a copy outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from mcp import StdioServerParameters

from tests.by_hand import git
from tests.surfaces import connected
from tests.test_install import ROOT, UV, run
from tests.transcripts import claude_rows, conversations, write_rows
from vaultkit import Vault
from vaultkit.features.connect import command as connect

pytestmark = pytest.mark.skipif(not UV, reason="uv is not installed")
# A folder that holds `mcpb` and `claude`. The developer's own Claude Code is never run.
VALIDATORS = os.environ.get("VAULTKIT_TEST_VALIDATORS")
needs_validators = pytest.mark.skipif(not VALIDATORS, reason="VAULTKIT_TEST_VALIDATORS is not set")
PLUGIN = json.loads((ROOT / ".claude-plugin/plugin.json").read_bytes())
JAM = "The receipt printer jams because its feed roller is worn. Order part RX-40."
QUESTION = "Why does the receipt printer jam, is the feed roller worn?"
TRIES = 10  # since a hook gives up on a busy machine


def validator(name, *words, home):
    quiet = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER")
    own = {name: value for name, value in os.environ.items() if not name.startswith(("CLAUDE", "ANTHROPIC"))}
    return run(shutil.which(name, path=VALIDATORS), *words, cwd=home, env=own | dict.fromkeys(quiet, "1"))


def expanded(declared, values):
    """A server's entry, with its placeholders filled in as a client does it."""

    def fill(text):
        return re.sub(r"\$\{([\w.]+)\}", lambda found: str(values[found[1]]), text)

    env = {name: fill(value) for name, value in declared["env"].items()}
    return [shutil.which(declared["command"]), *map(fill, declared["args"])], env


@contextmanager
def started(declared, values, cwd, **variables):
    """uv keeps the developer's cache and settings; vaultkit gets the tests' home."""
    (program, *args), env = expanded(declared, values)
    places = {"UV_CACHE_DIR": run(UV, "cache", "dir", cwd=cwd).strip(), "UV_PYTHON": sys.executable}
    env = os.environ | places | env | variables
    with connected(StdioServerParameters(command=program, args=args, env=env, cwd=cwd)) as server:
        yield server


def write_files(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return folder


class ClaudeCode:
    """Starts what the plugin declares."""

    def __init__(self, home, vault, project):
        self.root, self.data = home / "plugin's copy", home / "data"
        self.vault, self.project, self.options = vault, project, {}

    @property
    def places(self):
        return {
            "CLAUDE_PLUGIN_ROOT": str(self.root),
            "CLAUDE_PLUGIN_DATA": str(self.data),
            "CLAUDE_PROJECT_DIR": str(self.project),
        }

    def server(self, **variables):
        values = self.places | {"user_config.vault": self.vault}
        return started(PLUGIN["mcpServers"]["vaultkit"], values, self.project, **variables)

    def fire(self, event, *, variables=None, **more):
        transcript = self.project.parent / "s1.jsonl"
        write_rows(transcript, claude_rows("s1", "Which part do we order?", "RX-40.", cwd=self.project))
        sent = {"hook_event_name": event, "session_id": "s1", "cwd": str(self.project)}
        sent |= {"transcript_path": str(transcript), **more}
        options = {"VAULT": str(self.vault)} | self.options
        env = os.environ | self.places | {f"CLAUDE_PLUGIN_OPTION_{key}": it for key, it in options.items()}
        [[hook]] = (it["hooks"] for it in PLUGIN["hooks"][event] if "startup" in it.get("matcher", "startup"))
        done = subprocess.run(
            [shutil.which("sh"), "-c", hook["command"]],
            input=json.dumps(sent).encode(),
            env=env | (variables or {}),
            cwd=self.project,
            capture_output=True,
            timeout=60,
        )
        assert done.returncode == 0
        return done.stdout.decode()

    def wakes(self):
        """Either answer is the start hook's own; on a busy machine it gives the second."""
        return re.search("Printer|memory was not ready", self.fire("SessionStart"))

    def recalls(self):
        replies = (self.fire("UserPromptSubmit", prompt=QUESTION, session_id=str(n)) for n in range(TRIES))
        return any("RX-40" in reply for reply in replies)

    def shown(self, **variables):
        """What the person sees when a session starts."""
        return json.loads(self.fire("SessionStart", variables=variables))["systemMessage"]


@pytest.fixture(autouse=True)
def kept_bytecode(monkeypatch):
    """Or each hook would spend its time compiling the new environment."""
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)


@pytest.fixture(scope="module")
def plugin_home(tmp_path_factory):
    """Holds a copy of the repository, as Claude Code makes one."""
    home = tmp_path_factory.mktemp("plugin")
    left_out = shutil.ignore_patterns(".git", ".venv", ".*_cache", "__pycache__", "tests", "docs")
    shutil.copytree(ROOT, ClaudeCode(home, None, None).root, ignore=left_out)
    return home


@pytest.fixture
def claude(plugin_home, tmp_path):
    """With no environment yet."""
    project = write_files(tmp_path / "shop", {"till.py": "RATE = 1\n", "src/more.py": ""})
    git(project, "init")
    git(project, "add", ".")
    git(project, "commit", "-m", "Start")
    return ClaudeCode(plugin_home, tmp_path / "my $notes", project)


@pytest.fixture
def installed(claude, tmp_path):
    """With this environment in place of one built, which saves seconds for each test."""
    claude.data = tmp_path / "data"
    claude.data.mkdir()
    (claude.data / "environment").symlink_to(sys.prefix, target_is_directory=True)
    script = [sys.executable, str(ROOT / "install/server.py")]

    def server(**variables):
        env = os.environ | {"VAULTKIT_VAULT": str(claude.vault)} | variables
        args = [script[1], f"--project={claude.project}"]
        return connected(StdioServerParameters(command=script[0], args=args, env=env, cwd=claude.project))

    claude.server = server
    return claude


@needs_validators
def test_claude_code_accepts_and_installs_the_plugin(claude, tmp_path):
    for file in ("plugin.json", "marketplace.json"):
        validator(
            "claude", "plugin", "validate", "--strict", claude.root / ".claude-plugin" / file, home=tmp_path
        )
    validator("claude", "plugin", "marketplace", "add", claude.root, home=tmp_path)
    validator(
        "claude", "plugin", "install", "vaultkit@vaultkit", f"--config=vault={claude.vault}", home=tmp_path
    )
    details = validator("claude", "plugin", "details", "vaultkit", home=tmp_path)
    parts = [folder.name for folder in ROOT.glob("templates/skills/*")]
    assert [name for name in (*parts, *PLUGIN["hooks"]) if name not in details] == []


def test_the_plugin_from_its_first_start_on_a_folder_of_notes(claude):
    write_files(claude.vault, {"Ferry.md": "The last sailing is at 20:45.\r\n"})
    before = (claude.vault / "Ferry.md").read_bytes()
    assert "being installed" in claude.shown()
    assert claude.fire("UserPromptSubmit", prompt=QUESTION) == ""
    claude.project /= "src"
    with claude.server() as server:
        assert "20:45" in server.call("search", query="last sailing", initiative="*")
        assert "0 of 0" in server.call("search", query="printer")
        server.call("cite", name="Printer", body=JAM, files=["till.py"])
    assert (claude.vault / "memory/shop/Printer.md").exists()
    assert git(claude.vault, "status", "--porcelain") == ""
    assert (claude.vault / "Ferry.md").read_bytes() == before
    assert claude.wakes()
    assert claude.recalls()
    where = [claude.data / "environment" / ("Scripts" if os.name == "nt" else "bin") / "python", "-P", "-c"]
    assert str(claude.root) in run(*where, "import vaultkit; print(vaultkit.__file__)", cwd=claude.project)


def test_the_bundle_is_valid_and_starts_a_vault_in_a_missing_folder(tmp_path):
    packed, folder, vault = tmp_path / "vaultkit.mcpb", tmp_path / "the bundle", tmp_path / "new/vault"
    run(sys.executable, ROOT / "install/bundle.py", packed, cwd=tmp_path)
    shutil.unpack_archive(packed, folder, "zip")
    declared = json.loads((folder / "manifest.json").read_bytes())["server"]["mcp_config"]
    with started(declared, {"__dirname": folder, "user_config.vault": vault}, tmp_path) as server:
        server.call("cite", name="Printer", body=JAM)
        assert "RX-40" in server.call("at", name="Printer")
    assert "Printer" in git(vault, "log", "-1")
    assert not list(folder.glob(".venv/**/site-packages/pytest"))


@needs_validators
def test_mcpb_accepts_the_bundle(tmp_path):
    run(sys.executable, ROOT / "install/bundle.py", "vaultkit.mcpb", cwd=tmp_path)
    validator("mcpb", "unpack", "vaultkit.mcpb", "unpacked", home=tmp_path)
    assert "passes" in validator("mcpb", "validate", "unpacked/manifest.json", home=tmp_path)


def test_conversations_are_recorded_only_when_asked_for(installed, vault):
    installed.vault = vault.root
    for event in ("UserPromptSubmit", "PreCompact", "SessionStart"):
        installed.fire(event, prompt=QUESTION)
    assert not conversations(vault)
    installed.options["RECORD"] = "true"

    def is_recorded_after_the_end():
        installed.fire("SessionEnd")  # It returns at once, and its work goes on.
        for _ in range(100):
            if git(vault, "log", "-1", "--format=%s").startswith("record"):
                return True
            time.sleep(0.05)
        return False

    assert any(is_recorded_after_the_end() for _ in range(TRIES))
    [(path, text)] = conversations(vault).items()
    assert "/shop/" in path and "Which part do we order?" in text


def test_the_plugin_stands_aside_where_connect_was_run(installed, vault, monkeypatch):
    installed.vault, installed.options["RECORD"], main = vault.root, "true", installed.project
    vault.cite("Printer", JAM, initiative="shop")
    monkeypatch.chdir(main)
    monkeypatch.setattr(connect, "prove", lambda *_: "")
    vault.run("connect", {"client": "claude-code", "yes": True})
    with installed.server() as server:
        assert server.tools() == {}
    git(main, "worktree", "add", main.with_name("branch"))
    for installed.project, event in (
        (main, "SessionStart"), (main / "src", "UserPromptSubmit"), (main.with_name("branch"), "PreCompact")
    ):  # fmt: skip
        assert installed.fire(event, prompt=QUESTION) == ""
    assert not conversations(vault)
    vault.run("connect", {"client": "claude-code", "yes": True, "remove": True})
    write_files(main, {".claude/settings.local.json": '{"enabledPlugins": {"vaultkit": true}}'})
    installed.options.clear()
    assert installed.wakes()


@pytest.fixture
def only_sh(tmp_path):
    """A PATH without git and uv."""
    (folder := tmp_path / "bin").mkdir()
    for name in ("sh", "cat"):
        (folder / Path(shutil.which(name)).name).symlink_to(shutil.which(name))
    return str(folder)


def test_without_git_the_person_and_the_model_are_told_to_install_it(installed, only_sh):
    step = installed.shown(PATH=only_sh)
    assert "install it from https://git-scm.com" in step
    with installed.server(PATH=only_sh) as server:
        assert step in server.client.instructions and step in server.refusal("awake")
    assert not installed.vault.exists()


def test_hooks_pass_with_no_uv_half_an_environment_or_no_plugin(claude, only_sh, tmp_path):
    claude.data = tmp_path / "data"
    assert "needs uv" in claude.shown(PATH=only_sh)
    run(sys.executable, "-m", "venv", "--without-pip", claude.data / "environment", cwd=tmp_path)
    assert "being installed" in claude.shown()
    assert [claude.fire(event, prompt="x" * 200_000) for event in PLUGIN["hooks"]][1:] == ["", "", ""]
    claude.root = tmp_path / "gone"
    assert claude.fire("UserPromptSubmit", prompt=QUESTION) == ""


def test_a_folder_that_should_not_become_a_vault_unasked_gets_a_next_step(installed, own_home):
    project = installed.project
    for installed.vault, cause in (
        ("", "is not set"),
        (own_home, "everything"),
        (project, "mostly other files"),
    ):
        assert cause in installed.shown()
    installed.vault = write_files(project / "docs", {"Plan.md": "Open in May."})
    [line] = re.findall("`(.*)`", installed.shown())
    assert not list(project.rglob("vaultkit.toml"))
    subprocess.run(line, shell=True, check=True, capture_output=True)
    with Vault.open(installed.vault) as vault:
        assert vault.search("May").total == 1
