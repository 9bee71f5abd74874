import json
import os
import signal
import subprocess
import sys
from functools import partial

import pytest

from tests.by_hand import git, on_disk, read, save
from tests.surfaces import cli, command

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and terminals")
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


def at_a_terminal(words, typed=b""):
    import pty

    screen, terminal = pty.openpty()
    env = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm"}
    with subprocess.Popen(words, stdin=terminal, stdout=terminal, stderr=terminal, env=env) as process:
        os.close(terminal)
        os.write(screen, typed)
        shown = b""
        try:
            while piece := os.read(screen, 4096):
                shown += piece
        except OSError:  # How Linux says that the program has ended.
            pass
    os.close(screen)
    return process.returncode, shown.decode()


def test_a_write_names_its_actor_and_role(vault):
    done = cli(vault, "--as", "Scribe", "--agent", "cite", "Kiln", "-", "--json", input="\ufeff- fired")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["ok"]) == (0, True)
    assert answer["result"]["commit"] == git(vault, "rev-parse", "HEAD")
    assert {"Actor: Scribe", "Role: agent"} <= {*git(vault, "log", "-1", "--format=%B").splitlines()}
    assert vault.at("Kiln").body.strip() == "- fired"


@pytest.mark.parametrize(
    ("words", "stdin", "status", "code"),
    [
        (["at", "Nowhere"], b"", 1, "not_found"),
        (["frobnicate"], b"", 2, "usage"),
        ([], b"", 2, "usage"),
        (["jot", "-"], b"caf\xe9", 2, "usage"),
        (["jot", "x", "--caf\udce9=1"], b"", 2, "usage"),
    ],
)
def test_every_error_has_an_envelope_and_changes_nothing(vault, words, stdin, status, code):
    before = on_disk(vault)
    done = cli(vault, *words, "--json", input=stdin)
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["ok"], answer["error"]["code"], done.stderr) == (status, False, code, "")
    assert on_disk(vault) == before


def test_a_plain_error_goes_to_stderr(tmp_path):
    (tmp_path / "file").write_text("Not a folder.")
    done = cli(tmp_path / "file", "jot", "x")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("io: ")
    assert done.stderr.count("\n") == 1


def test_falling_back_on_the_default_vault_is_said(vault, tmp_path):
    home = {name: str(tmp_path / "home") for name in ("HOME", "LOCALAPPDATA")}
    as_json = cli(None, "status", "--json", cwd=tmp_path, env=home)
    default = json.loads(as_json.stdout)["result"]["vault"]
    (tmp_path / ".obsidian").mkdir()
    said = cli(None, "review", cwd=tmp_path, env=home).stderr
    assert f"default vault, {default}." in said
    assert "`vaultkit init` makes this folder one" in said
    assert as_json.stderr == cli(None, "review", cwd=vault.root, env=home).stderr == ""


def test_text_is_utf8_whatever_the_locale(vault):
    env = {"PYTHONUTF8": "0", "PYTHONIOENCODING": "cp1252", "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0"}
    body = "Đà Lạt → 18 °C, 晴れ"
    path = json.loads(cli(vault, "jot", "-", "--json", input=body, env=env).stdout)["result"]["path"]
    assert body in read(vault, path)
    assert body in cli(vault, "at", path, env=env).stdout


def test_a_search_imports_nothing_heavy(vault):
    vault.jot("The kiln is hot.")
    vault.search("kiln")
    done = cli(vault, "search", "kiln", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "The kiln is hot." in done.stdout
    assert "tantivy" in imported
    assert not imported & {"mcp", "rich", "pygit2", "yaml", "markdown_it", "asyncio", "httpx"}
    assert not imported & {"regex", "psutil", "logging", "vaultkit.notes.body", "vaultkit.notes.repeats"}


def test_batch_answers_each_line_as_it_comes_in_one_session(vault):
    with subprocess.Popen(command(vault, "batch"), **PIPES) as process:

        def answer(line):
            process.stdin.write(line + b"\r\n")
            process.stdin.flush()
            return json.loads(process.stdout.readline())

        assert answer(b'\xef\xbb\xbf{"verb": "jot", "args": {"body": "One\\u2028line."}}')["ok"]
        for bad in (b"{", b"[]", b"\xff", b"[" * 100_000, b'{"verb": "serve"}', b'{"verb": "at", "arg": {}}'):
            assert answer(bad)["error"]["code"] == "usage"
        assert answer(b'\n{"verb": "jot", "args": {"body": "Another."}}')["ok"]
        assert answer(b'{"verb": "status"}')["result"]["notes"] == 2
        assert process.communicate() == (b"", b"")
    assert process.returncode == 1
    first, second = git(vault, "log", "-2", "--format=%(trailers:key=Session,valueonly)").split()
    assert first == second


@posix_only
def test_a_closed_pipe_and_ctrl_c_end_quietly(vault):
    save(vault, "Long.md", "A line of text.\n" * 20_000)
    with subprocess.Popen(command(vault, "at", "Long"), **PIPES) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
    # A shell starts a background job with SIGINT ignored, and a child would inherit that.
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command(vault, "batch"), preexec_fn=heed_ctrl_c, **PIPES) as process:
        process.stdin.write(b"{}\n")
        process.stdin.flush()
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"", 130)


@posix_only
@pytest.mark.parametrize("stream", [0, 1, 2])
def test_commands_run_with_a_closed_stream(vault, stream):
    for words in (["cite", "Kiln", "It is fired."], ["search", "kiln"], ["hook", "prompt"], ["serve"]):
        done = subprocess.run(
            command(vault, *words), input=b"", capture_output=True, preexec_fn=partial(os.close, stream)
        )
        assert done.returncode == 0 and b"Traceback" not in done.stderr
    assert "It is fired." in git(vault, "show", "HEAD")


@posix_only
def test_a_terminal_gets_a_table_and_nothing_that_a_note_can_drive(vault):
    save(vault, "Kiln.md", "kiln [red]hot[/red] :fire: \x1b]0;title\x07 \x9b2J")
    status, shown = at_a_terminal(command(vault, "search", "kiln"))
    assert status == 0
    assert "snippet" in shown
    assert "\x1b[36mKiln" in shown
    assert "[red]hot[/red] :fire:" in shown
    for text in (shown, cli(vault, "at", "Kiln").stdout, cli(vault, "at", "Kiln", "--json").stdout):
        assert not any(control in text for control in ("\x1b]", "\x07", "\x9b"))


@posix_only
def test_consent_is_asked_at_a_terminal_and_refused_elsewhere(vault):
    save(vault, "Keys.md", "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8")
    done = cli(vault, "snapshot", input="y\n")
    assert (done.returncode, "--yes" in done.stderr) == (1, True)
    assert at_a_terminal(command(vault, "snapshot"), b"\n")[0] == 1
    assert "Keys.md" not in git(vault, "ls-files")
    status, shown = at_a_terminal(command(vault, "snapshot"), b"y\n")
    assert (status, "Go ahead?" in shown) == (0, True)
    assert "Keys.md" in git(vault, "ls-files")


@posix_only
def test_a_terminal_is_told_how_to_end_a_body(vault):
    status, shown = at_a_terminal(command(vault, "cite", "Kiln", "-"), b"Fired.\n\x04")
    assert (status, "Ctrl-D" in shown, vault.at("Kiln").body) == (0, True, "Fired.\n")


def test_the_progress_bar_waits_a_moment(monkeypatch, capsys):
    from vaultkit.cli import progress

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("FORCE_COLOR", "1")
    for patience, is_shown in ((60, False), (0, True)):
        monkeypatch.setattr(progress, "_PATIENCE_SECONDS", patience)
        bar = progress.ProgressBar()
        bar("Reading notes", 1, 4)
        bar.close()
        assert ("25%" in capsys.readouterr().err) == is_shown
