import os
import random
import time

import pytest

from vaultkit.store import Change, Message


def test_write_is_one_commit_and_git_has_nothing_left_to_check(box):
    box.write({"old/deep/a.md": b"a", "b.md": b"b", "empty.md": b""})
    (box.root / "b.md").chmod(0o750)
    mode = (box.root / "b.md").stat().st_mode
    commit = box.write({"old/deep/a.md": None, "b.md": b"2", "new/c.md": b"c", "empty.md": b""})
    assert box.contents() == {"b.md": b"2", "new": None, "new/c.md": b"c", "empty.md": b""}
    assert (box.root / "b.md").stat().st_mode == mode
    # Unlike status, diff-files does not forgive stale stat data.
    assert box.git("diff-files", "--name-only") == ""
    assert box.git("reflog", "--format=%H").split() == box.git("rev-list", commit).split()
    box.assert_sound()


def test_random_writes_give_the_trees_that_git_would(box):
    choose = random.Random(7)
    names = ["a", "a.md", "a-b", "a0", "é", "a b"]
    paths = ["/".join([*choose.choices(names, k=choose.randint(0, 2)), f"{name}.x"]) for name in names * 5]
    for number in range(15):
        box.write({path: choose.choice([None, b"%d" % number]) for path in choose.sample(paths, 5)})
        box.git("add", "-A")
        assert box.git("write-tree") == box.git("rev-parse", "HEAD^{tree}")
    box.write(dict.fromkeys(paths))
    assert box.contents() == {}
    box.assert_sound()


def test_no_commit_when_the_tree_would_not_change(box):
    assert box.write({}) is None
    first = box.write({"a.md": b"a"})
    assert box.write({"a.md": b"a"}) is None
    box.save("a.md", b"by hand")
    box.save("untracked.md", b"u")
    assert box.write({"a.md": b"a", "untracked.md": None}) is None
    assert (box.contents(), box.store.head()) == ({"a.md": b"a"}, first)
    box.assert_sound()


@pytest.mark.parametrize(
    ("path", "change", "code"),
    [
        ("a.md", Change(b"other", b"x"), "stale"),
        ("a.md", Change(None, b"x"), "stale"),
        ("gone.md", Change(b"a", None), "stale"),
        ("folder", Change(None, b"x"), "exists"),
        ("a.md/b.md", Change(None, b"x"), "exists"),
        ("private/x.md", Change(None, b"x"), "forbidden"),
        ("new/" + "n" * 300, Change(None, b"x"), "io"),
    ],
)
def test_one_bad_change_stops_them_all(box, path, change, code):
    box.write({"a.md": b"a", "folder/b.md": b"b", ".gitignore": b"private/\n"})
    changes = {"fine/ok.md": Change(None, b"ok"), path: change}
    assert box.refusal(lambda: box.store.commit(changes, Message("m"))).code == code


def test_rename_that_changes_only_letter_case(box):
    box.write({"pantry.md": b"p"})
    box.write({"Pantry.md": b"p", "pantry.md": None})
    assert list(box.contents()) == [box.git("ls-files")] == ["Pantry.md"]


def test_what_the_person_staged_stays_as_they_left_it(box):
    box.commit_by_hand({"Essay.md": b"1"})
    box.save("Essay.md", b"2")
    box.git("add", "Essay.md")
    box.save("Essay.md", b"3")
    box.write({"Twine.md": b"Buy twine."})
    assert box.store.snapshot(box.store.hand_edits(), Message("m")) is None
    for action in (lambda: box.write({"Essay.md": b"4"}), lambda: box.store.check_writable(["Essay.md"])):
        assert "partly staged" in box.refusal(action).message
    assert box.git("show", "--name-only", "--format=") == "Twine.md"
    assert [box.git("show", "HEAD:Essay.md"), box.git("show", ":Essay.md")] == ["1", "2"]
    box.git("add", "Essay.md")
    assert box.store.file_at(box.store.snapshot(["Essay.md"], Message("m")), "Essay.md") == b"3"
    box.assert_sound()


@pytest.mark.parametrize(
    ("command", "word"),
    [
        ("merge side", "merge"),
        ("rebase side", "rebase"),
        ("cherry-pick side", "cherry-pick"),
        ("switch --detach", "detached"),
        ("cherry-pick --no-commit side", "conflict"),
        ("update-index --skip-worktree a.md", "skip"),
    ],
)
def test_write_refuses_while_git_is_in_the_middle_of_something(box, command, word):
    box.commit_by_hand({"a.md": b"base"})
    box.git("switch", "-c", "side")
    box.commit_by_hand({"a.md": b"side"})
    box.git("switch", "main")
    box.commit_by_hand({"a.md": b"main"})
    box.git(*command.split(), check=False)
    error = box.refusal(lambda: box.write({"a.md": b"x"}))
    assert error.code == "git_state"
    assert word in error.message
    assert box.store.hand_edits() == []


@pytest.mark.parametrize("lock", ["index.lock", "refs/heads/main.lock"])
def test_lock_of_another_git_is_left_alone(box, lock):
    box.save(f".git/{lock}", b"")
    error = box.refusal(lambda: box.write({"Hinge.md": b"Oil the hinge."}))
    assert error.code == "busy"
    assert lock in error.message
    (box.root / ".git" / lock).unlink()
    box.write({"Door.md": b"Sand the door."})
    box.assert_sound()


def test_settings_are_followed_wherever_git_finds_them(box, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "settings"))
    (tmp_path / "settings").write_text("[include]\npath = included\n")
    for name in ("First", "Second"):
        (tmp_path / "included").write_text(f"[user]\nname = {name}\n")
        assert box.store.read_commit(box.write({"a.md": name.encode()})).author == name


def test_identity_is_the_persons_or_the_fallback(box):
    def identity(name, email):
        box.git("config", "user.name", name)
        box.git("config", "user.email", email)
        box.write({}, Message("m", allow_empty=True))
        return box.git("log", "-1", "--format=%an %ae %cn %ce")

    assert identity("", "") == "vaultkit vaultkit@localhost vaultkit vaultkit@localhost"
    assert identity("Zoë <x>", "z@example.org") == "Zoë x z@example.org Zoë x z@example.org"
    box.assert_sound()


@pytest.mark.parametrize("version", ["2", "4"])
def test_other_entries_of_the_index_survive_in_every_version(box, version):
    box.commit_by_hand({"long/" + "n" * 200: b"1", "long/z.md": b"2", "skipped.md": b"3"})
    box.save("intended.md", b"4")
    box.git("update-index", "--index-version", version)
    box.git("add", "--intent-to-add", "intended.md")
    box.git("update-index", "--skip-worktree", "skipped.md")
    before = box.git("ls-files", "-t", "--stage")
    box.write({"z.md": b"z"})
    assert box.git("ls-files", "-t", "--stage").rpartition("\n")[0] == before
    assert box.git("status", "--porcelain") == " A intended.md"


def test_edit_in_the_same_second_as_a_write_stays_visible_to_git(box):
    box.git("config", "core.trustctime", "false")
    box.write({"a.md": b"ours"})
    written = (box.root / "a.md").stat()
    box.save("a.md", b"hand")
    os.utime(box.root / "a.md", ns=(written.st_atime_ns, written.st_mtime_ns))
    time.sleep(1.05 - time.time() % 1)
    box.write({"b.md": b"b"})
    assert box.git("status", "--porcelain") == " M a.md"


def test_commit_to_another_ref_touches_no_file(box):
    head = box.write({"a.md": b"a"})
    proposal = box.write({"a.md": b"b"}, ref="refs/vaultkit/proposals/x")
    assert box.store.read_commit(proposal).parents == (head,)
    assert box.store.file_at(proposal, "a.md") == b"b"
    assert (box.contents(), box.store.head()) == ({"a.md": b"a"}, head)
    box.git("pack-refs", "--all")
    other = box.write({"a.md": b"c"}, ref="refs/vaultkit/proposals/y")
    assert list(box.store.refs("refs/vaultkit/proposals/").values()) == [proposal, other]
    box.store.delete_ref("refs/vaultkit/proposals/x")
    assert box.store.refs("refs/vaultkit/") == {"refs/vaultkit/proposals/y": other}
    for name in ("refs/../HEAD", "refs/heads/main"):
        assert box.refusal(lambda name=name: box.write({"a.md": b"c"}, ref=name)).code == "usage"
    box.assert_sound()


def test_fast_forward_and_merge(box):
    box.commit_by_hand({"a.md": b"a", "run.sh": b"r"})
    box.git("switch", "-c", "side")
    (box.root / "run.sh").chmod(0o755)
    ahead = box.commit_by_hand({"a.md": None, "b/c.md": b"c"})
    further = box.commit_by_hand({"d.md": b"d"})
    box.git("switch", "main")
    changes = {"a.md": Change(b"a", None)}
    assert "b/c.md" in box.refusal(lambda: box.store.fast_forward(ahead, changes)).message
    box.store.fast_forward(ahead[:8], changes | {"b/c.md": Change(None, b"c")})
    assert box.store.head() == ahead
    box.assert_sound()
    ours = box.write({"d.md": b"d"})
    assert box.refusal(lambda: box.store.fast_forward(further, {})).code == "stale"
    assert box.store.read_commit(box.write({}, second_parent=further[:8])).parents == (ours, further)
    box.assert_sound()
