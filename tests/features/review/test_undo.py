import random

import pytest

from tests.by_hand import commit_all, git, on_disk, read, refused, save
from vaultkit import VaultError

POEM = "one\ntwo\nthree\nfour\nfive\n"


def files(vault):
    return on_disk(vault)[1]


def test_undo_restores_the_exact_bytes_with_a_new_commit(vault, agent):
    original = b"\xef\xbb\xbf---\r\n# mine\r\ntags: [a,  b]\r\n---\r\nmixed\nendings\r\nno last one"
    file = save(vault, "Odd.md", original)
    commit_all(vault)
    written = agent.revise("Odd", body="All new.", properties={"tags": None, "shelf": 3})

    undone = vault.undo()

    assert file.read_bytes() == original
    assert undone.undone == [written.commit]
    assert git(vault, "rev-parse", "HEAD~1") == written.commit
    assert git(vault, "status", "--porcelain") == ""


@pytest.mark.parametrize("committed", [True, False])
def test_undo_keeps_a_later_hand_edit(vault, agent, committed):
    save(vault, "Poem.md", POEM)
    written = agent.edit("Poem", old="two", new="TWO")
    save(vault, "Poem.md", read(vault, "Poem.md").replace("five", "FIVE"))
    if committed:
        commit_all(vault)

    vault.undo(written.commit)

    assert read(vault, "Poem.md") == POEM.replace("five", "FIVE")


def test_undo_merges_properties_by_key_and_lists_by_item(vault, agent):
    save(vault, "Jar.md", "---\ntags:\n  - glass\n---\nText\n")
    written = agent.revise("Jar", properties={"tags": ["glass", "wrong"], "shelf": 3})
    vault.revise("Jar", properties={"tags": ["glass", "wrong", "mine"], "lid": True})

    vault.undo(written.commit)

    assert vault.at("Jar").properties == {"tags": ["glass", "mine"], "lid": True}


def test_a_conflict_in_one_note_changes_no_note(vault, agent):
    save(vault, "Poem.md", POEM)
    agent.note("Other", "Fine to remove.")
    written = agent.edit("Poem", old="two", new="TWO")
    save(vault, "Poem.md", POEM.replace("two", "deux"))

    with refused(vault, "conflict", "Poem.md has been changed in the same place"):
        vault.undo(session=vault.at(written.commit).properties["session"])


def test_undoing_a_creation_never_drops_what_a_person_added(vault, agent):
    written = agent.note("Plan", "Draft.")
    save(vault, written.path, read(vault, written.path) + "Mine.\n")
    with refused(vault, "conflict", "changed since"):
        vault.undo(written.commit)


def test_undo_follows_a_later_rename_of_the_note_and_of_its_link(vault, agent):
    save(vault, "Poem.md", POEM)
    save(vault, "Muse.md", "Her.\n")
    written = agent.edit("Poem", old="two", new="two for [[Muse]]")
    vault.revise("Poem", rename="Ode", folder="done")
    vault.revise("Muse", rename="Erato")

    vault.undo(written.commit)

    assert read(vault, "done/Ode.md") == POEM
    assert not (vault.root / "Poem.md").exists()


def test_undoing_a_rename_repairs_links_that_were_written_since(vault, agent):
    save(vault, "Pantry.md", "Shelves.\n")
    save(vault, "Menu.md", "See [[pantry]] first.\n")
    save(vault, "List.md", "Top\n\nend\n")
    save(vault, "Wish.md", "One day a [[Larder]].\n")
    commit_all(vault)
    agent.revise("Pantry", rename="Larder")
    vault.edit("Menu", old="first", new="last")
    vault.edit("List", old="Top", new="Top of the [[Larder]]")
    written = agent.edit("List", old="end", new="END")

    vault.undo(session=vault.at(written.commit).properties["session"])

    assert read(vault, "Pantry.md") == "Shelves.\n"
    assert read(vault, "Menu.md") == "See [[Pantry]] last.\n"
    assert read(vault, "List.md") == "Top of the [[Pantry]]\n\nend\n"
    assert read(vault, "Wish.md") == "One day a [[Larder]].\n"
    assert [item.change for item in vault.history("Pantry").items] == ["renamed", "renamed", "created"]


def test_undo_swaps_two_names_back(vault, agent):
    for name in "AB":
        save(vault, f"{name}.md", f"I am {name}.\n")
    save(vault, "Both.md", "[[A]] then [[B]]\n")
    start, before = commit_all(vault), files(vault)
    for old, new in ("AT", "BA", "TB"):
        agent.revise(old, rename=new)

    vault.undo(since=start)

    assert files(vault) == before


def test_a_forgotten_note_does_not_come_back_over_another(vault, agent):
    save(vault, "Plan.md", "---\nid: 019b7c02-41aa-7d3e-8b55-02c1f6e9a311\n---\nOld.\n")
    written = agent.forget("Plan")
    save(vault, "Plan.md", "---\nid: 019b7c02-41aa-7d3e-8b55-02c1f6e9a312\n---\nNew.\n")
    commit_all(vault)
    with refused(vault, "conflict", "another file is now at Plan.md"):
        vault.undo(written.commit)


def test_repeated_undo_walks_back_and_naming_an_undo_redoes(vault):
    save(vault, "Log.md", "start\n")
    vault.edit("Log", append="- first")
    vault.edit("Log", append="- second")
    vault.undo()
    last = vault.undo()
    assert read(vault, "Log.md") == "start\n"
    with refused(vault, "not_found", "No write of a verb"):
        vault.undo()

    vault.undo(last.commit)
    assert "first" in read(vault, "Log.md")
    vault.undo()
    assert read(vault, "Log.md") == "start\n"


def test_a_commit_is_undone_only_once(vault, agent):
    save(vault, "Log.md", "start\n")
    written = agent.edit("Log", append="line")
    vault.undo(written.commit)
    vault.edit("Log", append="line")

    again = vault.undo(written.commit)

    assert again.commit is None
    assert "Undone already" in str(again)
    assert "line" in read(vault, "Log.md")


def test_since_leaves_hand_edits_alone(vault, agent):
    start = commit_all(vault)
    made = agent.jot("Buy twine.")
    save(vault, "Mine.md", "By hand.\n")
    commit_all(vault)

    vault.undo(since=start)

    assert not (vault.root / made.path).exists()
    assert read(vault, "Mine.md") == "By hand.\n"


def test_a_named_hand_commit_can_be_undone_attachments_too(vault):
    save(vault, "photo.png", b"\x89PNG\0one\r\n")
    commit_all(vault)
    save(vault, "photo.png", b"\x89PNG\0two\r\n")
    vault.undo(commit_all(vault))
    assert (vault.root / "photo.png").read_bytes() == b"\x89PNG\0one\r\n"


def test_undoing_the_first_commit_keeps_the_vault(vault):
    assert vault.undo(git(vault, "rev-parse", "HEAD")).commit is None
    assert (vault.root / "vaultkit.toml").exists()


def test_undo_keeps_crlf_where_git_stores_lf(vault, agent):
    git(vault, "config", "core.autocrlf", "true")
    save(vault, "Poem.md", POEM.replace("\n", "\r\n"))
    commit_all(vault)
    agent.edit("Poem", old="two", new="TWO")
    vault.undo()
    assert read(vault, "Poem.md") == POEM.replace("\n", "\r\n")


def test_a_dry_run_names_the_files_and_changes_nothing(vault, agent):
    written = agent.jot("Buy twine.")
    before = on_disk(vault)
    result = vault.undo(dry_run=True)
    assert (result.paths, result.commit) == ([written.path], None)
    assert on_disk(vault) == before


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({}, "usage"),
        ({"commit": "abcdef12", "since": "1h"}, "usage"),
        ({"commit": "abcdef12"}, "not_found"),
        ({"commit": "yesterday"}, "not_found"),
        ({"session": "nobody"}, "not_found"),
    ],
)
def test_an_agent_must_name_something_that_exists(vault, agent, arguments, code):
    agent.jot("Buy twine.")
    with refused(vault, code):
        agent.undo(**arguments)


def test_an_agent_undoes_its_own_commit_but_only_proposes_to_undo_a_persons(vault, agent):
    own, theirs = agent.jot("Buy twine."), vault.jot("Oil the hinge.")

    assert agent.undo(own.commit).commit
    proposed = agent.undo(theirs.commit)
    assert proposed.commit is None
    assert (vault.root / theirs.path).exists()

    vault.approve(proposed.proposal, yes=True)
    assert not (vault.root / theirs.path).exists()
    assert [item.undone for item in vault.audit(verb="jot").items] == [True, True]


def test_an_agents_undo_of_its_rename_repairs_closed_notes_without_naming_them(vault, agent):
    save(vault, "vaultkit.toml", '[access]\n"Diary/**" = "hidden"\n"Law/**" = "read"\n')
    save(vault, "Pantry.md", "Shelves.\n")
    save(vault, "Diary/Monday.md", "Cleaned the [[Pantry]].\n")
    save(vault, "Law/Code.md", "Lock the [[Pantry]].\n")
    save(vault, "Vow.md", "---\nprotected: true\n---\nFill the [[Pantry]].\n")
    commit_all(vault)
    before = files(vault)

    undone = agent.undo(agent.revise("Pantry", rename="Larder").commit)

    assert undone.commit
    assert "Monday" not in repr(undone)
    assert files(vault) == before


@pytest.mark.parametrize("seed", range(4))
def test_undoing_a_session_of_fifty_mixed_verbs_gives_the_same_tree(vault, agent, seed):
    dice = random.Random(seed)
    for number in range(8):
        text = f"---\ntags: [t{number}]\n---\nSee [[seed {(number + 1) % 8}]] and [[Name {number}]].\n"
        save(vault, f"old/Seed {number}.md", text.replace("\n", "\r\n") if number % 3 else text)
    start, before = commit_all(vault), files(vault)

    def some():
        return dice.choice(vault.find(valid_at="any").items).path

    def fresh():
        return f"Name {dice.randrange(30)}"

    verbs = [
        lambda: agent.jot(f"Saw {dice.random()}", initiative="trial"),
        lambda: agent.note(fresh(), f"About [[{some()[:-3]}]]."),
        lambda: agent.cite(fresh(), "A source."),
        lambda: agent.edit(some(), append=f"More {dice.random()}"),
        lambda: agent.revise(some(), body="Rewritten.", properties={"shelf": dice.randrange(9)}),
        lambda: agent.revise(some(), rename=fresh()),
        lambda: agent.revise(some(), folder=dice.choice(["a", "b/c"])),
        lambda: agent.supersede(some(), "Newer.", name=fresh()),
        lambda: agent.expire(some()),
        lambda: agent.forget(some()),
        lambda: agent.link(some(), some(), "causal", weight=0.9),
        lambda: agent.unlink(some(), some()),
        lambda: agent.undo(dice.choice(commits)),
        lambda: agent.restore(some(), start),
    ]
    commits = [agent.jot("Begin.").commit]
    while len(commits) < 50:
        try:
            commits += filter(None, [dice.choice(verbs)().commit])
        except VaultError as error:
            assert error.code in ("exists", "usage", "conflict", "not_found"), error
    after = files(vault)

    undone = vault.undo(session=vault.at(commits[0]).properties["session"])

    assert undone.undone == commits[::-1]
    assert files(vault) == before
    assert git(vault, "rev-parse", "HEAD^{tree}") == git(vault, "rev-parse", f"{start}^{{tree}}")
    vault.undo(undone.commit)
    assert files(vault) == after


def test_restore_brings_back_an_earlier_version_under_todays_name(vault):
    save(vault, "Poem.md", POEM)
    then = commit_all(vault)
    vault.revise("Poem", body="Prose.", rename="Essay")

    assert vault.restore("Essay", then).path == "Essay.md"
    assert read(vault, "Essay.md") == POEM
    assert vault.restore("Essay", then).commit is None


def test_restore_brings_back_a_forgotten_note_with_its_history(vault, agent):
    made = agent.note("Plan", "Draft.")
    text = read(vault, made.path)
    gone = agent.forget("Plan")
    with refused(vault, "not_found", "was not in the vault"):
        agent.restore("Plan", gone.commit)

    assert agent.restore("Plan", made.commit).commit
    assert read(vault, made.path) == text
    assert vault.history("Plan").total == 3


def test_restore_commits_the_hand_edit_that_it_replaces(vault):
    save(vault, "Poem.md", POEM)
    then = commit_all(vault)
    save(vault, "Poem.md", "Unsaved work.\n")
    vault.restore("Poem", then)
    assert git(vault, "show", "HEAD~1:Poem.md") == "Unsaved work."


def test_an_agent_only_proposes_to_restore_over_a_persons_change(vault, agent):
    made = agent.note("Plan", "Draft.")
    vault.edit("Plan", append="Mine.")
    assert agent.restore("Plan", made.commit).proposal
    assert "Mine." in read(vault, made.path)


def test_a_rename_and_its_undo_count_the_repaired_files_alone(vault):
    for name, body in (("Hull", "Oak."), ("Mast", "[[Hull]]"), ("Keel", "[[Hull]]")):
        vault.note(name, body)
    assert "Shell.md and 2 other files" in str(vault.revise("Hull", rename="Shell"))
    assert str(vault.undo()).startswith("3 files")


@pytest.mark.parametrize("file", ["Lease.pdf", "Lease.md"])
def test_a_rename_is_undone_in_the_folder_that_the_file_has_moved_to_since(vault, file):
    save(vault, file, "The lease runs for three years from May.\n")
    save(vault, "Flat.md", f"See ![[{file}]].\n")
    vault.run("snapshot")
    renamed = vault.as_agent().revise(file, rename="Contract")
    (vault.root / "Papers").mkdir()
    (vault.root / renamed.path).rename(vault.root / "Papers" / renamed.path)
    vault.run("snapshot")
    vault.undo(renamed.commit)
    assert [each.name for each in (vault.root / "Papers").iterdir()] == [file]
    assert read(vault, "Flat.md") == f"See ![[{file}]].\n"
