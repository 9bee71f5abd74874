import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import pytest
from mcp import StdioServerParameters

from tests.by_hand import git, on_disk
from tests.canon.stack import declare
from tests.surfaces import cli, connected
from vaultkit import Vault, VaultError
from vaultkit.errors import NeedsConsent
from vaultkit.features.connect import command
from vaultkit.features.connect.clients import CLIENTS
from vaultkit.features.connect.environment import needed_names
from vaultkit.store.locating import locate_vault

APPS = {"darwin": "Library/Application Support", "win32": "AppData/Roaming"}.get(sys.platform, ".config")
CONFIG = "AppData/Roaming" if sys.platform == "win32" else ".config"
ENTRIES = {
    "claude-code": ("shop/.mcp.json", "mcpServers"),
    "claude-desktop": (f"home/{APPS}/Claude/claude_desktop_config.json", "mcpServers"),
    "cursor": ("shop/.cursor/mcp.json", "mcpServers"),
    "opencode": ("shop/opencode.json", "mcp"),
    "cline": ("home/.cline/data/settings/cline_mcp_settings.json", "mcpServers"),
    "windsurf": (f"home/{CONFIG}/devin/mcp_config.json", "mcpServers"),
    "vscode": ("shop/.mcp.json", "mcpServers"),
    "codex": ("shop/.codex/config.toml", "mcp_servers"),
}


@pytest.fixture(autouse=True)
def machine(tmp_path, monkeypatch, vault):
    """A home folder, and the project that is the working folder. Making `vault` leaves nothing there."""
    machine = tmp_path / "machine"
    for name in ("home", "shop"):
        (machine / name).mkdir(parents=True)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(machine / "home"))
    cline = ("CLINE_DIR", "CLINE_DATA_DIR", "CLINE_MCP_SETTINGS_PATH")
    for name in ("APPDATA", "LOCALAPPDATA", "CODEX_HOME", *cline, *needed_names([])):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(machine / "shop")
    return machine


@pytest.fixture
def connect(vault, monkeypatch):
    """Without the second that starting a server takes; the tests that use `cli` do start it."""
    monkeypatch.setattr(command, "prove", lambda *_: "")
    return lambda client, **args: vault.run("connect", {"client": client, "yes": True} | args)


def put(path, content):
    file = Path(path)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return file


def files(folder):
    return {str(it.relative_to(folder)): it.read_bytes() for it in folder.rglob("*") if it.is_file()}


def loaded(file):
    text = Path(file).read_text(encoding="utf-8-sig")
    return tomllib.loads(text) if str(file).endswith(".toml") else json.loads(text)


def test_a_real_client_remembers_through_the_entry_in_the_projects_initiative(tmp_path, machine):
    with Vault.open(tmp_path / "my notes é") as earlier:
        earlier.jot("A note of no initiative.")
    done = cli("../../my notes é", "connect", "claude-code", "--yes")
    assert done.returncode == 0, done.stderr
    assert f"Vault {earlier.root}\n  2 notes" in done.stdout
    assert done.stdout.splitlines()[-1] == f"  vaultkit --vault '{earlier.root}' review"
    entry = loaded(".mcp.json")["mcpServers"]["vaultkit"]
    assert Path(entry["command"]).is_absolute()
    put("vaultkit.py", "raise SystemExit('the project has a module of this name')")
    with connected(StdioServerParameters(**entry, cwd=machine / "shop")) as client:
        assert client.call("jot", body="The till sticks.").startswith("memory/shop/")
    assert (tmp_path / "my notes é/memory/shop/shop.md").is_file()


@pytest.mark.parametrize(
    ("server", "cause"),
    [
        ("import no_such_module", "No module named 'no_such_module'"),
        ("""print('{"id": 2, "result": {"isError": true, "content": [{"text": "busy: x"}]}}')""", "busy: x"),
    ],
)
def test_no_setting_is_written_if_the_server_does_not_answer(vault, machine, monkeypatch, server, cause):
    monkeypatch.setattr("vaultkit.features.connect.launch._MODULE", ["-c", server])
    with pytest.raises(VaultError, match=cause):
        vault.run("connect", {"client": "cursor", "yes": True})
    assert files(machine) == {}


@pytest.mark.parametrize("client", CLIENTS)
def test_connects_once_and_leaves_no_trace_when_removed(connect, vault, machine, client):
    path, key = ENTRIES[client]
    connect(client)
    entry = loaded(machine / path)[key]["vaultkit"]
    words = entry["command"] if client == "opencode" else [entry["command"], *entry["args"]]
    assert (words[0], words[-3:]) == (sys.executable, ["--vault", str(vault.root), "serve"])
    env = entry.get("environment" if client == "opencode" else "env")
    assert env == ({"VAULTKIT_INITIATIVE": "shop"} if path.startswith("shop/") else None)
    in_project = files(machine / "shop")
    if client == "claude-desktop":
        assert not in_project and not vault.initiatives().items
    else:
        assert sum(name.endswith("SKILL.md") for name in in_project) == 10
        assert [each.name for each in vault.initiatives().items] == ["shop"]
    if client not in ("claude-code", "claude-desktop"):
        assert b'initiative is "shop"' in Path(CLIENTS[client].rule).read_bytes()

    before = files(machine), on_disk(vault)
    assert connect(client, yes=False).paths == []
    assert (files(machine), on_disk(vault)) == before

    connect(client, remove=True)
    assert (files(machine), os.listdir()) == ({}, [])
    assert on_disk(vault) == before[1]


def test_it_shows_the_change_and_waits_for_consent(connect, vault, machine):
    put(".mcp.json", json.dumps({"mcpServers": {"other": {"env": {"KEY": "private"}}}}, indent=2))
    before = files(machine), on_disk(vault)
    with pytest.raises(NeedsConsent) as asked:
        connect("claude-code", yes=False)
    for shown in ("change .mcp.json", '"VAULTKIT_INITIATIVE": "shop"', "SessionStart", 'initiative "shop"'):
        assert shown in asked.value.message
    assert "private" not in asked.value.message
    assert (files(machine), on_disk(vault)) == before
    connect("claude-code")
    before = files(machine)
    with pytest.raises(NeedsConsent, match=r"remove \.claude"):
        connect("claude-code", remove=True, yes=False)
    assert "remove .claude" in connect("claude-code", remove=True, print=True).text
    assert files(machine) == before


def test_print_gives_the_entry_alone_and_makes_nothing(tmp_path, machine):
    done = cli(tmp_path / "new", "--state", "live.json", "connect", "cursor", "--print")
    args = json.loads(done.stdout)["mcpServers"]["vaultkit"]["args"]
    assert args[-2:] == [f"--state={machine / 'shop' / 'live.json'}", "serve"]
    assert not files(machine) and not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("client", "path", "content"),
    [
        ("cursor", ".cursor/mcp.json", '\ufeff{\r\n\t"mcpServers": {\r\n\t\t"é": {"n": 1.50}\r\n\t}\r\n}'),
        ("claude-code", ".mcp.json", '{"mcpServers":{"a":{"command":"\\u00e9"}},"z":[1,2]}\n'),
        ("claude-code", ".claude/settings.local.json", '{\n    "permissions": { "allow": [] }\n}\n'),
        (
            "claude-code",
            ".claude/settings.local.json",
            '{\n "hooks": {\n  "SessionStart": [\n   {"hooks": [{"command": "date"}]}\n  ]\n }\n}\n',
        ),
        ("opencode", "opencode.jsonc", '// mine\n{\n  "mcp": {\n    "a": {"url": "x://y"}, // a\n  },\n}\n'),
        ("vscode", ".vscode/mcp.json", '{\n  /* mine */\n  "inputs": [] // none\n}\n'),
        (
            "codex",
            "../home/.codex/config.toml",
            '# mine\r\nmodel  = "x"\r\n\r\n[mcp_servers.a]\r\nn = 0x1\r\n',
        ),
        ("codex", ".codex/config.toml", "\ufeff[mcp_servers.a]\nn = 1 # one\n\n[tui]\nvim = true"),
        (
            "codex",
            ".codex/config.toml",
            "[mcp_servers.a]\nn = 1\n\n[tui]\nvim = true\n\n[mcp_servers.b]\nn = 2\n",
        ),
        ("codex", ".codex/config.toml", 'model = "x"\n'),
        ("codex", ".codex/config.toml", 'mcp_servers.a.command = "x"\nmodel = "y"\n'),
        ("codex", ".codex/config.toml", 'mcp_servers = { a = { command = "x" } }\n'),
        ("codex", ".codex/config.toml", "[mcp_servers.a]\nn = 1\n# About tui\n[tui]\nvim = true\n\n"),
        ("codex", "AGENTS.md", "\ufeff# Ours\r\n\r\nUse tabs."),
        ("windsurf", "../home/.codeium/windsurf/mcp_config.json", '{"mcpServers": {"a": {}}}'),
    ],
)
def test_every_other_byte_stays(connect, client, path, content):
    file = put(path, content)
    file.chmod(0o600)
    mode = file.stat().st_mode
    connect(client)
    changed = file.read_bytes().decode()
    assert "vaultkit" in changed and file.stat().st_mode == mode
    rest = iter(changed)
    assert all(character in rest for character in content)
    assert changed.count("\r\n") == (changed.count("\n") if "\r" in content else 0)
    assert connect(client).paths == []
    connect(client, remove=True)
    assert file.read_bytes().decode() == content


@pytest.mark.parametrize(
    ("client", "path", "content"),
    [
        ("claude-code", ".mcp.json", '{"mcpServers": {'),
        ("claude-code", ".mcp.json", "// Claude Code reads no comments\n{}"),
        ("claude-code", ".mcp.json", "[]"),
        ("claude-code", ".mcp.json", '{"mcpServers": null}'),
        ("claude-code", ".mcp.json", "{}".encode("utf-16")),
        ("claude-code", ".mcp.json", '{"mcpServers": {"vaultkit": {"url": "http://localhost:8377/mcp"}}}'),
        ("claude-code", ".claude/settings.local.json", '{"hooks": {"SessionStart": {}}}'),
        ("codex", ".codex/config.toml", "[mcp_servers"),
    ],
)
def test_a_file_that_cannot_be_changed_safely_gets_its_entry_printed(
    connect, vault, machine, client, path, content
):
    put(path, content)
    before = files(machine), on_disk(vault)
    result = connect(client)
    assert result.failed() and f"{Path(path)} cannot be changed safely" in result.text
    assert json.dumps(str(vault.root)).strip('"') in result.text
    assert (files(machine), on_disk(vault)) == before


def test_a_comment_written_below_the_toml_entry_outlasts_it(connect):
    connect("codex")
    file, later = Path(".codex/config.toml"), "# About the next one\n[tui]\nvim = true\n"
    put(file, f"{file.read_text()}\n{later}")
    connect("codex", remove=True)
    assert file.read_text().lstrip() == later


def test_a_toml_entry_is_updated_where_it_stands(connect):
    connect("codex")
    file = Path(".codex/config.toml")
    text = put(file, f"{file.read_text()}# Mine\nTZ = 'UTC'\n").read_text()
    connect("codex", initiative="till")
    assert file.read_text() == text.replace('"shop"', '"till"')


def test_the_initiative_once_given_stays_until_another_is(connect, vault):
    connect("claude-code", initiative='Till "2"')
    assert connect("claude-code").paths == []
    connect("claude-code", initiative="*")
    assert "env" not in loaded(".mcp.json")["mcpServers"]["vaultkit"]
    groups = loaded(".claude/settings.local.json")["hooks"]["SessionStart"]
    assert len(groups) == 2 and "--initiative" not in "".join(
        it["hooks"][0]["command"].rpartition("awake")[2] for it in groups
    )
    assert vault.initiatives().total == 1


def test_a_user_wide_entry_gets_an_initiative_that_is_given(connect, machine):
    connect("cline", initiative="Garden")
    entry = loaded(machine / ENTRIES["cline"][0])["mcpServers"]["vaultkit"]
    assert entry["env"] == {"VAULTKIT_INITIATIVE": "Garden"}


def test_neither_the_vault_nor_the_home_folder_is_a_project(connect, vault, machine, monkeypatch):
    head = git(vault, "rev-parse", "HEAD")
    for folder in (vault.root, machine / "home"):
        monkeypatch.chdir(folder)
        assert connect("claude-code").initiative is None
    assert git(vault, "rev-parse", "HEAD") == head


def test_what_a_person_added_to_the_entry_outlasts_a_move(connect, vault):
    old = {"command": "vaultkit", "args": ["serve", "--read-only"], "env": {"TZ": "UTC"}, "timeout": 9}
    put(".mcp.json", json.dumps({"mcpServers": {"vaultkit": old}}))
    assert connect("claude-code", remove=True).paths == []
    connect("claude-code")
    entry = loaded(".mcp.json")["mcpServers"]["vaultkit"]
    assert entry["args"][-3:] == [str(vault.root), "serve", "--read-only"]
    assert (entry["timeout"], entry["env"]["TZ"]) == (9, "UTC")


def test_a_persons_hook_beside_ours_stays(connect):
    connect("claude-code")
    settings = loaded(".claude/settings.local.json")
    settings["hooks"]["SessionStart"][1]["hooks"].append({"type": "command", "command": "date"})
    put(".claude/settings.local.json", json.dumps(settings))
    connect("claude-code", remove=True)
    assert loaded(".claude/settings.local.json")["hooks"]["SessionStart"] == [
        {"matcher": "compact", "hooks": [{"type": "command", "command": "date"}]}
    ]


def test_an_edited_skill_stays_and_an_unedited_one_is_updated(connect, machine, tmp_path, monkeypatch):
    connect("cursor")
    edited = Path(".cursor/skills/vaultkit/SKILL.md")
    mine = put(edited, edited.read_bytes().replace(b"Look first", b"Look twice")).read_bytes()
    with monkeypatch.context() as release:
        for name in ("vaultkit", "vaultkit-fail-loudly"):
            put(tmp_path / "next/skills" / name / "SKILL.md", "New words.\n")
        release.setattr("vaultkit.features.connect.parts.shipped", lambda name: tmp_path / "next")
        assert "Left" in connect("cursor").notices[0]
    assert Path(".cursor/skills/vaultkit-fail-loudly/SKILL.md").read_text().startswith("New words.")
    connect("cursor", remove=True)
    assert files(machine / "shop") == {str(edited): mine}


@pytest.mark.parametrize(
    ("first", "second"),
    [("claude-code", "vscode"), ("vscode", "claude-code"), ("opencode", "codex"), ("cline", "vscode")],
)
def test_what_two_clients_share_goes_with_the_last(connect, machine, first, second):
    connect(second)
    alone = files(machine)
    connect(first)
    assert f"Kept what {second} uses" in connect(first, remove=True).text
    assert files(machine) == alone
    connect(second, remove=True)
    assert files(machine) == {}


def test_a_linked_file_stays_linked(connect, machine):
    real = put(machine / "home/dotfiles/mcp.json", '{"a": 1}')
    Path(".mcp.json").symlink_to(real)
    connect("claude-code")
    assert Path(".mcp.json").is_symlink() and "vaultkit" in loaded(real)["mcpServers"]


def test_refusals_change_nothing(connect, agent, machine, tmp_path):
    with pytest.raises(VaultError, match="There are: claude-code"):
        connect("emacs")
    with pytest.raises(VaultError, match="for people"):
        agent.run("connect", {"client": "cursor", "yes": True})
    put(tmp_path / "plain/Note.md", "")
    with Vault.open(tmp_path / "plain") as plain, pytest.raises(VaultError, match="vaultkit init"):
        plain.run("connect", {"client": "cursor", "yes": True})
    assert files(machine) == {}


@pytest.mark.parametrize(
    ("variables", "path"),
    [
        ({"CLINE_DIR": "a"}, "a/data/settings/cline_mcp_settings.json"),
        ({"CLINE_DIR": "a", "CLINE_DATA_DIR": "b"}, "b/settings/cline_mcp_settings.json"),
        ({"CLINE_DATA_DIR": "b", "CLINE_MCP_SETTINGS_PATH": "c/[mine].json"}, "c/[mine].json"),
    ],
)
def test_cline_is_found_where_its_variables_say_and_gets_time_to_start(
    connect, machine, monkeypatch, variables, path
):
    for name, value in variables.items():
        monkeypatch.setenv(name, str(machine / value))
    connect("cline")
    assert loaded(machine / path)["mcpServers"]["vaultkit"]["timeout"] == 60
    put(machine / path, (machine / path).read_text().replace('"timeout": 60', '"timeout": 300'))
    assert connect("cline").paths == []
    connect("cline", remove=True)
    assert files(machine) == {}


def test_hooks_with_args_are_replaced(connect):
    args = ["-P", "-m", "vaultkit", "--vault", "/notes", "--agent", "awake", "hook"]
    old = {"matcher": "startup", "hooks": [{"type": "command", "command": "python", "args": args}]}
    file = put(".claude/settings.local.json", json.dumps({"hooks": {"SessionStart": [old]}}))
    connect("claude-code")
    assert ["args" in group["hooks"][0] for group in loaded(file)["hooks"]["SessionStart"]] == [False, False]


@pytest.mark.parametrize("client", CLIENTS)
def test_secrets_are_passed_by_name_and_never_written(connect, vault, machine, monkeypatch, client):
    declare(vault, sources={"api": {"http": "http://127.0.0.1:1/", "token_env": "SHOP_TOKEN"}})
    secrets = {
        "SHOP_TOKEN": "hunter2",
        "HTTPS_PROXY": "http://me:hunter2@127.0.0.1:1",
        "GIT_SSH_COMMAND": "hunter2",
    }
    for name, value in (secrets | {"GNUPGHOME": "/keys"}).items():
        monkeypatch.setenv(name, value)
    result = connect(client)
    assert b"hunter2" not in b"".join(files(machine).values()) and "hunter2" not in result.text
    path, key = ENTRIES[client]
    entry = loaded(machine / path)[key]["vaultkit"]
    if client == "codex":
        assert set(entry["env_vars"]) >= {*secrets, "GNUPGHOME"}
    elif client in ("cursor", "cline", "windsurf"):
        wanted = {name: f"${{env:{name}}}" for name in secrets} | {"GNUPGHOME": "/keys"}
        assert entry["env"].items() >= wanted.items()
    assert ("SHOP_TOKEN" in result.text) == (client == "claude-desktop")
    assert connect(client).paths == []


@pytest.fixture
def ssh_agent(vault, tmp_path, monkeypatch):
    """The vault's commits are signed with a key that only an agent of this test holds."""
    if sys.platform == "win32" or not shutil.which("ssh-agent"):
        pytest.skip("needs ssh-agent on a Unix socket")
    key = tmp_path / "key"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    for name, value in {
        "commit.gpgsign": "true",
        "gpg.format": "ssh",
        "user.signingkey": f"{key}.pub",
    }.items():
        git(vault, "config", name, value)
    with tempfile.TemporaryDirectory() as short:  # A socket's path is limited to about 100 bytes.
        monkeypatch.setenv("SSH_AUTH_SOCK", f"{short}/agent")
        with subprocess.Popen(["ssh-agent", "-D", "-a", f"{short}/agent"], stdout=subprocess.PIPE) as agent:
            try:
                agent.stdout.readline()
                subprocess.run(["ssh-add", "-q", key], check=True)
                key.unlink()
                yield
            finally:
                agent.terminate()


@pytest.mark.parametrize("client", ["codex", "cursor", "claude-desktop"])
def test_a_client_with_a_short_environment_gets_signed_commits(vault, machine, ssh_agent, client):
    vault.run("connect", {"client": client, "yes": True})
    path, key = ENTRIES[client]
    entry = loaded(machine / path)[key]["vaultkit"]
    env = {name: os.environ[name] for name in entry.get("env_vars", [])}
    for name, value in entry["env"].items():
        env[name] = os.environ[name] if value == f"${{env:{name}}}" else value
    with connected(StdioServerParameters(command=entry["command"], args=entry["args"], env=env)) as served:
        served.call("jot", body="Signed.")
    assert "BEGIN SSH SIGNATURE" in git(vault, "cat-file", "commit", "HEAD")


def test_a_signer_that_works_only_in_this_shell_fails_the_trial(
    vault, machine, ssh_agent, tmp_path, monkeypatch
):
    signer = put(tmp_path / "signer", '#!/bin/sh\n[ -n "$SIGNER_PIN" ] && exec ssh-keygen "$@"\n')
    signer.chmod(0o755)
    git(vault, "config", "gpg.ssh.program", str(signer))
    monkeypatch.setenv("SIGNER_PIN", "1")
    with pytest.raises(VaultError, match="could not sign"):
        vault.run("connect", {"client": "codex", "yes": True})
    assert files(machine / "shop") == {}
    put(".codex/config.toml", '[mcp_servers.vaultkit]\ncommand = "x"\nenv_vars = ["SIGNER_PIN"]\n')
    assert vault.run("connect", {"client": "codex", "yes": True}).status


def test_commands_in_a_connected_project_use_its_vault(vault, connect, machine, monkeypatch):
    default = locate_vault()
    connect("claude-desktop")
    assert locate_vault() == default
    connect("claude-code", record=True)
    monkeypatch.chdir(put("src/main.py", "").parent)
    done = cli(None, "status")
    assert (done.stdout.splitlines()[0], done.stderr) == (f"Vault {vault.root}", "")
    assert locate_vault(else_here=True) == Path.cwd()
    monkeypatch.chdir(machine / "shop")
    connect("claude-code", remove=True)
    assert locate_vault() == default


@pytest.mark.parametrize(("connected_in", "run_in"), [("shop", "fix"), ("fix", "shop")])
def test_the_worktrees_of_a_connected_project_use_its_vault(
    vault, connect, machine, monkeypatch, connected_in, run_in
):
    default = locate_vault()
    for words in ("init", "commit --allow-empty -m Start", "worktree add ../fix"):
        subprocess.run(
            ["git", "-c", "user.name=T", "-c", "user.email=t@example.org", *words.split()], check=True
        )
    monkeypatch.chdir(put(machine / connected_in / "app/main.py", "").parent)
    connect("claude-code")
    monkeypatch.chdir(put(machine / run_in / "app/src/main.py", "").parent)
    assert locate_vault() == vault.root
    monkeypatch.chdir(machine / run_in)
    assert locate_vault() == default
    # A folder does not become a worktree by saying so.
    put(machine / "copy/.git", (machine / "fix/.git").read_bytes())
    monkeypatch.chdir(put(machine / "copy/app/main.py", "").parent)
    assert locate_vault() == default
