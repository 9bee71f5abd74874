import json
import shutil
import sqlite3

import pytest

from tests.by_hand import commit_all, git, on_disk, save
from tests.surfaces import cli
from vaultkit import Vault
from vaultkit.features.upkeep import doctor


def findings(vault, level):
    items = vault.run("doctor").items
    return " | ".join(f"{item.detail} {item.remedy}" for item in items if item.level == level)


def test_a_sound_vault_passes_and_is_left_as_it_is(vault):
    vault.jot("Buy twine.")
    save(vault, "Windows.md", "One\r\nTwo\r\n")
    save(vault, ".gitignore", "*.tmp\n")
    save(vault, "photo.png", b"\0")
    before = on_disk(vault)

    done = cli(vault, "doctor")

    assert done.returncode == 0
    assert "agrees with the files: 2 notes" in done.stdout
    assert "built anew" not in done.stdout
    assert on_disk(vault) == before


def lose_a_blob(vault):
    blob = git(vault, "rev-parse", "HEAD:vaultkit.toml")
    (vault.root / ".git" / "objects" / blob[:2] / blob[2:]).unlink()


@pytest.mark.parametrize(
    ("harm", "said"),
    [
        (lambda vault: save(vault, "vaultkit.toml", "[acess]\n"), "acess"),
        (lambda vault: save(vault, "vaultkit.toml", "format = 99\n"), "Upgrade"),
        (lambda vault: (vault.root / "vaultkit.toml").unlink(), "vaultkit init"),
        (lambda vault: shutil.rmtree(vault.root / ".git"), "vaultkit init"),
        (lose_a_blob, "git fsck"),
        (lambda vault: save(vault, ".git/index.lock", ""), "delete that file"),
        (lambda vault: git(vault, "switch", "-q", "--detach"), "git switch"),
        (lambda vault: git(vault, "update-index", "--split-index"), "split"),
        (lambda vault: save(vault, ".gitattributes", "*.md filter=git-crypt\n"), "git-crypt"),
        (lambda vault: save(vault, ".git/vaultkit/purging", ""), "purge"),
    ],
)
def test_a_fault_is_named_with_its_remedy(vault, harm, said):
    vault.jot("Buy twine.")
    harm(vault)
    with Vault.open(vault.root) as fresh:
        assert said in findings(fresh, "fault")


def test_a_fault_is_a_failed_check_not_an_error(tmp_path):
    git(tmp_path, "init", "-q", "--object-format=sha256")
    (tmp_path / "vaultkit.toml").touch()
    done = cli(tmp_path, "doctor", "--json")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["ok"], answer["result"]["healthy"]) == (1, True, False)
    assert done.stdout.count("SHA-256") == 1


@pytest.mark.parametrize(
    ("path", "content", "said"),
    [
        ("vaultkit.toml", '[access]\n"Dairy/**" = "hidden"\n', '"Dairy/**" matches no file'),
        (".stfolder/marker", "", "VAULTKIT_INDEX_DIR"),
        (".obsidian/core-plugins.json", '{"sync": true}', "Obsidian Sync"),
        (".obsidian/core-plugins.json", '["graph", "sync"]', "Obsidian Sync"),
        (".gitignore", "Private/", "git add -f .gitignore"),
        (".git/hooks/pre-commit", "", "pre-commit"),
    ],
)
def test_a_warning_is_no_fault(vault, path, content, said):
    assert said not in findings(vault, "warning")
    save(vault, path, content)
    assert said in findings(vault, "warning")
    assert findings(vault, "fault") == ""


def test_a_pattern_that_never_matched_is_noticed(vault):
    save(vault, "vaultkit.toml", '[access]\n"Diary/**" = "hidden"\n"Dairy/**" = "hidden"\n')
    save(vault, "Diary/Monday.md", "Rain.\n")
    commit_all(vault)
    (vault.root / "Diary").rename(vault.root / "Journal")
    assert "Diary" not in (warnings := findings(vault, "warning"))
    assert '"Dairy/**" matches no file' in warnings


def test_a_sidecar_that_disagrees_with_the_files_is_built_anew(vault):
    vault.note("Plan", "Draft.")
    db = sqlite3.connect(vault.workspace.index.folder / "catalog.db")
    db.executescript("DELETE FROM versions WHERE key = 'plan'")
    db.close()

    assert "out of date for memory" in findings(vault, "warning")
    assert vault.at("Plan").body == "Draft.\n"


@pytest.mark.skipif(not doctor._WATCH_LIMIT.exists(), reason="only Linux limits watches")
def test_too_few_watches_are_noticed(vault, tmp_path, monkeypatch):
    (tmp_path / "limit").write_text("4\n")
    monkeypatch.setattr(doctor, "_WATCH_LIMIT", tmp_path / "limit")
    save(vault, "a/b/c/Deep.md", "Text.\n")
    assert "max_user_watches" in findings(vault, "warning")
