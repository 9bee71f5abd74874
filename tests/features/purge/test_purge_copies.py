"""Purge follows a note to wherever this machine has kept a copy, and says what it could not remove."""

import shutil

import pytest

from tests.by_hand import commit_all, git, read, save
from tests.features.purge.test_purge import SECRET, holders, run
from tests.surfaces import cli
from vaultkit.features.purge import rewriting

TEXT = f"The router's login is {SECRET}.\nIt stands behind the sofa.\n"


def test_backups_conflicted_copies_and_the_trash_go_too(vault):
    save(vault, "Home/Router.md", TEXT)
    save(vault, "Home/Router (Bo's conflicted copy 2020-03-01).md", f"Quite other words, {SECRET}.\n")
    save(vault, ".trash/Router 2.md", TEXT + "Reset it.\n")
    commit_all(vault)
    for path in (
        *(".trash/Home/Router.md", ".stversions/Home/Router~20200301-120000.md", "Home/Router.md~"),
        *("Home/#Router.md#", "Home/Router.md.bak", "Home/Router.sync-conflict-20200301-120000-AB.md"),
    ):
        save(vault, path, f"{TEXT}In {len(path)}.\n")
    save(vault, "Home/.Router.md.swp", b"b0VIM\0\0" + TEXT.replace("\n", "\0").encode())
    save(vault, ".trash/Renamed.md", TEXT.replace("\n", "\r\n"))

    result = run(vault, name="Router")

    assert (holders(vault), result.failed()) == ([], False)


def test_other_notes_of_that_name_stay(vault):
    save(vault, "Router.md", TEXT)
    commit_all(vault)
    others = {
        ".trash/Router.md": "For cutting wood.\n",
        "Router 2.md": TEXT[-27:],
        ".trash/Sofa.md": "Red.\n",
    }
    for path, text in others.items():
        save(vault, path, text)
    assert "kept: .trash/Router.md" in str(run(vault, name="Router"))
    assert {path: read(vault, path) for path in others} == others


@pytest.mark.parametrize("name", ["Router", ".trash/Router.md"])
@pytest.mark.parametrize("committed", [False, True])
def test_a_note_that_lies_in_the_trash_goes(vault, committed, name):
    if committed:
        file = save(vault, "Router.md", TEXT)
        commit_all(vault)
        file.unlink()
    save(vault, ".trash/Router.md", f"Rewritten at the last moment: {SECRET}\n")
    run(vault, name=name)
    assert holders(vault) == []


def test_a_sidecar_that_another_process_keeps_elsewhere_goes(vault, tmp_path):
    vault.note("Router", TEXT)
    assert cli(vault, "search", "sofa", env={"VAULTKIT_INDEX_DIR": str(tmp_path / "index")}).returncode == 0
    (catalog,) = (tmp_path / "index").rglob("catalog.db")
    run(vault, name="Router")
    assert not catalog.parent.exists()


def test_a_sidecar_that_cannot_be_deleted_is_a_failure_until_it_can(vault, monkeypatch):
    vault.note("Router", TEXT)
    vault.search("sofa")
    (catalog,) = vault.root.rglob("catalog.db")
    remove = shutil.rmtree
    with monkeypatch.context() as windows:
        windows.setattr(shutil, "rmtree", lambda path, **how: path == catalog.parent or remove(path, **how))
        for _ in range(2):
            result = run(vault, name="Router")
            assert (result.failed(), result.left) == (True, [str(catalog.parent)])
            assert f"NOT GONE: it is still in {catalog.parent}" in str(result)
    assert not run(vault, name="Router").failed()
    assert holders(vault) == []


def test_a_file_that_an_editor_saves_again_meanwhile_is_named(vault, monkeypatch):
    file = save(vault, "Router.md", TEXT)
    commit_all(vault)
    move_refs = rewriting.move_refs
    monkeypatch.setattr(rewriting, "move_refs", lambda *it: (move_refs(*it), save(vault, "Router.md", TEXT)))
    assert run(vault, name="Router").left == [str(file)]


def test_the_command_exits_1_and_names_what_is_left(vault):
    vault.note("Router", TEXT)
    git(vault, "config", "remote.home.url", f"https://me:{SECRET}@git.invalid/notes.git")
    done = cli(vault, "purge", "--text", "-", "--yes", input=SECRET)
    assert done.returncode == 1
    assert f"still in {vault.root / '.git' / 'config'}" in done.stdout


@pytest.mark.parametrize("what", [{"name": "Router"}, {"text": SECRET}])
def test_the_clone_of_a_cloud_is_emptied_until_the_next_fetch(vault, tmp_path, what):
    git(tmp_path, "init", "-q", "--bare", "team.git")
    assert cli(vault, "cloud", "add", "crew", tmp_path / "team.git").returncode == 0
    vault.policy("team", initiative="boat")
    vault.note("Router", TEXT, initiative="boat", visibility="shared")
    assert vault.cloud_recall(query="sofa").total == 1

    result = run(vault, **what)

    assert (result.clouds, result.failed(), holders(vault)) == (["crew"], False, [])
    mirror = vault.root / ".git/vaultkit/clouds/crew/notes"
    assert git(mirror, "cat-file", "--batch-all-objects", "--batch-check") == ""
    assert vault.cloud_recall(query="sofa").total == 1


@pytest.mark.parametrize("committed", [True, False])
def test_the_text_from_before_a_move_that_git_takes_for_no_rename_goes(vault, committed):
    file = save(vault, "Untitled.md", TEXT)
    commit_all(vault)
    file.unlink()
    save(vault, "Diary/Monday.md", TEXT + "And then it rained all afternoon.\n")
    if committed:
        commit_all(vault)
        assert git(vault, "diff", "-M80%", "--diff-filter=R", "HEAD~") == ""
    run(vault, name="Monday")
    assert holders(vault) == []
