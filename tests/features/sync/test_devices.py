import itertools
import random
import re
import time

import pytest

from tests.by_hand import commit_all, git, names, on_disk, read, refused, save, squash
from tests.features.sync.devices import PLAN, in_step, sync
from tests.features.team.hosting import SECRET, bare_repository, every_object, hook
from tests.surfaces import cli
from vaultkit import VaultError


def test_changes_on_both_devices_meet_in_one_merge_commit(desk, laptop):
    save(desk, "Plan.md", PLAN.replace("[a, b]", "[a, b, c]").replace("One", "First"))
    laptop.revise("Plan", properties={"tags": ["b", "d"]})
    laptop.edit("Plan", append="Four.")
    assert in_step(desk, laptop) == {}
    assert read(desk, "Plan.md") == "---\ntags: [b, d, c]\n---\nFirst.\n\nTwo.\n\nThree.\n\nFour.\n"
    assert git(desk, "log", "--merges", "--format=%s") == "sync: merge origin"
    assert names(desk.search("four")) == ["Plan"]
    assert cli(desk, "sync").stdout.strip() == "In step with origin"


def test_a_true_conflict_keeps_both_versions_and_leaves_no_merge_open(desk, laptop):
    for device, word in ((desk, "Desk"), (laptop, "Laptop")):
        device.edit("Plan", old="Two", new=word)
        save(device, "Map.png", b"\x89\0" + word.encode())
        device.cite("Idea", f"From the {word}.", initiative="boat")
    named = [path for path in in_step(desk, laptop) if "conflicted copy" not in path]
    assert sorted(named) == ["Map.png", "Plan.md", "memory/boat/Idea.md"]
    assert "Laptop.\n=======\nDesk." in read(desk, "Plan.md")
    assert {file.read_bytes() for file in desk.root.glob("Map*.png")} == {b"\x89\0Desk", b"\x89\0Laptop"}
    assert desk.search("from", initiative="boat").total == 2
    linted = {item.path.partition(" (")[0] for item in desk.lint().items if "conflict" in item.kind}
    assert linted == {"Plan.md", "Map", "memory/boat/Idea"}
    assert desk.jot("Still writable.").commit


def test_a_daily_note_that_both_devices_started_gets_the_lines_of_both(desk, laptop):
    for device, word in ((desk, "Desk"), (laptop, "Laptop")):
        device.task(word, into="@2026-03-01")
        save(device, "2026-03-02.md", f"---\ntags: [daily]\n---\n## Log\n- {word}\n\n## Ideas\n{word}?\n")
        save(device, "2026-03-03.md", f"## Log\nmood:: {word}\n")
        save(device, "2026-03-04.md", f"- [{'x' if device is desk else ' '}] Swim\n")
        save(device, "Idea.md", f"## Log\n{word}\n")
    assert sorted(in_step(desk, laptop)) == ["2026-03-03.md", "2026-03-04.md", "Idea.md"]
    assert read(desk, "2026-03-01.md") == "- [ ] Laptop\n- [ ] Desk\n"
    merged = "---\ntags: [daily]\n---\n## Log\n- Laptop\n- Desk\n\n## Ideas\nLaptop?\nDesk?\n"
    assert read(desk, "2026-03-02.md") == merged


@pytest.mark.parametrize("order", [1, -1])
def test_an_edit_follows_a_rename(desk, laptop, order):
    desk.revise("Plan", rename="Scheme")
    desk.revise("Scheme", folder="Later")
    laptop.edit("Plan", old="Two", new="Second")
    assert in_step(*(desk, laptop)[::order]) == {}
    assert not (desk.root / "Plan.md").exists()
    assert "Second" in read(desk, "Later/Scheme.md")


def test_a_note_renamed_and_rewritten_by_hand_is_known_by_its_id(desk, laptop):
    path = desk.cite("Hull", "Oak.").path
    in_step(desk, laptop)
    save(desk, "Shell.md", read(desk, path).replace("Oak.", "Something else. " * 40))
    (desk.root / path).unlink()
    laptop.revise("Hull", properties={"status": "done"})
    assert in_step(desk, laptop) == {}
    assert desk.at("Shell").status == "done"


@pytest.mark.parametrize("order", [1, -1])
def test_an_edit_outweighs_a_removal(desk, laptop, order):
    desk.forget("Plan")
    laptop.edit("Plan", append="Four.")
    assert list(in_step(*(desk, laptop)[::order])) == ["Plan.md"]
    assert "Four" in read(desk, "Plan.md")


def test_settings_and_committed_dot_files_travel(desk, laptop):
    save(desk, ".obsidian/app.json", "{}")
    commit_all(desk)
    save(desk, "vaultkit.toml", read(desk, "vaultkit.toml") + '[access]\n"Plan.md" = "hidden"\n')
    save(laptop, "vaultkit.toml", "ignore = []\n" + read(laptop, "vaultkit.toml"))
    assert in_step(desk, laptop) == {}
    assert read(laptop, ".obsidian/app.json") == "{}"
    assert laptop.as_agent().search("three").total == 0


def test_a_setting_changed_twice_leaves_the_settings_readable(desk, laptop):
    save(desk, "vaultkit.toml", 'timezone = "Europe/Lisbon"\n')
    save(laptop, "vaultkit.toml", 'timezone = "Asia/Tokyo"\n')
    assert "vaultkit.toml" in in_step(desk, laptop)
    assert "Tokyo" in read(desk, "vaultkit.toml")
    assert "Lisbon" in next(desk.root.glob("vaultkit (conflicted copy*.toml")).read_text()


def test_a_note_renamed_twice_stays_one_note(desk, laptop):
    desk.revise("Plan", rename="Scheme")
    laptop.revise("Plan", rename="Design")
    assert "Scheme.md" in in_step(desk, laptop)["Design.md"]
    assert names(desk.find()) == ["Design"]


def test_a_change_that_is_not_committed_is_never_replaced(desk, laptop):
    save(desk, ".obsidian/app.json", "{}")
    commit_all(desk)
    sync(desk)
    save(laptop, ".obsidian/app.json", '{"mine": 1}')
    with refused(laptop, "git_state", "app.json.*not committed"):
        sync(laptop)


def test_line_endings_that_git_converts_stay_converted(desk, origin, tmp_path, opened):
    git(tmp_path, "clone", "-q", "-c", "core.autocrlf=true", str(origin), "windows")
    windows = opened("windows")
    desk.edit("Plan", old="One", new="First")
    windows.edit("Plan", old="Three", new="Third")
    assert in_step(desk, windows) == {}
    assert read(windows, "Plan.md") == read(desk, "Plan.md").replace("\n", "\r\n")


def test_a_hand_edit_with_a_secret_stays_behind(desk, origin):
    save(desk, "Keys.md", SECRET)
    assert "Not synced: Keys.md" in str(sync(desk))
    assert SECRET.encode() not in every_object(origin)


def test_two_vaults_started_apart_join(desk, origin, opened):
    other = opened("other")
    other.cite("Hull", "Oak.")
    git(other, "remote", "add", "origin", str(origin))
    assert in_step(other, desk) == {}
    assert names(other.find()) == ["Plan", "Hull"]


def test_another_projects_repository_is_not_given_the_vault(vault, tmp_path):
    git(tmp_path, "init", "-q", "-b", "main", "code")
    (tmp_path / "code" / "main.c").write_text("int main;")
    commit_all(tmp_path / "code")
    with refused(vault, "git_state", "no remote"):
        sync(vault)
    git(vault, "remote", "add", "origin", str(tmp_path / "code"))
    with refused(vault, "git_state", "no history in common"):
        sync(vault)


def test_a_device_on_another_branch_is_told_so_and_not_left_apart(desk, laptop):
    git(laptop, "switch", "-q", "-c", "master")
    with refused(laptop, "git_state", "no branch master, only main"):
        sync(laptop)


def test_a_push_that_comes_too_late_is_merged_and_tried_again(desk, laptop):
    desk.cite("Hull", "Oak.")
    laptop.cite("Mast", "Spruce.")
    hook(laptop.root / ".git", "pre-push", f"rm \"$0\"; git -C '{desk.root}' push -q origin main")
    assert sync(laptop).received == ["memory/inbox/Hull.md"]
    in_step(desk, laptop)


@pytest.mark.parametrize("option", [(), ("--push",)])
def test_the_vault_is_never_pushed_to_a_cloud(desk, opened, tmp_path, option):
    ann, cloud = opened("ann"), bare_repository(tmp_path / "cloud.git")
    ann.run("cloud add", {"name": "team", "url": cloud})
    ann.policy("team", initiative="boat")
    before = every_object(cloud)
    git(desk, "remote", "set-url", *option, "origin", str(cloud))
    git(desk, "branch", "-m", "another")
    git(ann, "remote", "add", "origin", str(cloud))
    for vault in (desk, ann):
        with refused(vault, "forbidden", "team's cloud"):
            sync(vault)
    assert every_object(cloud) == before


@pytest.mark.parametrize("is_squashed", [False, True])
def test_purged_history_never_comes_back_from_either_side(desk, laptop, origin, is_squashed):
    purged = desk.cite("Mistake", "Quillwort.").commit
    in_step(desk, laptop)
    desk.run("purge", {"name": "Mistake", "yes": True})
    if is_squashed:
        desk.jot("Tidied up.")
        squash(desk, 2)
    with refused(desk, "git_state", "git push --force origin HEAD:main"):
        sync(desk)
    assert b"Quillwort" not in every_object(desk.root)
    git(desk, "push", "-q", "--force", "origin", "HEAD:main")
    with refused(laptop, "git_state", "Clone the remote afresh"):
        sync(laptop)
    desk.jot("Life goes on.")
    assert sync(desk).pushed
    assert purged not in git(origin, "rev-list", "--all")


def test_sync_is_for_people(desk):
    with refused(desk, "forbidden", "for people"):
        sync(desk.as_agent())


@pytest.mark.parametrize("seed", [0])
def test_three_devices_converge_and_agree_about_the_past(host, opened, tmp_path, seed):
    rng, url, start = random.Random(seed), host.admit("ann", "vault"), int(time.time()) - 86400
    ticks, first = itertools.count(start), opened("device0")
    first.workspace.clock = lambda: next(ticks)
    first.cite("Start", "Here.")
    git(first, "remote", "add", "origin", url)
    sync(first)
    for name in ("device1", "device2"):
        git(tmp_path, "clone", "-q", url, name)
    devices, kept, dropped = [first, opened("device1"), opened("device2")], set(), set()
    for device in devices:
        device.workspace.clock = first.workspace.clock

    for step in range(70):
        device, word = rng.choice(devices), f"word{step}x"
        action = rng.choice(["new", "append", "append", "rewrite", "tag", "rename", "forget", "sync", "sync"])
        notes = device.find().items
        if action == "sync":
            sync(device)
        elif action == "new" or len(notes) < 3:
            try:
                device.cite(f"Note {rng.randrange(8)}", word)
                kept.add(word)
            except VaultError as error:
                assert error.code == "exists"
        elif action == "append":
            device.edit(rng.choice(notes).path, append=word)
            kept.add(word)
        elif action == "tag":
            device.revise(rng.choice(notes).path, properties={"tags": [f"t{step}"], "turn": step})
        elif action == "rename":
            device.revise(rng.choice(notes).path, rename=f"Name {step}")
        else:
            note = device.at(rng.choice(notes).path)
            dropped.update(note.body.split())
            if action == "forget":
                device.forget(note.path)
            else:
                device.revise(note.path, body=word)
                kept.add(word)
    in_step(*devices)

    files = [{path: data for path, data in on_disk(each)[1].items() if data} for each in devices]
    assert files[0] == files[1] == files[2]
    assert kept - dropped <= set(b" ".join(files[0].values()).decode().split())
    assert git(first, "log", "--merges")
    for when in range(start, next(ticks), 7):
        answers = [
            [(item.path, each.at(item.path, when=when).body) for item in each.find(when=when).items]
            for each in devices
        ]
        assert answers[0] == answers[1] == answers[2]


def test_a_conflict_is_named_and_reads_right_on_the_other_device_too(desk, laptop):
    for device, word in ((desk, "Desk"), (laptop, "Laptop")):
        device.as_agent(word.lower()).edit("Plan", old="Two", new=word)
        save(device, "Map.png", b"\x89\0" + word.encode())
    sync(desk)
    assert sorted(sync(laptop).conflicts) == ["Map.png", "Plan.md"]
    copy, note = sorted(sync(desk).conflicts)
    assert (copy.partition(" (")[0], note) == ("Map", "Plan.md")
    sides = r"<<< .* UTC, by laptop, commit \w+\nLaptop.\n=======\nDesk.\n>>>>>>> .* UTC, by desk, commit"
    assert re.search(sides, read(desk, "Plan.md"))
    assert sync(desk).conflicts == {}


def test_obsidians_settings_travel_in_vaultkit_toml_even_if_git_ignores_them(desk, laptop):
    save(desk, ".gitignore", ".obsidian/\n")
    save(desk, ".obsidian/daily-notes.json", '{"folder": "Days"}')
    assert sync(desk).notices == ()
    assert sync(laptop).received == [".gitignore", "vaultkit.toml"]
    assert laptop.edit("@2031-03-01", append="Rain.").path == "Days/2031-03-01.md"


TEMPLATES = ".obsidian/templates.json"


def behind_a_symlink(vault, tmp_path):
    (tmp_path / "shared").mkdir()
    (vault.root / ".obsidian").symlink_to(tmp_path / "shared", target_is_directory=True)


@pytest.mark.parametrize("has_commits_of_its_own", [False, True])
def test_a_device_keeps_obsidian_settings_that_are_its_own(desk, laptop, tmp_path, has_commits_of_its_own):
    behind_a_symlink(laptop, tmp_path)
    save(laptop, TEMPLATES, '{"folder": "Mine"}')
    for folder in ("Forms", "Patterns"):
        save(desk, TEMPLATES, f'{{"folder": "{folder}"}}')
        save(desk, f"On {folder}.md", "Words.\n")
        commit_all(desk)
        sync(desk)
        if has_commits_of_its_own:
            save(laptop, f"Against {folder}.md", "Other words.\n")
        done = sync(laptop)
        assert (done.received, done.left_behind) == ([f"On {folder}.md", "vaultkit.toml"], {})
        assert [TEMPLATES in each and "keeps its own" in each for each in done.notices] == [True]
        assert sync(laptop).notices == ()
        sync(desk)
        assert read(laptop, TEMPLATES) == '{"folder": "Mine"}'
        assert read(desk, TEMPLATES) == f'{{"folder": "{folder}"}}'
        assert git(laptop, "status", "--porcelain", "--untracked-files=no") == ""
    (desk.root / TEMPLATES).unlink()
    commit_all(desk)
    sync(desk)
    sync(laptop)
    assert read(laptop, TEMPLATES) == '{"folder": "Mine"}'
    assert git(laptop, "rev-parse", "HEAD^{tree}") == git(desk, "rev-parse", "HEAD^{tree}")


def test_two_devices_with_different_obsidian_settings_lose_neither(desk, laptop):
    save(desk, TEMPLATES, '{"folder": "Forms"}')
    save(laptop, TEMPLATES, '{"folder": "Mine"}')
    heads = [(sync(desk), sync(laptop), git(laptop, "rev-parse", "HEAD"))[-1] for _ in range(2)]
    assert heads[0] == heads[1]
    assert [each.config().folders["templates"] for each in (desk, laptop)] == ["Forms", "Mine"]
