"""A rule follows its note through moves, verbs and git, until a person opens the note."""

import shutil
import time

import pytest

from tests.by_hand import commit_all, git, merge_squashed, read, refused, save, squash
from tests.pdfs import pdf
from tests.surfaces import cli
from vaultkit import Vault, VaultError

RULES = """format = 1
[access]
"Diary/**" = "hidden"
"Diary/Shared/**" = "write"
"Public/**" = "write"
"Contracts/**" = "read"
"Plans/**" = "propose"
"""
MONDAY = "I met a quokka by the harbour and told nobody.\n"


@pytest.fixture(autouse=True)
def diary(vault):
    save(vault, "vaultkit.toml", RULES)
    save(vault, "Diary/Monday.md", MONDAY)
    save(vault, "Diary/Short.md", "quokka")
    save(vault, "Diary/Quokka.png", b"\x89PNG quokka")
    save(vault, "Notes/Open.md", "Tar the hull before the spring.\n")
    commit_all(vault)


def move(vault, old, new, more=""):
    (vault.root / new).parent.mkdir(parents=True, exist_ok=True)
    (vault.root / old).rename(vault.root / new)
    if more:
        save(vault, new, read(vault, new) + more)


def leaks(vault):
    """All that an agent can get with the marker word in it, at any time."""
    agent, commits = vault.as_agent(), git(vault, "rev-list", "HEAD").split()
    answers = [agent.status(), agent.audit(), agent.diff(commits[-1]), agent.awake()]
    for when in (None, *commits):
        answers += [agent.search("quokka", when=when).items, agent.overview(when=when)]
    for name in ("Quokka.png", "Animal.png"):
        try:
            answers.append(agent.at(name).image)
        except VaultError as error:
            assert error.code == "not_found"
    return [answer for answer in answers if "quokka" in repr(answer).lower()]


def cloned(vault, tmp_path):
    git(tmp_path, "clone", "-q", str(vault.root), "clone")
    return Vault.open(tmp_path / "clone")


def into_a_new_diary(vault):
    move(vault, "Diary", "Archive/2025")
    save(vault, "Diary/Monday.md", "Another week, with other news.\n")


def over_an_open_note(vault):
    move(vault, "Diary/Monday.md", "Notes/Open.md")


def by_copying(vault):
    shutil.copy(vault.root / "Diary/Monday.md", vault.root / "Notes/Copy.md")
    commit_all(vault)
    (vault.root / "Diary/Monday.md").unlink()


def in_two_commits(vault):
    move(vault, "Diary/Monday.md", "Notes/Later.md", "One more line.\n")
    git(vault, "commit", "-qam", "Only the removal")


MOVES = {
    "folder": lambda vault: move(vault, "Diary", "Journal"),
    "folder, and a new one": into_a_new_diary,
    "renamed and edited": lambda vault: move(vault, "Diary/Monday.md", "Notes/Thoughts.md", "More. " * 50),
    "one word": lambda vault: move(vault, "Diary/Short.md", "Long.md", "\nand a second line\n"),
    "attachment": lambda vault: move(vault, "Diary/Quokka.png", "Notes/Animal.png"),
    "to a stricter place than the default": lambda vault: move(vault, "Diary/Monday.md", "Contracts/M.md"),
    "over an open note": over_an_open_note,
    "by copying": by_copying,
    "in two commits": in_two_commits,
}


@pytest.mark.parametrize("seen_before", [False, True], ids=["first look", "followed"])
@pytest.mark.parametrize("how", MOVES)
def test_a_hidden_note_stays_hidden_wherever_it_moves(vault, tmp_path, how, seen_before):
    if seen_before:
        assert not leaks(vault)
    MOVES[how](vault)
    assert not leaks(vault)
    assert vault.status().restricted
    commit_all(vault)
    assert not leaks(vault)
    with cloned(vault, tmp_path) as clone:
        assert not leaks(clone)
        assert clone.search("quokka", type="note").total == 2
        assert clone.status().restricted == vault.status().restricted


def test_a_new_entry_in_a_renamed_folder_is_hidden_and_other_notes_are_not(vault, agent):
    save(vault, "Diary/Never seen.md", "A quokka that was never committed.\n")
    move(vault, "Diary", "Journal")
    assert not leaks(vault)
    vault.run("snapshot")
    move(vault, "Journal", "Old/Journal")
    commit_all(vault)
    save(vault, "Old/Journal/Friday.md", "Yet another quokka.\n")
    save(vault, "Old/Receipts.md", "Rope and tar.\n")
    assert not leaks(vault)
    assert {hit.name for hit in agent.search("tar").items} == {"Open", "Receipts"}
    with refused(vault, "forbidden"):
        agent.note("Mine", "x", folder="Old/Journal")


def test_a_note_that_was_never_committed_is_followed_and_clones_learn_of_it(vault, tmp_path):
    save(vault, "Diary/Draft.md", "The second quokka was larger than the first.\n")
    assert not leaks(vault)
    move(vault, "Diary/Draft.md", "Notes/Larger.md", "Much larger.\n")
    assert not leaks(vault)
    vault.run("reindex")
    save(vault, "Notes/Larger.md", "All new words, but still a quokka.\n")
    assert not leaks(vault)
    commit_all(vault)
    assert not leaks(vault)
    vault.run("snapshot")
    with cloned(vault, tmp_path) as clone:
        assert not leaks(clone)
    assert vault.run("snapshot").commit is None


@pytest.mark.parametrize("reused", [False, True], ids=["name left", "name used again"])
def test_what_a_note_said_before_it_moved_into_hiding_is_hidden(vault, agent, tmp_path, reused):
    save(vault, "Untitled.md", "A draft about a quokka.\n")
    before = commit_all(vault)
    move(
        vault, "Untitled.md", "Diary/Sunday.md", "And a much longer second line, which git takes for news.\n"
    )
    if reused:
        save(vault, "Untitled.md", "Shopping: rope.\n")
    assert not leaks(vault)
    vault.run("snapshot")
    save(vault, "Untitled.md", "Shopping: rope and tar.\n")
    commit_all(vault)
    assert not leaks(vault)
    assert "rope" in agent.at("Untitled").body
    with cloned(vault, tmp_path) as clone:
        assert not leaks(clone)
    git(vault, "checkout", "-q", "-b", "old", before)
    assert not leaks(vault)


@pytest.mark.parametrize(
    "make",
    [
        lambda vault: vault.supersede("Monday", "It was a quokka after all."),
        lambda vault: vault.settle("Monday", name="Quokka settled"),
        lambda vault: vault.synthesise(["Open", "Monday"], "Quokka summary", "A quokka."),
        lambda vault: vault.flag("Monday", "Was it a quokka?"),
        lambda vault: vault.claim("It was a quokka.", about="Monday"),
        lambda vault: vault.test("Monday", "Look for the quokka."),
        lambda vault: vault.revise("Monday", rename="Quokka day", folder="Notes"),
    ],
    ids=["supersede", "settle", "synthesise", "flag", "claim", "test", "revise"],
)
def test_what_a_verb_makes_from_a_hidden_note_is_hidden(vault, tmp_path, make):
    move(vault, "Diary/Monday.md", "Monday.md")
    made = make(vault).path
    assert not leaks(vault)
    with cloned(vault, tmp_path) as clone:
        assert not leaks(clone)
        assert made in [each.path for each in clone.status().restricted]


@pytest.mark.parametrize(("fold", "purged"), [(squash, False), (squash, True), (merge_squashed, True)])
def test_it_stays_hidden_when_its_commit_is_squashed(vault, tmp_path, fold, purged):
    vault.synthesise(["Open", "Monday"], "Quokka summary", "A quokka.")
    save(vault, "Notes/Open.md", "Tar the hull in May.\n")
    save(vault, "Diary/Monday.md", MONDAY + "More.\n")
    commit_all(vault)
    fold(vault, 2)
    if purged:
        assert cli(vault, "purge", "Monday", "--yes").returncode == 0
    with cloned(vault, tmp_path) as clone:
        assert not leaks(clone)


@pytest.mark.parametrize("fold", [squash, merge_squashed])
def test_a_hidden_path_counts_though_a_squash_leaves_no_commit_with_it(vault, tmp_path, fold):
    vault.note("Gift", "A quokka sail.", folder="Diary")
    vault.revise("Gift", folder="Boat")
    vault.revise("Gift", rename="Present")
    fold(vault, 3)
    with cloned(vault, tmp_path) as clone:
        assert not leaks(clone) and clone.at("Present").valid


@pytest.mark.parametrize(("name", "data"), [("a.pdf", pdf("A quokka.")), ("a.png", b"\x89PNG a quokka")])
def test_a_copy_of_a_hidden_attachment_is_hidden(vault, agent, tmp_path, name, data):
    save(vault, f"Diary/{name}", data)
    save(vault, "Diary/empty.png", b"")
    commit_all(vault)
    others = {"same size.png": b"x" * len(data), "blank.png": b""}
    for path, content in ({f"copy of {name}": data} | others).items():
        save(vault, f"Notes/{path}", content)
    assert agent.find(folder="Notes").attachments == sorted(f"Notes/{each}" for each in others)
    commit_all(vault)
    with cloned(vault, tmp_path) as clone:
        assert clone.as_agent().find(folder="Notes").attachments == agent.find(folder="Notes").attachments
        assert len(agent.find(folder="Notes").attachments) == 2 and not leaks(clone)


def test_a_renamed_initiative_stays_hidden_with_its_later_notes(vault):
    vault.jot("The quokka project starts.", initiative="Surprise")
    vault.hide("memory/Surprise")
    vault.rename_initiative("Surprise", "Party")
    vault.cite("Cake", "In the shape of a quokka.", initiative="Party")
    assert not leaks(vault)


def test_status_says_why_to_a_person_alone(vault, agent):
    move(vault, "Diary/Monday.md", "Notes/Monday.md")
    assert 'Notes/Monday.md · hidden · it comes from Diary/Monday.md, under "Diary/**"' in str(vault.status())
    assert "Monday" not in repr(agent.status())


@pytest.mark.parametrize("place", ["Diary/Shared", "Public"])
def test_a_rule_that_opens_a_place_by_name_opens_the_note_but_not_its_past(vault, agent, place):
    before = git(vault, "rev-parse", "HEAD")
    move(vault, "Diary/Monday.md", f"{place}/Monday.md")
    assert "quokka" in agent.at("Monday").body
    vault.run("snapshot")
    agent.revise("Monday", folder="Notes")
    assert agent.search("quokka").total == 1
    assert agent.search("quokka", when=before).total == 0


def test_a_rule_for_everything_opens_nothing(vault):
    save(vault, "vaultkit.toml", RULES + '"*.md" = "write"\n')
    move(vault, "Diary", "Journal")
    assert not leaks(vault)


def test_removing_the_rule_opens_the_note(vault, agent):
    move(vault, "Diary", "Journal")
    vault.run("snapshot")
    save(vault, "vaultkit.toml", "format = 1\n")
    assert agent.search("quokka").total == 3


def test_reveal_opens_one_note_in_every_clone_until_it_is_hidden_again(vault, agent, tmp_path):
    before = git(vault, "rev-parse", "HEAD")
    move(vault, "Diary", "Journal")
    with refused(vault, "forbidden"):
        agent.reveal("Monday")
    vault.reveal("Monday")
    agent.edit("Monday", append="Noted.")
    with cloned(vault, tmp_path) as clone:
        for each in (agent, clone.as_agent()):
            assert [hit.name for hit in each.search("quokka").items] == ["Monday"]
            assert each.search("quokka", when=before).total == 0
    vault.revise("Monday", folder="Diary")
    vault.revise("Monday", folder="Journal")
    assert not leaks(vault)


def test_reveal_opens_a_folder_for_its_later_notes_too(vault, agent):
    move(vault, "Diary", "Journal")
    vault.reveal("Journal")
    agent.note("Mine", "A third quokka.", folder="Journal")
    assert agent.search("quokka").total == 4
    assert not vault.status().restricted


def test_reveal_does_not_stand_against_a_rule(vault):
    with refused(vault, "usage", r'"Diary/\*\*" = "hidden"'):
        vault.reveal("Monday")
    assert vault.reveal("Open").commit is None


@pytest.mark.parametrize(("path", "pattern"), [("Odd [1]*", r"Odd \[1\]\*/**"), ("Top", "/Top.md")])
def test_hide_writes_a_rule_for_just_that_place(vault, agent, path, pattern):
    if "*" in path and not vault.root.anchor.startswith("/"):
        path, pattern = "Odd [1]", r"Odd \[1\]/**"
    save(vault, "Top.md" if path == "Top" else f"{path}/Inside.md", "A quokka.\n")
    save(vault, "Odd 1 more/Top.md" if path != "Top" else "Notes/Top two.md", "A wombat.\n")
    assert vault.hide(path).commit
    assert read(vault, "vaultkit.toml").startswith(RULES)
    assert vault.config().access[pattern] == "hidden"
    assert (agent.search("quokka").total, agent.search("wombat").total) == (0, 1)
    with refused(vault, "not_found"):
        vault.hide("Nowhere")


def test_read_and_propose_follow_their_notes(vault, agent):
    save(vault, "Contracts/Lease.md", "The rent is due monthly.\n")
    save(vault, "Plans/Trip.md", "Sail north in June.\n")
    commit_all(vault)
    move(vault, "Contracts/Lease.md", "Notes/Lease.md")
    move(vault, "Plans/Trip.md", "Notes/Trip.md")
    with refused(vault, "forbidden"):
        agent.edit("Lease", append="Or never.")
    assert agent.edit("Trip", append="Or south.").proposal
    vault.supersede("Lease", "The rent is due weekly.", name="New lease")
    with refused(vault, "forbidden"):
        agent.edit("New lease", append="Or never.")
    agent.synthesise(["New lease"], "Costs", "Rent.")
    assert agent.edit("Costs", append="And tar.").commit


def test_notes_from_one_template_are_not_taken_for_each_other(vault, agent):
    form = "## What happened today\n\n## What I am grateful for\n\n## What comes next\n"
    save(vault, "templates/Day.md", form)
    save(vault, "Diary/Unfilled.md", form)
    save(vault, "Diary/Empty.md", "")
    commit_all(vault)
    (vault.root / "Diary/Unfilled.md").unlink()
    (vault.root / "Diary/Empty.md").unlink()
    save(vault, "Notes/Standup.md", form + "Ship it.\n")
    save(vault, "Notes/Blank.md", "")
    commit_all(vault)
    assert agent.at("Standup") and agent.at("Blank")


@pytest.mark.parametrize(
    "where", [".gitignore", "Notes/.gitignore", ".git/info/exclude", "core.excludesfile"]
)
def test_what_git_ignores_is_hidden_at_once_and_at_every_time(vault, agent, tmp_path, where):
    save(vault, "Notes/Private/Tracked.md", "A tracked quokka.\n")
    commit_all(vault)
    assert agent.search("quokka").total == 1
    if where == "core.excludesfile":
        git(vault, "config", where, str(where := tmp_path / "ignore"))
    save(vault, where, "Private/\n")
    assert not leaks(vault)
    save(vault, where, "")
    assert agent.search("quokka").total == 1


def test_a_parents_ignore_rule_hides_too(tmp_path):
    git(tmp_path, "init", "-q", "project")
    (tmp_path / "project/notes/Private").mkdir(parents=True)
    (tmp_path / "project/notes/Private/Tracked.md").write_text("A quokka.\n")

    with Vault.open(tmp_path / "project/notes") as inner:
        inner.run("init", {"use_parent": True})
        assert leaks(inner)
        (tmp_path / "project/.gitignore").write_text("Private/\n")
        assert not leaks(inner)


@pytest.mark.parametrize("more", ["", "And a second line.\n"])
@pytest.mark.parametrize("remove", ["git", "snapshot"])
def test_a_note_that_moves_into_an_ignored_folder_takes_its_past_along(vault, tmp_path, more, remove):
    save(vault, ".gitignore", "Private/\n")
    save(vault, "Notes/Pet.md", "We keep a quokka in the shed.\n")
    commit_all(vault)
    move(vault, "Notes/Pet.md", "Private/Animal.md", more)
    if remove == "git":
        commit_all(vault)
    assert not leaks(vault)
    vault.run("snapshot", {"remove": ["Notes/Pet.md"] if remove == "snapshot" else None})
    with cloned(vault, tmp_path) as clone:
        assert not leaks(clone)


@pytest.mark.parametrize("committed", [False, True])
def test_a_rule_that_is_renamed_with_its_folder_still_covers_what_was_there(vault, committed):
    move(vault, "Diary/Monday.md", "Notes/Doctor.md")
    vault.flag("Short", "Was it a quokka?")
    save(vault, "Diary/Gone.md", "A deleted quokka.\n")
    commit_all(vault)
    vault.forget("Gone")
    move(vault, "Diary", "Journal")
    save(vault, "vaultkit.toml", RULES.replace("Diary", "Journal"))
    if committed:
        commit_all(vault)
    assert not leaks(vault)


def test_a_revealed_note_that_passes_through_hiding_is_hidden_again(vault, tmp_path):
    move(vault, "Diary/Monday.md", "Notes/Monday.md")
    vault.reveal("Monday")
    move(vault, "Notes/Monday.md", "Diary/Monday.md", "A second quokka.\n")
    assert not leaks(vault)
    move(vault, "Diary/Monday.md", "Old/Monday.md")
    assert not leaks(vault)
    vault.run("snapshot")
    with cloned(vault, tmp_path) as clone:
        assert not leaks(clone)
    vault.reveal("Monday")
    assert "second" in vault.as_agent().at("Monday").body


def test_a_shallow_clone_keeps_agents_out_until_it_has_the_history(vault, tmp_path):
    move(vault, "Diary", "Journal")
    commit_all(vault)
    git(tmp_path, "clone", "-q", "--depth=1", vault.root.as_uri(), "clone")
    with Vault.open(tmp_path / "clone") as clone:
        with refused(clone, "git_state", "unshallow"):
            clone.as_agent().search("quokka")
        git(clone, "fetch", "-q", "--unshallow")
        assert not leaks(clone)


def test_a_folder_that_moves_in_two_steps_takes_its_rule_along(vault):
    move(vault, "Diary/Monday.md", "Journal/Monday.md")
    commit_all(vault)
    for name in ("Short.md", "Quokka.png"):
        move(vault, f"Diary/{name}", f"Journal/{name}")
    commit_all(vault)
    save(vault, "Journal/Friday.md", "Yet another quokka.\n")
    assert not leaks(vault)


def test_an_ignored_folder_stays_hidden_when_it_moves_without_a_sidecar(vault, tmp_path):
    save(vault, ".gitignore", "Private/\n")
    save(vault, "Private/Pet.md", "We keep a quokka in the shed.\n")
    assert not leaks(vault)
    move(vault, "Private", "Stuff")
    vault.run("reindex")
    save(vault, "Stuff/Later.md", "Yet another quokka.\n")
    assert not leaks(vault)
    vault.run("snapshot")
    with cloned(vault, tmp_path) as clone:
        save(clone, "Stuff/Elsewhere.md", "One more quokka, on the other device.\n")
        assert not leaks(clone)
    vault.reveal("Stuff")
    save(vault, "Stuff/Last.md", "The very last quokka.\n")
    assert vault.as_agent().search("quokka").total == 3


@pytest.mark.parametrize("together", [False, True])
def test_a_deleted_entry_does_not_hide_later_notes_of_the_same_layout(vault, agent, together):
    layout = "## What happened today\n\n## What I am grateful for\n\n## What comes next\n"
    save(vault, "Diary/First.md", layout + "A quokka.\n")
    save(vault, "Notes/Second.md", layout + "Rain.\n")
    commit_all(vault)
    (vault.root / "Diary/First.md").unlink()
    if not together:
        commit_all(vault)
    save(vault, "Notes/Third.md", layout + "Wind.\n")
    assert "Wind" in agent.at("Third").body
    commit_all(vault)
    assert "Wind" in agent.at("Third").body


@pytest.mark.parametrize("name", ["Monday", "Journal"])
def test_undo_takes_a_reveal_back(vault, agent, tmp_path, name):
    vault.note("Work", "Tar the hull.")
    move(vault, "Diary", "Journal")
    revealed = vault.reveal(name).commit
    assert vault.undo().undone == [revealed]
    save(vault, "Journal/Friday.md", "Yet another quokka.\n")
    assert not leaks(vault)
    with cloned(vault, tmp_path) as clone:
        assert not leaks(clone)
    assert agent.at("Work")


def test_hiding_a_note_tells_agents_neither_its_name_nor_why(vault, agent):
    save(vault, "Quokka plans.md", "A surprise.\n")
    commit_all(vault)
    vault.hide("Quokka plans", why="The quokka is a secret")
    assert not leaks(vault)
    assert "quokka" not in repr(agent.history("vaultkit.toml")).lower()


@pytest.mark.parametrize("by", ["snapshot", "git"])
def test_a_new_entry_in_a_moved_folder_stays_hidden_when_another_device_wrote_in_the_old_one(
    vault, tmp_path, by
):
    with cloned(vault, tmp_path) as other:
        other.note("Sunday", "Written elsewhere.", folder="Diary")
        save(vault, "Diary/Friday.md", "Yet another quokka, never committed there.\n")
        assert not leaks(vault)
        move(vault, "Diary", "Journal")
        assert not leaks(vault)
        if by == "git":
            commit_all(vault, at=f"@{time.time() + 1:.0f} +0000")
        else:
            vault.run("snapshot")
        git(other, "-c", "merge.directoryRenames=false", "pull", "-q", "--no-rebase", "--no-edit")
        save(other, "Journal/Monday.md", "A later quokka.\n")
        assert not leaks(other)


def test_a_new_entry_in_a_moved_folder_stays_hidden_when_the_move_is_rebased(vault, tmp_path):
    with cloned(vault, tmp_path) as other:
        vault.note("Sunday", "Written elsewhere.", folder="Diary")
        save(other, "Diary/Friday.md", "Yet another quokka, never committed there.\n")
        move(other, "Diary", "Journal")
        commit_all(other)
        git(other, "-c", "merge.directoryRenames=false", "pull", "-q", "--rebase")
        assert (other.root / "Diary/Sunday.md").exists()
        assert not leaks(other)
