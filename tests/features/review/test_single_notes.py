"""accept and undo do what review showed, for one note as for many, and say what they left."""

import pytest

from tests.by_hand import commit_all, git, names, read, refused, save
from tests.surfaces import cli
from vaultkit import Vault


def row(vault, name):
    (found,) = (item for item in vault.review().items if item.name == name)
    return found


def waiting(vault):
    return sorted(names(vault.review()))


@pytest.fixture
def moved(vault, agent):
    """One write that made `New office` and marked `Office`."""
    vault.cite("Office", "Lisbon", valid_from="2024-01-01")
    before = read(vault, vault.at("Office").path)
    return before, agent.supersede("Office", "Porto", name="New office").commit


def test_undoing_one_note_of_a_write_keeps_the_accepted_other_and_says_so(vault, moved):
    vault.accept("New office")
    undone = vault.undo(changes=row(vault, "Office").covers)

    assert read(vault, undone.path) == moved[0]
    assert vault.at("New office").body.strip() == "Porto"
    assert [(each.change, each.accepted) for each in undone.kept] == [("created", True)]
    assert "New office.md stays" in str(undone) and "Office is still not valid" in str(undone)
    assert waiting(vault) == []


def test_a_write_is_undone_once_each_of_its_notes_is_and_each_can_be_redone(vault, moved):
    def is_undone():
        return vault.audit(verb="supersede").items[0].undone

    first = vault.undo("Office")
    assert (waiting(vault), is_undone()) == (["New office"], False)
    second = vault.undo(moved[1])
    assert (waiting(vault), is_undone(), second.kept) == ([], True, [])
    vault.undo(first.commit)
    assert (waiting(vault), is_undone()) == (["Office"], False)


def test_redoing_one_note_of_an_undo_leaves_the_other_undone(vault, moved):
    vault.undo(vault.undo().commit, name="New office")
    assert waiting(vault) == ["New office"]
    assert read(vault, vault.find(valid_at="any").items[-1].path) == moved[0]


def test_a_sessions_undo_leaves_what_was_accepted_unless_told(vault, agent):
    for name in ("Good", "Bad"):
        agent.note(name, "Text.")
    session = row(vault, "Good").session
    vault.accept("Good")

    assert "Good.md, so they stay" in str(vault.undo(session=session))
    assert names(vault.find()) == ["Good"]
    with refused(vault, "usage", "accepted=true"):
        vault.undo(session=session)
    with refused(vault, "usage", "accepted=true"):
        agent.undo("Good")
    vault.undo(session=session, accepted=True)
    assert names(vault.find()) == []


def test_a_sessions_undo_stays_inside_the_initiative(vault, agent):
    vault.note("Hull", "Oak.", initiative="Boat")
    agent.note("Mast", "Pine.", initiative="Boat")
    agent.note("Beans", "Sow in May.")
    undone = vault.undo(session=row(vault, "Mast").session, initiative="Boat")
    assert waiting(vault) == ["Beans"]
    assert "Beans.md. initiative=* undoes all" in str(undone)


def test_one_note_of_a_session_is_undone_beside_another_in_conflict(vault, agent):
    for name in ("Poem", "List"):
        vault.note(name, "one")
    agent.edit("Poem", old="one", new="ONE")
    agent.edit("List", append="two")
    agent.edit("List", append="three")
    vault.edit("Poem", old="ONE", new="un")
    session = row(vault, "List").session
    with refused(vault, "conflict", "With name, the other notes"):
        vault.undo(session=session)

    assert cli(vault, "undo", "--session", session, "--name", "List").returncode == 0

    assert vault.at("List").body.strip() == "one"
    assert waiting(vault) == ["Poem"]


def test_a_name_undoes_what_waits_and_then_goes_back_one_write_at_a_time(vault, agent):
    save(vault, "facade.md", "start\n")
    vault.edit("facade", append="mine")
    vault.as_agent("earlier").edit("facade", append="theirs")
    agent.edit("facade", append="first")
    agent.edit("facade", append="second")
    vault.note("Later", "Stays.")
    for left in (["start", "mine", "theirs"], ["start", "mine"], ["start"]):
        vault.undo("facade")
        assert list(filter(None, read(vault, "facade.md").splitlines())) == left
    with refused(vault, "not_found", "No write"):
        vault.undo("facade")
    assert vault.at("Later")


def test_links_go_back_with_a_rename_that_is_undone_by_name(vault, agent):
    save(vault, "Pantry.md", "Shelves.\n")
    save(vault, "Menu.md", "See [[pantry]].\n")
    commit_all(vault)
    agent.revise("Pantry", rename="Larder")
    assert vault.undo("Larder").kept == []
    assert (read(vault, "Menu.md"), waiting(vault)) == ("See [[pantry]].\n", [])


@pytest.mark.parametrize("by", ["covers", "name", "path"])
def test_a_removed_note_and_one_whose_name_was_taken_are_accepted(vault, agent, by):
    save(vault, "Gone.md", "Old.\n")
    save(vault, "Work/Plan.md", "Draft.\n")
    agent.forget("Gone")
    agent.edit("Plan", append="More.")
    vault.revise("Plan", rename="Old plan")
    save(vault, "Work/Plan.md", "Quite another.\n")
    commit_all(vault)
    for item in vault.review().items:
        named = {
            "covers": {"changes": item.covers},
            "name": {"name": item.name},
            "path": {"name": f"./{item.path}"},
        }
        assert vault.accept(**named[by]).accepted == [item.path]
    assert waiting(vault) == []


def test_changes_cover_nothing_that_was_written_after_the_review(vault, agent):
    agent.note("Plan", "Seen.")
    seen = row(vault, "Plan").covers
    agent.edit("Plan", append="Unseen.")
    assert vault.accept(changes=seen).waiting == 1
    assert vault.accept(changes=seen).commit is None
    assert row(vault, "Plan").change == "edited"


@pytest.mark.parametrize("verb", ["accept", "undo"])
def test_changes_that_name_nothing_are_refused(vault, agent, verb):
    commit = agent.note("Plan", "Draft.").commit
    for changes, code in (
        ([], "usage"),
        ([commit], "not_found"),
        ([f"{commit}:Other.md"], "not_found"),
        (["Plan.md"], "not_found"),
    ):
        with refused(vault, code):
            vault.run(verb, {"changes": changes})


def test_a_list_of_writes_stays_in_one_piece(vault, agent):
    agent.note("B", "Alone.")
    writes = [{"verb": "note", "args": {"name": name, "body": "Listed."}} for name in "AC"]
    commit = agent.together(writes).commit
    items = vault.review().items
    assert [(item.name, item.together) for item in items] == [("B", None), ("A", commit), ("C", commit)]
    vault.undo(changes=[id for item in items[1:] for id in item.covers])
    assert git(vault, "log", "-1", "--format=%s") == "undo: together: 2 note"


def test_one_notes_undo_survives_a_rebase_and_a_purge_drops_its_name(vault, agent, tmp_path):
    git(tmp_path, "clone", "-q", str(vault.root), "laptop")
    with Vault.open(tmp_path / "laptop") as laptop:
        laptop.note("Far", "Elsewhere.")
    agent.together(
        [{"verb": "note", "args": {"name": name, "body": name}} for name in ("Hideout", "Bad", "Good")]
    )
    vault.undo("Hideout")
    vault.undo("Bad")
    git(vault, "pull", "-q", "--rebase", str(tmp_path / "laptop"), "main")
    assert waiting(vault) == ["Good"]
    vault.run("purge", {"name": "Hideout", "yes": True})
    assert waiting(vault) == ["Good"]
    assert "Hideout" not in git(vault, "log", "--format=%B")


def test_an_agent_cannot_tell_a_hidden_change_from_none(vault, agent):
    save(vault, "vaultkit.toml", '[access]\n"Diary/**" = "hidden"\n')
    save(vault, "Diary/Monday.md", "Private.\n")
    save(vault, "Open.md", "Public.\n")
    commit = commit_all(vault)
    said = []
    for day in ("Monday", "Sunday"):
        with refused(vault, "not_found") as caught:
            agent.undo(changes=[f"{commit}:Diary/{day}.md"])
        said.append(caught.value.message.replace(day, ""))
    assert said[0] == said[1]
    assert "Monday" not in repr(agent.undo(commit, name="Open", dry_run=True))


@pytest.mark.parametrize(
    ("path", "before", "after", "shown"),
    [
        ("A.md", "one\r\ntwo\r\n", "one\ntwo\n", "Line endings changed from CRLF to LF."),
        ("A.md", "\ufeffone\n", "one\n", "byte order mark"),
        ("A.md", "---\na: 1\n---\n", "---\na: 1 # checked\n---\n", "{+ # checked+}"),
        ("A.base", "views: []\n", "views: [one]\n", "{+one+}"),
        ("A.png", "one", "two", "contents changed"),
    ],
)
def test_no_change_is_shown_as_nothing(vault, path, before, after, shown):
    save(vault, path, before)
    start = commit_all(vault)
    save(vault, path, after)
    assert shown in str(vault.diff(start, until=commit_all(vault)))


def test_only_links_that_followed_a_rename_go_back_with_it(vault, agent):
    for name in ("Pantry", "Baker", "Butcher"):
        save(vault, f"{name}.md", name)
    save(vault, "Menu.md", "Pay [[Baker]].\n\nSoon.\n")
    save(vault, "Stock.base", base := 'filters: file.hasLink("Pantry")\n')
    commit_all(vault)
    rename = {"verb": "revise", "args": {"name": "Pantry", "rename": "Larder"}}
    edit = {"verb": "edit", "args": {"name": "Menu", "old": "[[Baker]]", "new": "[[Butcher]]"}}
    commit = agent.together([rename, edit]).commit

    undone = vault.undo("Larder")
    assert ([each.path for each in undone.kept], waiting(vault)) == (["Menu.md"], ["Menu"])
    assert (read(vault, "Menu.md"), read(vault, "Stock.base")) == ("Pay [[Butcher]].\n\nSoon.\n", base)

    vault.undo(undone.commit)
    vault.edit("Menu", old="Soon", new="Today")
    vault.undo(commit)
    assert (read(vault, "Menu.md"), read(vault, "Stock.base")) == ("Pay [[Baker]].\n\nToday.\n", base)


def test_an_initiatives_plain_name_goes_back_with_its_hub(vault, agent):
    save(vault, "Boat.md", "---\ntype: initiative\n---\n")
    save(vault, "Mast.md", before := "---\ninitiatives: boat\n---\n")
    commit_all(vault)
    agent.revise("Boat", rename="Ship")
    assert (vault.undo("Ship").kept, read(vault, "Mast.md"), waiting(vault)) == ([], before, [])


def test_an_agents_undo_leaves_a_hidden_part_of_the_commit_to_be_undone(vault, agent):
    save(vault, "vaultkit.toml", '[access]\n"Diary/**" = "hidden"\n')
    commit_all(vault)
    hidden = save(vault, "Diary/Monday.md", "Private.\n")
    save(vault, "Open.md", "Public.\n")
    commit = commit_all(vault)
    vault.approve(agent.undo(commit).proposal, yes=True)
    flags = [next(it.undone for it in who.audit().items if it.commit == commit) for who in (agent, vault)]
    assert (flags, hidden.exists()) == ([True, False], True)
    assert vault.undo(commit).paths == ["Diary/Monday.md"]
