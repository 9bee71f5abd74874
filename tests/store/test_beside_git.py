"""Writes that meet a running git. Hooks hold the real git at the moment that matters."""

import os
import shutil
import subprocess
import sys
import time

import pytest

from tests.benchmarks import beside_pull
from tests.by_hand import commit_all, git, read, refused, save
from vaultkit import Vault
from vaultkit.store import running_git

PAUSE = "touch .git/paused; sleep 0.4"
# Each command has read HEAD by then, and holds no lock.
PAUSES = {
    "merge": ("reference-transaction", f"if [ $1 = committed ] && grep -q ORIG_HEAD; then {PAUSE}; fi"),
    "rebase": ("pre-rebase", PAUSE),
    "commit": ("pre-commit", PAUSE),
}
WRITES = {
    "new": lambda vault: vault.note("Fresh", "New.", folder="/"),
    "edit": lambda vault: vault.edit("Log", append="More."),
    "removal": lambda vault: vault.forget("Log"),
}


@pytest.fixture
def diverged(vault):
    """The branch `theirs` and ours each have a commit of their own."""
    git(vault, "config", "user.name", "A Person")
    git(vault, "config", "user.email", "person@example.org")
    git(vault, "switch", "-c", "theirs")
    save(vault, "Theirs.md", "From elsewhere.\n")
    commit_all(vault)
    git(vault, "switch", "main")
    vault.note("Log", "Begun.", folder="/")
    return vault


def set_hook(vault, name, script):
    save(vault, f".git/hooks/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)


def start(vault, *arguments):
    return subprocess.Popen(["git", "-C", vault.root, "-c", "core.editor=true", *arguments])


def until_paused(vault, process):
    while not (vault.root / ".git/paused").exists() and process.poll() is None:
        time.sleep(0.005)


def assert_survives_a_backup(vault, commit):
    assert not list((vault.root / ".git").glob("rebase-*"))
    shutil.rmtree(vault.root / ".git/hooks")
    commit_all(vault)
    git(vault, "merge", "--no-edit", "theirs")
    assert git(vault, "diff", "--name-status", commit) in ("", "A\tTheirs.md")
    assert read(vault, "Theirs.md") == "From elsewhere.\n"


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize("command", ["merge", "rebase"])
def test_a_write_waits_for_a_git_that_has_read_head(diverged, command, write):
    set_hook(diverged, *PAUSES[command])
    with start(diverged, command, "theirs") as process:
        until_paused(diverged, process)
        commit = WRITES[write](diverged).commit
    assert process.returncode == 0
    assert_survives_a_backup(diverged, commit)


@pytest.mark.parametrize("moment", ["Fresh.md", "main"])
@pytest.mark.parametrize("command", ["merge", "rebase", "rebase --autostash"])
def test_a_git_that_begins_during_a_write_changes_nothing(diverged, monkeypatch, command, moment):
    set_hook(diverged, *PAUSES[command.split()[0]])
    started = []

    def starting_git(real):
        def call(source, target):
            if target.endswith(moment) and not started:
                started.append(start(diverged, *command.split(), "theirs"))
                until_paused(diverged, started[0])
            return real(source, target)

        return call

    for name in ("link", "replace"):
        monkeypatch.setattr(os, name, starting_git(getattr(os, name)))
    commit = WRITES["new"](diverged).commit
    started[0].wait()
    assert git(diverged, "status", "--porcelain") == ""
    assert_survives_a_backup(diverged, commit)


@pytest.mark.skipif(sys.platform == "win32", reason="puts a shell script in the place of git")
def test_a_merge_that_meets_our_locks_does_not_drop_the_other_side(diverged, monkeypatch, tmp_path):
    # A merge runs `git stash create`, and wants the index's lock next.
    (wrapper := tmp_path / "git").write_text(
        f'#!/bin/sh\n"{shutil.which("git")}" "$@" || exit\nif [ $1 = stash ]; then {PAUSE}; fi\n'
    )
    wrapper.chmod(0o755)
    link, started = os.link, []

    def beside_a_merge(source, target):
        if target.endswith("index.lock"):
            started.append(start(diverged, f"--exec-path={tmp_path}", "merge", "theirs"))
            until_paused(diverged, started[0])
        if target.endswith("Fresh.md"):
            started[0].wait()
        link(source, target)

    monkeypatch.setattr(os, "link", beside_a_merge)
    assert_survives_a_backup(diverged, WRITES["new"](diverged).commit)


def test_a_pull_that_is_still_fetching_is_not_spoilt(diverged, tmp_path):
    git(tmp_path, "clone", "-q", "--bare", str(diverged.root), "remote.git")
    slowly = f"--upload-pack={PAUSE}; git upload-pack"
    with start(diverged, "pull", "--rebase", slowly, tmp_path / "remote.git", "theirs") as process:
        until_paused(diverged, process)
        diverged.edit("Theirs", append="It has arrived.")
    assert process.returncode == 0


def test_a_persons_commit_is_not_overtaken(diverged):
    set_hook(diverged, *PAUSES["commit"])
    with start(diverged, "commit", "--allow-empty", "-m", "Mine") as process:
        until_paused(diverged, process)
        diverged.jot("Meanwhile.")
    assert git(diverged, "log", "-1", "--format=%s", "HEAD^") == "Mine"


def test_a_merge_that_hangs_is_named_and_another_vault_is_not_held_up(diverged, monkeypatch, tmp_path):
    monkeypatch.setattr(running_git, "_PATIENCE_SECONDS", 0.05)
    hook, script = PAUSES["merge"]
    set_hook(diverged, hook, script.replace("sleep 0.4", "while [ -e .git/paused ]; do sleep 0.02; done"))
    with start(diverged, "merge", "theirs") as process, Vault.open(tmp_path / "other") as other:
        try:
            until_paused(diverged, process)
            assert other.jot("Elsewhere.").commit
            with refused(diverged, "busy", "`git merge` is running"):
                diverged.jot("Meanwhile.")
        finally:
            shutil.rmtree(diverged.root / ".git/hooks")
            (diverged.root / ".git/paused").unlink()


def test_a_hook_of_a_merge_may_write(diverged):
    script = "from vaultkit import Vault; Vault.open('.').jot('Merged just now.')"
    set_hook(diverged, "post-merge", f'"{sys.executable}" -c "{script}"')
    git(diverged, "switch", "-c", "behind", "theirs^")
    git(diverged, "merge", "theirs")
    assert diverged.search("merged").total == 1


@pytest.mark.parametrize("removal", ["rm Fresh.md", "revert --no-edit HEAD", "reset --hard HEAD^"])
def test_what_a_person_takes_away_at_once_stays_away(diverged, removal):
    WRITES["new"](diverged)
    git(diverged, *removal.split())
    diverged.jot("Later.")
    assert not (diverged.root / "Fresh.md").exists()


@pytest.mark.parametrize("mode", ["merge", "rebase"])
def test_nothing_is_lost_beside_a_looping_pull(tmp_path, mode):
    figures = beside_pull.run(tmp_path, mode, 60)
    assert [figures[key] for key in ("acknowledged", "lost", "their_notes_lost", "stuck")] == [60, 0, 0, 0]
