"""What a person accepted or undid stays so, whatever git does to the commits."""

import pytest

from tests.by_hand import commit_all, git, names, read, refused, save
from vaultkit import Vault


@pytest.fixture
def pull(vault, tmp_path):
    """Another device has an agent's note `Unseen`, and the call brings it in."""
    git(tmp_path, "clone", "-q", str(vault.root), "laptop")
    with Vault.open(tmp_path / "laptop") as laptop:
        laptop.as_agent("far").note("Unseen", "Written elsewhere.")
    return lambda how="--rebase": git(vault, "pull", "-q", how, str(tmp_path / "laptop"), "main")


def waiting(vault):
    return sorted(names(vault.review()))


def undone(vault):
    return [item.subject for item in vault.audit().items if item.undone]


@pytest.mark.parametrize("how", ["--rebase", "--no-rebase"])
def test_accepting_everything_covers_nothing_that_a_pull_brings(vault, agent, pull, how, tmp_path):
    agent.note("Seen", "Here.")
    vault.accept()
    pull(how)
    assert waiting(vault) == ["Unseen"]
    git(tmp_path, "clone", "-q", vault.root.as_uri(), "fresh")
    with Vault.open(tmp_path / "fresh") as fresh:
        assert waiting(fresh) == ["Unseen"]


def test_a_rebase_keeps_the_empty_commits_of_both_devices_acceptances(vault, agent, pull, tmp_path):
    with Vault.open(tmp_path / "laptop") as laptop:
        laptop.accept()
    agent.note("Seen", "Here.")
    vault.accept()
    pull()
    assert waiting(vault) == []


@pytest.mark.parametrize("stopped_clock", [False, True])
def test_single_acceptances_undos_and_redos_survive_a_rebase(vault, agent, pull, stopped_clock):
    if stopped_clock:
        now = vault.workspace.clock()
        vault.workspace.clock = lambda: now
    vault.cite("Office", "Lisbon", valid_from="2024-01-01")
    agent.supersede("Office", "Porto", name="New office")
    agent.note("Good", "Accepted.")
    agent.note("Back", "Undone, then redone.")
    vault.undo(vault.undo().commit)
    agent.note("Bad", "Undone.")
    vault.undo()
    vault.accept("Office")
    vault.accept("Good")
    before = undone(vault)
    pull()
    assert waiting(vault) == ["Back", "New office", "Unseen"]
    assert undone(vault) == before


def test_an_undone_plain_commit_is_told_from_another_of_the_same_second(vault, tmp_path):
    git(tmp_path, "clone", "-q", str(vault.root), "laptop")
    (tmp_path / "laptop" / "Theirs.md").write_text("Stays.\n")
    commit_all(tmp_path / "laptop", "Theirs", at="2020-01-01T00:00:00Z")
    save(vault, "Mine.md", "Goes.\n")
    vault.undo(commit_all(vault, "Mine", at="2020-01-01T00:00:00Z"))
    git(vault, "pull", "-q", "--rebase", str(tmp_path / "laptop"), "main")
    assert undone(vault) == ["Mine"]


def test_acceptance_survives_reordering_rewording_and_dropping(vault, agent):
    start = git(vault, "rev-parse", "HEAD")
    one, _, three = (agent.note(name, "Text.").commit for name in ("One", "Dropped", "Three"))
    accepted = vault.accept().commit
    later = agent.note("Later", "Text.").commit
    git(vault, "reset", "-q", "--hard", start)
    git(vault, "cherry-pick", "-x", later, three)
    message = git(vault, "log", "-1", "--format=%B").replace("Three", "reworded")
    git(vault, "commit", "-q", "--amend", "-m", message)
    git(vault, "cherry-pick", "--allow-empty", accepted, one)
    assert waiting(vault) == ["Later"]


def test_a_purge_after_a_rebase_keeps_acceptances_and_drops_the_name(vault, agent, pull):
    vault.cite("Hideout", "Lisbon", valid_from="2024-01-01")
    agent.supersede("Hideout", "Porto", name="Office")
    agent.note("Good", "Accepted.")
    vault.accept("Hideout")
    vault.accept("Good")
    pull()
    vault.run("purge", {"name": "Hideout", "yes": True})
    assert waiting(vault) == ["Office", "Unseen"]
    assert "Hideout" not in git(vault, "log", "--format=%(trailers:key=Accepted)")


def test_an_approved_undo_survives_a_rebase(vault, agent, pull):
    proposal = agent.undo(vault.note("Mine", "A person's.").commit).proposal
    vault.approve(proposal, yes=True)
    pull()
    assert undone(vault) == ["note: Mine"]


def test_undo_passes_over_writes_to_a_note_that_was_deleted_by_hand(vault):
    first = vault.note("First", "1")
    second = vault.note("Second", "2")
    vault.edit("Second", append="More.")
    (vault.root / second.path).unlink()
    commit_all(vault)
    assert vault.undo().undone == [first.commit]
    with refused(vault, "not_found", "No write"):
        vault.undo()


def test_a_write_that_was_passed_over_does_not_block_the_next_undo(vault):
    vault.note("Other", "1")
    save(vault, "Word.md", "a\n")
    vault.edit("Word", old="a", new="b")
    vault.edit("Word", old="b", new="c")
    save(vault, "Word.md", "b\n")
    vault.undo()
    assert read(vault, "Word.md") == "a\n"
    vault.undo()
    assert names(vault.find()) == ["Word"]
