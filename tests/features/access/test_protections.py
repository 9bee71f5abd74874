"""A protection lapses by a person's own act, and by nothing that git does to the file that holds it."""

import pytest

from tests.by_hand import commit_all, git, read, save
from vaultkit import Vault, VaultError

PLAIN = 'format = 1\ntimezone = "UTC"\n'
FILES = {
    "access": ("vaultkit.toml", PLAIN, PLAIN + '[access]\n"Diary/**" = "hidden"\n'),
    "ignore": ("vaultkit.toml", PLAIN, PLAIN + 'ignore = ["Diary/"]\n'),
    "gitignore": (".gitignore", "*.tmp\n", "*.tmp\nDiary/\n"),
}


@pytest.fixture(params=FILES)
def rule(request, vault):
    """The file, without the rule and with it. The branch `old` is from before the rule."""
    file, without, _ = FILES[request.param]
    save(vault, file, without)
    save(vault, "Diary/Monday.md", "A quokka.\n")
    commit_all(vault)
    git(vault, "branch", "old")
    return FILES[request.param]


def is_open(vault):
    return vault.as_agent().search("quokka").total == 1


def merged_away(vault, file, without):
    git(vault, "checkout", "-q", "old")
    git(vault, "merge", "-q", "--no-ff", "-s", "ours", "-m", "Ours", "main")


LOSSES = {
    "older branch": lambda vault, file, without: git(vault, "checkout", "-q", "old"),
    "older file": lambda vault, file, without: git(vault, "checkout", "-q", "old", "--", file),
    "reset": lambda vault, file, without: git(vault, "reset", "-q", "--hard", "old"),
    "merge": merged_away,
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_rule_outlasts_git(vault, rule, loss):
    file, without, ruled = rule
    save(vault, file, ruled)
    commit_all(vault)
    if loss == "reset":
        assert not is_open(vault)
    LOSSES[loss](vault, file, without)
    assert read(vault, file) == without
    assert not is_open(vault)
    vault.run("reindex")
    assert not is_open(vault)
    assert "Diary/" in vault.status().notices[0]


def test_a_clone_keeps_a_rule_that_a_merge_dropped(vault, rule, tmp_path):
    file, without, ruled = rule
    save(vault, file, ruled)
    commit_all(vault)
    merged_away(vault, file, without)
    git(tmp_path, "clone", "-q", str(vault.root), "clone")
    with Vault.open(tmp_path / "clone") as clone:
        assert not is_open(clone)


@pytest.mark.parametrize("command", [("stash",), ("checkout", "--", ".")])
def test_an_uncommitted_rule_outlasts_git(vault, rule, command):
    file, _, ruled = rule
    save(vault, file, ruled)
    assert not is_open(vault)
    git(vault, *command)
    assert not is_open(vault)


@pytest.mark.parametrize("committed", ["never", "the rule", "its removal", "both"])
def test_a_person_lifts_a_rule_by_deleting_it(vault, rule, committed):
    file, without, ruled = rule
    save(vault, file, ruled)
    if committed in ("the rule", "both"):
        commit_all(vault)
    assert not is_open(vault)
    save(vault, file, without)
    if committed in ("its removal", "both"):
        commit_all(vault)
    assert is_open(vault)
    assert not vault.status().notices


def test_init_writes_a_lost_rule_back_so_that_a_person_can_lift_it(vault, rule):
    file, without, ruled = rule
    save(vault, file, ruled)
    commit_all(vault)
    git(vault, "checkout", "-q", "old")
    save(vault, file, "# An edit that removes nothing.\n" + without)
    assert not is_open(vault)
    vault.run("init")
    assert "Diary/" in read(vault, file)
    assert not is_open(vault)
    save(vault, file, without)
    assert is_open(vault)


def test_a_note_that_a_lost_ignore_rule_matches_is_not_committed(vault):
    git(vault, "branch", "old")
    save(vault, ".gitignore", "Private/\n")
    commit_all(vault)
    save(vault, "Private/Monday.md", "A quokka.\n")
    git(vault, "checkout", "-q", "old")
    assert vault.run("snapshot").paths == []
    assert not is_open(vault)


@pytest.mark.parametrize("left", ["", "\ufeff\r\n# nothing\r\n", None], ids=["empty", "blank", "missing"])
@pytest.mark.parametrize("committed", [False, True])
def test_settings_that_are_emptied_or_lost_hold_until_init_brings_them_back(vault, left, committed):
    settings = FILES["access"][2] + "# Mine.\n"
    save(vault, "vaultkit.toml", settings)
    save(vault, "Diary/Monday.md", "A quokka.\n")
    commit_all(vault)
    if left is None:
        (vault.root / "vaultkit.toml").unlink()
    else:
        save(vault, "vaultkit.toml", left)
    if committed:
        commit_all(vault)
    if left is None:
        with pytest.raises(VaultError, match="vaultkit init"):
            is_open(vault)
    else:
        assert not is_open(vault)
        assert vault.run("snapshot").commit is None
    vault.run("init")
    assert read(vault, "vaultkit.toml").lstrip("\ufeff").splitlines() == settings.splitlines()
    assert not is_open(vault)


def test_a_rule_that_opened_a_folder_does_not_come_back_with_an_old_branch(vault):
    ruled = FILES["access"][2]
    save(vault, "vaultkit.toml", ruled + '"Diary/Shared/**" = "write"\n')
    save(vault, "Diary/Shared/Monday.md", "A quokka.\n")
    commit_all(vault)
    git(vault, "branch", "old")
    save(vault, "vaultkit.toml", ruled)
    commit_all(vault)
    git(vault, "checkout", "-q", "old")
    assert not is_open(vault)


@pytest.mark.parametrize("watch", [False, True])
def test_a_vault_whose_folder_was_renamed_is_not_made_anew(tmp_path, watch):
    with Vault.open(tmp_path / "notes", watch=watch) as vault:
        vault.jot("First.")
        (tmp_path / "notes").rename(tmp_path / "renamed")
        with pytest.raises(VaultError, match="moved, renamed or unmounted"):
            vault.jot("Second.")
        if watch:
            with pytest.raises(VaultError, match="moved, renamed or unmounted"):
                Vault.open(tmp_path / "notes", watch=True)
        assert not (tmp_path / "notes").exists()
        (tmp_path / "renamed").rename(tmp_path / "notes")
        assert vault.jot("Third.").commit


@pytest.mark.parametrize("then", [("restore", "--staged", "."), ("commit", "-qm", "Backup")])
def test_what_a_checkout_left_does_not_become_a_persons_edit(vault, rule, then):
    file, without, ruled = rule
    save(vault, file, ruled)
    commit_all(vault)
    git(vault, "checkout", "-q", "old", "--", file)
    assert not is_open(vault)
    git(vault, *then)
    assert vault.run("snapshot").commit is None
    vault.run("reindex")
    assert not is_open(vault)
    vault.run("init")
    save(vault, file, without)
    assert is_open(vault)


def test_an_untracked_ignore_file_outlasts_a_stash(vault):
    save(vault, ".gitignore", "Private/\n")
    save(vault, "Private/Monday.md", "A quokka.\n")
    assert not is_open(vault)
    git(vault, "stash", "-u")
    assert not is_open(vault)
    assert vault.run("snapshot").paths == []


def test_a_lifted_rule_does_not_come_back_with_a_rebased_branch(vault, rule):
    file, without, ruled = rule
    save(vault, file, ruled)
    commit_all(vault, "Hide")
    git(vault, "branch", "side")
    save(vault, file, without)
    commit_all(vault, "Open")
    assert is_open(vault)
    git(vault, "checkout", "-q", "old")
    commit_all(vault, "Elsewhere")
    git(vault, "rebase", "-q", "old", "side")
    git(vault, "checkout", "-q", "main")
    assert is_open(vault)
