import pytest

from tests.by_hand import commit_all, git, read, refused, save
from tests.surfaces import cli
from vaultkit import Vault, VaultError


def test_a_folder_with_files_needs_init(tmp_path):
    with Vault.open(tmp_path) as vault:
        save(vault, "Moss.md", "sphagnum\n")
        save(vault, ".obsidian/plugins/obsidian-git/main.js", "")
        for call in (vault.find, lambda: vault.jot("x")):
            with pytest.raises(VaultError, match="vaultkit init"):
                call()
        assert vault.run("init").notes == 1
        assert "autocommit = false" in read(vault, "vaultkit.toml")
        assert git(vault, "branch", "--show-current") == "main"


def test_inside_another_repository_init_asks_which_to_use(tmp_path):
    git(tmp_path, "init", "-q", "-b", "main")
    (tmp_path / "code.py").write_text("pass\n")
    with Vault.open(tmp_path / "docs") as vault:
        save(vault, "Moss.md", "sphagnum\n")
        with pytest.raises(VaultError, match="--own-repo"):
            vault.run("init")
        assert [file.name for file in vault.root.iterdir()] == ["Moss.md"]
        first = vault.run("init", {"use_parent": True}).commit
        vault.edit("Moss", append="peat")
        assert vault.run("init").commit is None
        assert git(tmp_path, "status", "--porcelain") == "?? code.py"
        assert vault.at("Moss", when=first).body == "sphagnum\n"


def test_snapshot_leaves_what_the_person_has_staged(vault, agent):
    save(vault, "Essay.md", "one\n")
    commit_all(vault)
    save(vault, "Essay.md", "two\n")
    git(vault, "add", "Essay.md")
    save(vault, "Essay.md", "three\n")
    made = agent.jot("Buy twine.")
    assert git(vault, "show", "--format=", "--name-only") == made.path
    assert vault.run("snapshot").commit is None
    assert [git(vault, "show", f"{where}:Essay.md") for where in ("HEAD", "")] == ["one", "two"]
    with refused(vault, "git_state"):
        agent.edit("Essay", append="four")


def test_snapshot_asks_before_it_commits_a_secret(vault, agent):
    save(vault, "Keys.md", "https://admin:" + "h8Kq2mZx9" + "@db.internal/\n")
    for call in (lambda: vault.run("snapshot"), lambda: agent.edit("Keys", append="x")):
        with refused(vault, "secret", r"Keys\.md"):
            call()
    with refused(vault, "forbidden"):
        agent.run("snapshot", {"yes": True})
    assert vault.run("snapshot", {"yes": True}).paths == ["Keys.md"]


def test_line_ending_rules_do_not_make_a_note_look_edited(vault):
    git(vault, "config", "core.autocrlf", "true")
    save(vault, "Dos.md", "one\r\n")
    vault.edit("Dos", append="two")
    assert vault.run("reindex").notes == 1
    assert (vault.status().uncommitted, vault.history("Dos").total) == ([], 2)
    assert read(vault, "Dos.md") == "one\r\n\r\ntwo\r\n"


def test_the_sidecar_can_live_elsewhere(tmp_path, monkeypatch):
    monkeypatch.setenv("VAULTKIT_INDEX_DIR", str(tmp_path / "indexes"))
    for name in ("one", "two"):
        with Vault.open(tmp_path / name) as vault:
            vault.jot(f"Only in {name}.")
            assert vault.search("only").total == 1
            assert not (vault.root / ".vaultkit").exists()


def test_init_adopts_the_folder_that_it_is_run_in(tmp_path, monkeypatch):
    (tmp_path / "Moss.md").write_text("sphagnum\n")
    monkeypatch.chdir(tmp_path)
    assert cli(None, "init").returncode == 0
    assert git(tmp_path, "ls-files") == "Moss.md\nvaultkit.toml"


def test_a_clone_has_the_same_templates_and_ignore_rules(tmp_path):
    with Vault.open(tmp_path / "first") as vault:
        save(vault, ".obsidian/templates.json", '{"folder": "Meta/Forms"}')
        save(vault, "Meta/Forms/Meeting.md", "agenda\n")
        save(vault, ".gitignore", "Private/\n")
        vault.run("init")
    git(tmp_path, "clone", "-q", "first", "second")
    with Vault.open(tmp_path / "second", agent=True) as clone:
        save(clone, "Private/Diary.md", "agenda\n")
        assert clone.search("agenda").total == 0
