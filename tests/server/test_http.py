import plistlib
import shlex
import subprocess
import sys
from contextlib import contextmanager

import httpx2
import pytest
from mcp import MCPError
from mcp.client.streamable_http import streamable_http_client

from tests.by_hand import git
from tests.surfaces import cli, command, connected
from vaultkit import VaultError
from vaultkit.cli.words import Invocation
from vaultkit.server.admission import admission
from vaultkit.shipped import shipped

WRITER, READER = "w" * 20, "r" * 20
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "raw", "version": "1"}}
STATELESS = {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/list"}


@contextmanager
def listening(vault, *flags):
    words = command(vault, "serve", "--http", "--port", 0, *flags)
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            yield url
        finally:
            process.terminate()
    assert sys.platform == "win32" or process.returncode == 0  # On Windows, terminate() kills.


def client_of(url, token=None, **options):
    http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"} if token else {}, trust_env=False)
    return connected(streamable_http_client(url, http_client=http), **options)


def status(url, headers):
    message = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}
    headers = {"Accept": "application/json, text/event-stream"} | headers
    return httpx2.post(url, json=message, headers=headers, trust_env=False, timeout=60).status_code


def test_several_clients_share_one_daemon_and_other_sites_are_refused(vault):
    with listening(vault) as url:
        with (
            client_of(url, client_name="new") as new,
            client_of(url, client_name="old", mode="legacy") as old,
        ):
            new.call("cite", name="Ferry", body="Leaves at nine.")
            old.call("edit", name="Ferry", old="nine", new="ten")
            assert "Leaves at ten." in new.call("search", query="ferry")
        assert status(url, {}) == 200
        for revision in ({}, STATELESS):
            assert status(url, revision | {"Host": "other.example"}) == 421
            assert status(url, revision | {"Origin": "http://other.example"}) == 403
            assert status(url, revision | {"Origin": "http://127.0.0.1:1"}) == 403
        taken = cli(vault, "serve", "--http", "--port", httpx2.URL(url).port)
        assert (taken.returncode, taken.stderr[:17]) == (1, "io: Cannot listen")
    assert git(vault, "log", "-2", "--format=%(trailers:key=Actor,valueonly)").split() == ["old", "new"]


def test_a_token_names_the_actor_and_may_be_read_only(vault, tmp_path):
    tokens = tmp_path / "tokens.toml"
    tokens.write_text(f'[laptop]\ntoken = "{WRITER}"\n[board]\ntoken = "{READER}"\nread_only = true\n')
    with listening(vault, "--tokens", tokens, "--as", "ignored", "--allow-host", "notes.example") as url:
        for wrong in ("", "Bearer", f"Bearer {WRITER}x", f"Basic {WRITER}"):
            assert status(url, {"Authorization": wrong}) == 401
        assert status(url, {"Authorization": f"Bearer {WRITER}", "Host": "other.example"}) == 421
        assert status(url, {"Authorization": f"Bearer {WRITER}", "Host": "notes.example"}) == 200
        with client_of(url, WRITER, mode="legacy") as writer:
            writer.call("jot", body="Oil the hinge.")
        for mode in ("auto", "legacy"):
            with client_of(url, READER, mode=mode, client_name="laptop") as reader:
                assert "jot" not in reader.tools()
                assert "hinge" in reader.call("search", query="hinge")
                assert reader.refusal("jot", body="Sand the door.").startswith("forbidden")
    assert "Actor: laptop" in git(vault, "log", "-1")


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1", "notes.example"])
def test_off_loopback_needs_tokens(tmp_path, host):
    with pytest.raises(VaultError, match="needs bearer tokens"):
        admission(tmp_path, host, None, None, [])


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        ("tokens.toml", "", "holds no token"),
        ("tokens.toml", WRITER, "cannot be read"),
        ("tokens.toml", '[a]\ntoken = "short"', "at least 16"),
        ("tokens.toml", f'[a]\ntoken = "{WRITER}"\nreadonly = true', "readonly"),
        ("tokens.toml", f'[a]\ntoken = "{WRITER}"\n[b]\ntoken = "{WRITER}"', "same token"),
        ("vault/tokens.toml", f'[a]\ntoken = "{WRITER}"', "lies in the vault"),
    ],
)
def test_a_bad_token_file_is_refused_without_quoting_a_token(tmp_path, path, content, cause):
    (tmp_path / "vault").mkdir()
    (tmp_path / path).write_text(content)
    with pytest.raises(VaultError, match=cause) as caught:
        admission(tmp_path / "vault", None, None, str(tmp_path / path), [])
    assert WRITER not in caught.value.message


def test_the_service_templates_hold_a_valid_command():
    services = shipped("templates") / "services"
    launchd = plistlib.loads((services / "local.vaultkit.plist").read_bytes())["ProgramArguments"]
    systemd = (services / "vaultkit.service").read_text().partition("ExecStart=")[2].splitlines()[0]
    for words in (launchd, shlex.split(systemd)):
        invocation = Invocation(words[1:])
        invocation.read()
        assert (invocation.verb.name, invocation.arguments(invocation.verb)) == ("serve", {"http": "true"})


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_call_that_its_client_gives_up_on_is_not_committed(vault, mode):
    head = git(vault, "rev-parse", "HEAD")
    with listening(vault) as url, client_of(url, mode=mode) as client:
        client.call("status")
        with vault.workspace.store.lock():
            with pytest.raises(MCPError, match="timed out"):
                client.call_tool("jot", {"body": "Too late"}, read_timeout_seconds=0.3)
            client.call("search", query="late")  # This returns only once the write has stopped waiting.
    assert git(vault, "rev-parse", "HEAD") == head
