import os
import shutil

import pytest

from tests.by_hand import commit_all, git, read, refused, save
from tests.features.sync.devices import in_step, sync
from tests.features.team.hosting import SECRET
from tests.features.watching.test_background import eventually
from vaultkit import Vault

FILM = b"\0film" * (2_200_000)


def move(vault, old, new, added=""):
    save(vault, new, (vault.root / old).read_bytes() + added.encode())
    (vault.root / old).unlink()


def waiting(vault):
    return {each.path: each.kind for each in vault.status().problems}


def tracked(vault):
    return git(vault, "ls-files").splitlines()


def many(vault, folder, count):
    for number in range(count):
        save(vault, f"{folder}/{folder} {number}.md", f"{folder}{number}\n")


def test_a_large_file_and_a_confirmed_secret_move_with_their_folder(desk, laptop):
    save(desk, "Trip/film.mp4", FILM)
    save(desk, "Trip/Keys.md", SECRET)
    commit_all(desk)
    (desk.root / "Trip").rename(desk.root / "Travel")
    move(desk, "Travel/Keys.md", "Travel/Logins.md", "\nMore.\n")
    in_step(desk, laptop)
    assert (laptop.root / "Travel/film.mp4").read_bytes() == FILM
    assert SECRET in read(laptop, "Travel/Logins.md")


def test_a_large_file_that_is_renamed_and_edited_is_not_taken_for_deleted(desk):
    save(desk, "film.mp4", FILM)
    commit_all(desk)
    (desk.root / "film.mp4").unlink()
    save(desk, "final cut.mp4", b"\0new title" + FILM)
    assert "final cut.mp4" in sync(desk).left_behind["film.mp4"]
    assert "film.mp4" in tracked(desk)


@pytest.mark.parametrize(
    ("new", "added"),
    [
        ("Attic/Old.md", ""),
        ("Private/Other.md", "Four.\n"),
        (".old/Plan.md", "Four.\n"),
        ("Plan.md.bak", ""),
        pytest.param("Other.md", SECRET, id="secret"),
        pytest.param("Other.md", "long " * 2_200_000, id="too large"),
    ],
)
def test_half_a_move_is_never_committed(desk, new, added):
    save(desk, "vaultkit.toml", 'ignore = ["Attic/"]\n' + read(desk, "vaultkit.toml"))
    save(desk, ".gitignore", "Private/\n")
    move(desk, "Plan.md", new, added)
    desk.run("init")
    done = sync(desk)
    assert "In step" not in str(done)
    assert new in done.left_behind["Plan.md"]
    assert "Plan.md" in tracked(desk)
    assert waiting(desk)["Plan.md"] == "half_move"
    assert "Private" not in str(desk.as_agent().status())
    with refused(desk, "git_state", "Plan.md"):
        desk.note("Plan", "Another.", folder="/")


def test_a_person_can_stop_tracking_a_file_but_not_open_its_past(desk):
    save(desk, ".gitignore", "Private/\n")
    move(desk, "Plan.md", "Private/Plan.md")
    move(desk, "Map.png", "Private/Map.png")
    assert desk.run("snapshot", {"yes": True}).paths == [".gitignore"]
    with refused(desk, "not_found"):
        desk.run("snapshot", {"remove": ["Pla"]})
    assert desk.run("snapshot", {"remove": ["Map.png"]}).paths == ["Map.png"]
    assert "Plan.md" in desk.run("snapshot", {"remove": ["Plan.md"]}).paths
    (desk.root / "Private/Plan.md").unlink()
    with refused(desk, "not_found"):
        desk.as_agent().history("Plan")


def test_a_plain_deletion_travels(desk, laptop):
    move(desk, "Plan.md", ".trash/Plan.md")
    assert str(sync(desk)) == "In step with origin: pushed"
    assert sync(laptop).received == ["Plan.md"]


@pytest.mark.parametrize("placeholder", [".Plan.md.icloud", "Plan.md.nextcloud", "Later/.Plan.md.icloud"])
def test_a_placeholder_is_no_deletion(desk, placeholder):
    (desk.root / "Plan.md").unlink()
    save(desk, placeholder, b"\0")
    assert desk.run("snapshot", {"yes": True}).commit is None
    assert "placeholder" in sync(desk).left_behind["Plan.md"]


@pytest.mark.parametrize(("count", "others", "stays"), [(10, 30, False), (3, 0, False), (2, 30, True)])
def test_a_mass_removal_waits_for_a_snapshot(desk, count, others, stays):
    many(desk, "Disk", count)
    many(desk, "Rest", others)
    sync(desk)
    shutil.rmtree(desk.root / "Disk")
    if stays:
        (desk.root / "Disk").mkdir()
    done = sync(desk)
    assert (done.pushed, len(done.left_behind)) == (False, count)
    assert list(waiting(desk).values()) == ["mass_removal"] * count
    assert "snapshot" in str(desk.as_agent().status())
    assert len(desk.run("snapshot").paths) == count
    assert str(sync(desk)) == "In step with origin: pushed"


def test_a_folder_that_vanishes_file_by_file_stays_on_the_other_device(desk, origin):
    many(desk, "Disk", 14)
    many(desk, "Rest", 20)
    save(desk, "vaultkit.toml", "format = 1\nautocommit = 0.05\n")
    sync(desk)
    files = sorted((desk.root / "Disk").iterdir())
    with Vault.open(desk.root, watch=True) as served:
        for step, batch in enumerate((files[:4], files[4:8], files[8:11])):
            for file in batch:
                file.unlink()
            save(served, f"Mark {step}.md", "")
            eventually(lambda step=step: f"Mark {step}.md" in tracked(desk))
    assert len(sync(desk).left_behind) == 11
    assert git(origin, "ls-tree", "-r", "main").count("Disk/") == 14
    many(desk, "Disk", 14)
    assert str(sync(desk)) == "In step with origin: pushed"


def test_a_move_into_a_folder_that_cannot_be_read_waits(desk, monkeypatch):
    move(desk, "Plan.md", "Locked/Plan.md")
    scandir = os.scandir

    def denied(folder):
        # Permissions do not stop root, who may be running the tests.
        if os.path.samestat(os.stat(folder), os.stat(desk.root / "Locked")):
            raise PermissionError(13, "Permission denied", folder)
        return scandir(folder)

    monkeypatch.setattr(os, "scandir", denied)
    assert {"Plan.md", "Locked/"} <= sync(desk).left_behind.keys()
    assert "Plan.md" in tracked(desk)


def test_sync_names_all_that_stays_behind(desk):
    save(desk, ".gitignore", "Private/\n")
    paths = [".old/Note.md", "Plan.md~", "Private/Note.md", "Staged.md", "film.mp4"]
    skills = (".claude/skills/vaultkit/SKILL.md", ".github/instructions/vaultkit.instructions.md")
    for path in (*paths, *skills, ".obsidian/workspace.json"):
        save(desk, path, FILM if path == "film.mp4" else "Text.")
    git(desk, "add", "Staged.md")
    assert list(sync(desk).left_behind) == [path.replace("Private/Note.md", "Private/") for path in paths]


@pytest.mark.parametrize("rules", [".gitignore", "Work/.gitignore", ".git/info/exclude"])
def test_what_git_ignores_on_one_device_it_ignores_on_the_other(desk, laptop, rules):
    save(desk, "Work/Pay [1].md", "Figures.")
    sync(desk)
    save(desk, rules, "Pay*\n")
    in_step(desk, laptop)
    assert git(laptop, "ls-files", "-ci", "--exclude-standard") == "Work/Pay [1].md"


def test_obsidians_settings_that_change_answers_travel(desk, laptop):
    save(desk, ".obsidian/templates.json", '{"folder": "Forms"}')
    assert sync(desk).notices == ()
    assert sync(laptop).received == ["vaultkit.toml"]
