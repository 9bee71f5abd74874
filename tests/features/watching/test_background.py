import shutil
import time

import pytest

from tests.by_hand import git, names, save
from vaultkit import Vault


def eventually(check):
    deadline = time.monotonic() + 30
    while not check():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def watched(tmp_path, monkeypatch):
    """Without the periodic sweep, so that only events can bring news."""
    monkeypatch.setattr("vaultkit.features.watching.background._SWEEP_SECONDS", 3600)
    with Vault.open(tmp_path / ".notes", watch=True) as vault:
        save(vault, "vaultkit.toml", "format = 1\nautocommit = 0.3\n")
        vault.status()
        yield vault


def is_clean(vault):
    return git(vault, "--no-optional-locks", "status", "--porcelain") == ""


def test_an_editor_that_saves_through_a_backup_loses_no_history(watched):
    file = save(watched, "Hive.md", "clover\n")
    save(watched, "Bees.md", "[[Hive]]\n")
    eventually(lambda: is_clean(watched))
    for old, new in (("clover", "heather"), ("heather", "linden")):
        backup = file.rename(file.with_name("Hive.md~"))
        file.write_text(new)
        backup.unlink()
        eventually(lambda new=new: watched.search(new).total == 1)
        assert watched.search(old).total == 0
        assert [each.name for each in watched.drill("Hive").incoming] == ["Bees"]
    eventually(lambda: is_clean(watched))
    assert "removed" not in [each.change for each in watched.history("Hive").items]
    assert "~" not in git(watched, "log", "--name-only")


def test_renamed_files_and_folders_are_followed(watched, tmp_path):
    def paths():
        return sorted(hit.path for hit in watched.search("slate").items)

    save(watched, "Wharf.tmp", "---\ntype: idea\n---\n").rename(watched.root / "Wharf.md")
    eventually(lambda: names(watched.find(type="idea")) == ["Wharf"])
    for name in ("a", "b", "sub/c"):
        save(watched, f"drafts/{name}.md", "slate\n")
    eventually(lambda: len(paths()) == 3)
    (watched.root / "drafts").rename(watched.root / "shelf")
    eventually(lambda: paths() == ["shelf/a.md", "shelf/b.md", "shelf/sub/c.md"])
    save(watched, "shelf/sub/d.md", "slate\n")
    eventually(lambda: len(paths()) == 4)
    shutil.move(watched.root / "shelf/sub", tmp_path / "away")
    eventually(lambda: paths() == ["shelf/a.md", "shelf/b.md"])


def test_the_dot_folder_rule_starts_below_the_root(watched):
    save(watched, ".trash/Old moss.md", "sphagnum\n")
    save(watched, "Peat.md", "sphagnum\n")
    eventually(lambda: names(watched.search("sphagnum")) == ["Peat"])


def test_a_named_note_is_fresh_right_after_a_save(watched):
    watched.cite("Gauge", "0")
    for number in range(20):
        save(watched, "memory/inbox/Gauge.md", f"---\nreading: {number}\n---\n" + "x" * number)
        assert watched.at("Gauge").properties == {"reading": number}


def test_a_hand_edit_with_a_secret_waits_and_is_named(watched):
    save(watched, "Keys.md", "https://admin:" + "h8Kq2mZx9" + "@db.internal/\n")
    save(watched, "Plain.md", "Fine.\n")
    eventually(lambda: "Plain.md" in git(watched, "ls-files"))
    assert "Keys.md" not in git(watched, "ls-files")
    assert [(each.path, each.kind) for each in watched.status().problems] == [("Keys.md", "secret")]


def test_a_sidecar_deleted_under_a_watcher_comes_back(watched):
    watched.cite("Gate", "Painted blue.")
    with watched.workspace.thread_lock:
        shutil.rmtree(watched.root / ".vaultkit")
    assert names(watched.search("blue")) == ["Gate"]
