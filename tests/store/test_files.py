import os
import subprocess
import sys

import pytest

from vaultkit.errors import VaultError
from vaultkit.store import Change, Message, Store, create_repository
from vaultkit.store.files import WorkingFiles


def test_scan_and_stamp_agree_on_what_is_in_the_vault(box, tmp_path):
    listed = ["a.md", "deep/er/é 京.md", ".gitignore", "deep/.gitignore", "x.gif"]
    unlisted = [".hidden.md", ".trash/old.md", "deep/.x/y.md", "inner/n.md", "inner/.git/HEAD", "GIT~1/a.md"]
    for path in listed + unlisted:
        box.save(path, b"x")
    (box.root / "link.md").symlink_to("a.md")
    (box.root / "annex").symlink_to("deep")
    if hasattr(os, "mkfifo"):
        os.mkfifo(box.root / "pipe.md")
    unlisted += ["link.md", "annex/er/é 京.md", "pipe.md", "deep", "absent.md", "../box/a.md", ""]
    if sys.platform == "linux":
        box.save("caf\udce9.md", b"x")
        unlisted.append("caf\udce9.md")

    assert box.store.scan() == {path: box.store.stamp(path) for path in listed}
    assert [path for path in unlisted if box.store.stamp(path)] == []
    assert set(box.store.scan("deep/er")) == {"deep/er/é 京.md"}
    assert [box.store.scan(folder) for folder in ("annex", "inner", ".trash", "..", "absent")] == [{}] * 5
    assert [box.store.read(path) for path in ("pipe.md", "deep", "a.md/x", "link.md")] == [None] * 3 + [b"x"]


def test_vault_may_itself_be_a_dot_folder(tmp_path, open_box):
    create_repository(tmp_path / ".notes")
    box = open_box(tmp_path / ".notes")
    box.save("Moss.md", b"x")
    box.save(".trash/Old moss.md", b"x")
    assert list(box.store.scan()) == box.store.hand_edits() == ["Moss.md"]


@pytest.mark.parametrize(
    "path",
    [
        "../box-old/x.md", "a/../../box-old/x.md", "{outside}/x.md", ".git/config", "a/.GIT/x", ".git./x", "",
        "a//b.md", "./a.md", "nul\0.md", "Shortcut.md", "annex/Memo.md", "annex/new/x.md",
    ],
)  # fmt: skip
def test_nothing_outside_the_vault_is_read_or_written(box, tmp_path, path):
    outside = tmp_path / "box-old"
    outside.mkdir()
    (outside / "Memo.md").write_bytes(b"marzipan")
    (box.root / "Shortcut.md").symlink_to(outside / "Memo.md")
    (box.root / "annex").symlink_to(outside)
    path = path.format(outside=outside)
    for action in (
        lambda: box.store.read(path),
        lambda: box.store.commit({path: Change(None, b"x")}, Message("m")),
        lambda: box.store.snapshot([path], Message("m")),
    ):
        assert box.refusal(action).code == "forbidden"
    assert box.store.hand_edits() == box.store.hand_edits([path]) == []
    assert not box.store.is_ignored(path)
    assert {file.name: file.read_bytes() for file in outside.iterdir()} == {"Memo.md": b"marzipan"}


def test_names_are_checked_against_the_listing_where_the_disk_folds_case(box):
    files = WorkingFiles(box.root, folds_case=True)
    box.save("Shelf/pantry.md", b"x")
    assert files.is_spelt_so("Shelf/pantry.md")
    assert not files.is_spelt_so("shelf/pantry.md")
    (box.root / "Shelf/pantry.md").rename(box.root / "Shelf/Pantry.md")
    assert files.stamp("Shelf/Pantry.md")
    assert not files.is_spelt_so("Shelf/pantry.md")


def test_reading_imports_nothing_heavy(box):
    box.write({"a.md": b"x"})
    code = (
        "import sys, pathlib; from vaultkit.store import *; s = Store(pathlib.Path(sys.argv[1]));"
        "assert s.head() and s.read('a.md') and s.scan() and s.stamp('a.md') and not s.interrupted;"
        "print(*{'pygit2', 'filelock', 'subprocess'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, box.root]).strip() == b""


def test_folder_without_a_repository_is_refused(tmp_path):
    with pytest.raises(VaultError, match="vaultkit init") as caught:
        Store(tmp_path)
    assert caught.value.code == "git_state"
