"""Whole server processes: their start, their end, and the bytes between."""

import json
import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from tests.by_hand import git, read, save
from tests.surfaces import command, served

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "raw", "version": "1"}}


def line(id, method, **params):
    message = {"jsonrpc": "2.0", "id": id, "method": method, "params": params}
    return json.dumps(message, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def call(id, tool, /, **arguments):
    return line(id, "tools/call", name=tool, arguments=arguments)


def cancellation(id):
    message = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}}
    return json.dumps(message).encode() + b"\n"


def text(answer):
    return answer["result"]["content"][0]["text"]


OPENING = line(0, "initialize", **HELLO) + b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n'


@contextmanager
def running(words):
    """Gives the process, and a function that sends lines and returns the next answer."""
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def exchange(lines=b""):
            process.stdin.write(lines)
            process.stdin.flush()
            return json.loads(process.stdout.readline())

        try:
            assert exchange(OPENING)["result"]["serverInfo"]["name"] == "vaultkit"
            yield process, exchange
        finally:
            process.kill()


def test_two_servers_share_a_vault_that_the_first_one_makes(tmp_path):
    folder = tmp_path / "missing"
    with served(folder, client_name="stateless-one") as first:
        reply = first.call("cite", name="Token expiry", body="Access tokens last 15 minutes.")
        assert git(folder, "rev-parse", "HEAD")[:10] in reply
        first.call("note", name="Tally", body="Lines:")
        with served(folder, client_name="legacy-one", mode="legacy") as second:
            assert first.client.protocol_version != second.client.protocol_version
            assert "Token expiry" in second.call("search", query="How long does an access token last?")
            before = git(folder, "rev-parse", "HEAD")

            def append(client, word):
                for number in range(20):
                    client.call("edit", name="Tally", append=f"{word}{number}x")

            with ThreadPoolExecutor() as pool:
                list(pool.map(append, (first, second), ("left", "right")))
            assert "Tally" in first.call("search", query="right19x")
            assert "Tally" in second.call("search", query="left19x")
    tally = next(folder.rglob("Tally.md")).read_text()
    wanted = [f"{word}{number}x" for word in ("left", "right") for number in range(20)]
    assert sorted(re.findall(r"(?:left|right)\d+x", tally)) == sorted(wanted)
    assert git(folder, "status", "--porcelain") == ""
    log = git(
        folder, "log", "--format=%(trailers:key=Actor,key=Role,key=Session,separator=%x20)", f"{before}.."
    )
    assert len(log.splitlines()) == 40
    assert len({*log.splitlines()}) == 2
    assert log.count("Actor: stateless-one") == log.count("Actor: legacy-one") == 20
    assert log.count("Role: agent") == 40


def test_piped_calls_apply_in_order_and_bad_lines_harm_none(vault):
    body = "Đà Lạt → 18 °C, 晴れ"
    lines = [
        OPENING,
        call(1, "episode", name="Weather", body=body),
        b"not json\n\n[]\n" + b"[" * 100_000 + b"\n",
        b'{"jsonrpc": "2.0", "id": "shapeless", "method": 7}\n',
        call("half", "jot", body="half a pair: \ud83d"),
        call("odd", "jot", **{"body": "x", "\ud83d": 1}),
        call("latin", "jot", body="caf?").replace(b"?", b"\xe9"),
        call(2, "run", verb="edit", args={"name": "Weather", "append": "first"}),
        cancellation("never sent"),
        call("pair", "at", name="Weather", heading="?").replace(b"?", rb"\ud83d\ude00"),
        call(3, "edit", name="Weather", old="first", new="second"),
        call(4, "at", name="Weather").rstrip(),
    ]
    env = os.environ | {"PYTHONUTF8": "0", "PYTHONIOENCODING": "cp1252"}
    words = command(vault, "--as", "Chosen", "serve", "--json")
    done = subprocess.run(words, input=b"".join(lines), capture_output=True, env=env, timeout=120)
    assert done.returncode == 0 and b"Traceback" not in done.stderr
    answers = [json.loads(each) for each in done.stdout.splitlines()]
    by_id = {answer["id"]: answer for answer in answers}
    assert by_id["shapeless"]["error"]["code"] == -32600
    assert "😀" in text(by_id["pair"])
    assert [text(by_id[id])[:6] for id in ("half", "odd", "latin")] == ["usage:"] * 3
    assert text(by_id[4]).split()[-1] == "second"
    assert body in text(by_id[4])
    assert body in read(vault, vault.recall("Weather").path)
    assert "Actor: Chosen" in git(vault, "log", "-1")


@posix_only
def test_only_calls_wait_for_the_index_and_sigterm_waits_for_them(vault):
    save(vault, "Rare.md", "A quokka.")
    impatient = "import vaultkit.server.handlers as h; h.INDEX_PATIENCE_SECONDS = 1; import vaultkit.cli as c"
    words = [sys.executable, "-c", f"{impatient}; exit(c.main())", "--vault", vault.root, "serve"]
    # Another process's hold on the index keeps this one from finishing its first look.
    hold = vault.workspace.index.lock()
    hold.__enter__()
    with running(words) as (process, exchange):
        try:
            assert exchange(call(1, "search", query="quokka") + line(2, "tools/list"))["id"] == 2
            assert text(exchange()).startswith("busy: Indexing is under way")
            assert exchange(call(3, "search", query="quokka") + line(4, "ping"))["id"] == 4
            process.send_signal(signal.SIGTERM)
        finally:
            hold.__exit__(None, None, None)
        assert json.loads(process.stdout.readline())["id"] == 3
        assert process.wait(60) == 0


@posix_only
def test_an_idle_server_follows_hand_edits_and_ends_on_sigterm(vault):
    with running(command(vault, "serve")) as (process, exchange):
        assert text(exchange(call(1, "search", query="quokka"))).startswith("0 of 0")
        save(vault, "Rare.md", "A quokka.")
        assert any("Rare" in text(exchange(call(id, "search", query="quokka"))) for id in range(2, 5000))
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0


@posix_only
def test_watch_commits_hand_edits_and_says_so(vault):
    save(vault, "vaultkit.toml", "format = 1\nautocommit = 0.1\n")
    save(vault, "Hive.md", "Clover.")
    with subprocess.Popen(command(vault, "watch"), stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any("Hive.md" in logged for logged in process.stderr)
        finally:
            process.terminate()
    assert process.returncode == 0
    assert git(vault, "status", "--porcelain") == ""


def test_a_client_may_send_everything_before_it_reads_anything(vault):
    """Both directions hold more than a pipe does."""
    save(vault, "Long.md", "A line of text.\n" * 1000)
    reads = [call(id, "at", name="Long") for id in range(1, 41)]
    large = call(41, "note", name="Large", body="A longer line of text.\n" * 20_000)
    with ThreadPoolExecutor() as pool, running(command(vault, "serve")) as (_, exchange):
        first = pool.submit(exchange, b"".join((*reads, large))).result(timeout=30)
        answers = [first, *(exchange() for _ in reads)]
    assert [answer["id"] for answer in answers] == [*range(1, 42)]
    assert "Large.md · commit" in text(answers[-1])


@contextmanager
def locked(vault):
    """Holds the vault's lock, as another process's long write would."""
    with vault.workspace.store.lock():
        yield


def test_a_ping_is_answered_while_a_write_waits_for_the_lock(vault):
    with running(command(vault, "serve")) as (_, exchange):
        exchange(call(1, "status"))
        with locked(vault):
            assert exchange(call(2, "jot", body="Patient") + line(3, "ping"))["id"] == 3
            assert exchange(line(4, "tools/list"))["id"] == 4
            assert exchange(call(5, "verbs"))["id"] == 5
        assert "commit" in text(exchange())


def test_cancelled_calls_that_wait_are_neither_committed_nor_answered(vault):
    head = git(vault, "rev-parse", "HEAD")
    with running(command(vault, "serve")) as (process, exchange):
        exchange(call(1, "status"))
        with locked(vault):
            # The first waits for the lock, and the second for the first.
            exchange(call(2, "jot", body="First") + call(3, "jot", body="Second") + line(4, "ping"))
            assert exchange(cancellation(3) + cancellation(2) + call(5, "search", query="first"))["id"] == 5
        process.stdin.close()
        assert (process.stdout.read(), process.wait(60)) == (b"", 0)
    assert git(vault, "rev-parse", "HEAD") == head
    assert git(vault, "status", "--porcelain") == ""


def test_a_call_that_is_sent_together_with_its_cancellation_never_begins(vault):
    head = git(vault, "rev-parse", "HEAD")
    with running(command(vault, "serve")) as (_, exchange):
        for id in range(10, 200, 10):
            sent = call(id, "ask", verb="lint") + call(id + 1, "jot", body="No") + cancellation(id + 1)
            assert exchange(sent)["id"] == id
            assert exchange(call(id + 2, "status"))["id"] == id + 2
    assert git(vault, "rev-parse", "HEAD") == head


def test_the_server_ends_quietly_when_its_client_has_gone(vault):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command(vault, "serve"), **pipes) as process:
        process.stdout.close()
        process.stdin.write(OPENING + call(1, "status"))
        process.stdin.close()
        assert (process.stderr.read(), process.wait(60)) == (b"", 0)


@posix_only
def test_what_other_code_prints_never_reaches_the_client(vault, tmp_path, monkeypatch):
    printing = "import os, signal; signal.signal(signal.SIGUSR1, lambda *_: os.write(1, b'Stray\\n'))"
    (tmp_path / "sitecustomize.py").write_text(printing)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with running(command(vault, "serve")) as (process, exchange):
        process.send_signal(signal.SIGUSR1)
        assert [exchange(line(id, "ping"))["id"] for id in (1, 2)] == [1, 2]
