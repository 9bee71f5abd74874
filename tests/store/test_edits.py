import os
import shutil

import pytest

from vaultkit.store import Message, blob_id


def test_hand_edits_are_what_nobody_has_begun_to_commit(box):
    tracked = ["edited.md", "removed.md", "touched.md", "staged.md", "linked.md", "kept.tmp", ".obsidian/app"]
    box.commit_by_hand(dict.fromkeys(tracked, b"1"))
    box.save(".gitignore", b"*.tmp\n")
    saved = ["edited.md", "staged.md", "kept.tmp", "new/note.md", "ignored.tmp", ".obsidian/app", ".dot"]
    for path in saved:
        box.save(path, b"2")
    box.git("add", "staged.md")
    os.utime(box.root / "touched.md", (1, 1))
    (box.root / "removed.md").unlink()
    (box.root / "linked.md").unlink()
    (box.root / "linked.md").symlink_to("edited.md")
    expected = [".gitignore", "edited.md", "kept.tmp", "new/note.md", "removed.md"]
    assert (
        box.store.hand_edits()
        == box.store.hand_edits([*tracked, *saved, "absent.md", ".gitignore"])
        == expected
    )

    before = box.store.scan()
    box.store.snapshot(expected, Message("m"), accept=lambda path, data: (path, data) != ("kept.tmp", b"2"))
    assert box.store.scan() == before
    assert box.git("show", "--name-only", "--format=").split() == [
        ".gitignore",
        "edited.md",
        "new/note.md",
        "removed.md",
    ]
    assert box.store.hand_edits() == ["kept.tmp"]
    assert box.git("diff", "--cached", "--name-only") == "staged.md"


def test_snapshot_commits_the_bytes_that_were_accepted(box):
    def accept(path, data):
        box.save(path, b"secret")
        return True

    box.save("a.md", b"public")
    assert box.store.file_at(box.store.snapshot(["a.md"], Message("m"), accept), "a.md") == b"public"
    assert box.store.hand_edits() == ["a.md"]
    assert box.git("status", "--porcelain") == " M a.md"


def test_many_files_go_in_as_one_pack(box):
    files = {f"{number % 7}/{number}.md": b"note %d\n" % (number % 250) * number for number in range(300)}
    for path, data in files.items():
        box.save(path, data)
    commit = box.store.snapshot(box.store.hand_edits(), Message("m"))
    assert box.store.tree(commit) == {path: blob_id(data) for path, data in files.items()}
    # Only the eight trees and the commit are loose.
    assert {"count: 9", "packs: 1"} <= set(box.git("count-objects", "-v").split("\n"))
    box.git("verify-pack", *box.root.glob(".git/objects/pack/*.idx"))
    box.assert_sound()


def test_file_and_folder_may_swap_places(box):
    box.write({"a": b"file", "b/c.md": b"c"})
    (box.root / "a").unlink()
    shutil.rmtree(box.root / "b")
    box.save("a/x.md", b"x")
    box.save("b", b"file")
    assert box.store.hand_edits() == ["a", "a/x.md", "b", "b/c.md"]
    assert set(box.store.tree(box.store.snapshot(["a/x.md", "b"], Message("m")))) == {"a/x.md", "b"}
    box.assert_sound()


@pytest.mark.parametrize(
    ("rules", "ignored"),
    [
        ({".gitignore": b"*\n!*/\n!*.md\n"}, {"d/x.png"}),
        ({".gitignore": b"d/\n!*.md\n"}, {"d/a.md", "d/x.png"}),
        ({".gitignore": b"*.md\n", "d/.gitignore": b"!a.md\n"}, {"a.md", ":(top)é*.md"}),
        ({".git/info/exclude": b"\xef\xbb\xbf/a.md\r\n"}, {"a.md"}),
    ],
)
def test_ignore_rules_are_gits_own(box, rules, ignored):
    paths = ["a.md", "d/a.md", "d/x.png", ":(top)é*.md"]
    for path, data in (dict.fromkeys(paths, b"") | rules).items():
        box.save(path, data)
    assert {path for path in paths if box.store.is_ignored(path)} == ignored
    assert box.store.ignored(paths * 200) == ignored
    assert set(box.store.hand_edits()) - set(rules) == set(paths) - ignored


def test_changed_ignore_rules_are_seen_at_once(box):
    for rules, expected in [(b"a.md", True), (b"b.md", False), (b"*.md", True), (b"", False), (b"a.*", True)]:
        box.save(".gitignore", rules)
        assert box.store.is_ignored("d/a.md") is expected
    box.save("d/.gitignore", b"!a.md")
    assert not box.store.is_ignored("d/a.md")
    (box.root / "d/.gitignore").unlink()
    box.save("d/a.md", b"a")
    assert box.store.is_ignored("d/a.md")
    box.git("add", "--force", "d/a.md")
    assert not box.store.is_ignored("d/a.md")
