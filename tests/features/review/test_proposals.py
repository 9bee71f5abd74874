import pytest

from tests.by_hand import commit_all, git, on_disk, read, refused, save

VOW = "---\nprotected: true\n---\none\ntwo\nthree\nfour\n"


@pytest.fixture
def proposal(vault, agent):
    save(vault, "Vow.md", VOW)
    commit_all(vault)
    return agent.edit("Vow", old="two", new="TWO", why="Louder").proposal


def test_a_proposal_is_listed_with_its_change_and_shown_by_git(vault, agent, proposal):
    (item,) = vault.proposals().items

    assert (item.id, item.actor, item.verb, item.why) == (proposal, "test-agent", "edit", "Louder")
    assert item.applies
    assert "protected" in item.reason
    assert [(piece.kind, piece.text) for piece in item.changes[0].body[1:3]] == [
        ("removed", "two"),
        ("added", "TWO"),
    ]
    assert agent.proposals().items == [item]
    assert "+TWO" in git(vault, "show", f"refs/vaultkit/proposals/{proposal}")


def test_approve_shows_the_change_and_asks(vault, proposal):
    with refused(vault, "forbidden", r"(?s)test-agent proposes.*Louder.*\[-two-\]\{\+TWO\+\}"):
        vault.approve(proposal)
    assert vault.proposals().total == 1


def test_approve_writes_the_change_and_keeps_who_proposed_it(vault, proposal):
    written = vault.approve(proposal, yes=True)

    assert read(vault, "Vow.md") == VOW.replace("two", "TWO")
    latest = vault.history("Vow").items[0]
    assert (latest.commit, latest.role, latest.why) == (written.commit, "person", "Louder")
    assert "Proposed-By: test-agent" in git(vault, "log", "-1")
    assert vault.proposals().total == vault.review().total == 0
    with refused(vault, "not_found"):
        vault.approve(proposal, yes=True)


def test_approve_keeps_later_edits_and_follows_a_rename(vault, proposal):
    vault.revise("Vow", rename="Oath")
    save(vault, "Oath.md", VOW.replace("four", "FOUR"))

    vault.approve(proposal, yes=True)

    assert read(vault, "Oath.md") == VOW.replace("two", "TWO").replace("four", "FOUR")


@pytest.mark.parametrize("later", [VOW.replace("two", "deux"), None])
def test_a_proposal_that_no_longer_applies_says_so_and_changes_nothing(vault, proposal, later):
    save(vault, "Vow.md", later) if later else vault.forget("Vow")

    with refused(vault, "conflict", "no longer applies"):
        vault.approve(proposal, yes=True)
    assert not vault.proposals().items[0].applies


def test_a_proposal_outlives_a_rewrite_of_its_parent(vault, proposal):
    git(vault, "commit", "-q", "--amend", "-m", "Reworded")
    vault.approve(proposal, yes=True)
    assert read(vault, "Vow.md") == VOW.replace("two", "TWO")


def test_an_approved_rename_repairs_links_written_since(vault, agent):
    save(vault, "Vow.md", VOW)
    save(vault, "Early.md", "See [[Vow]].\n")
    commit_all(vault)
    proposal = agent.revise("Vow", rename="Oath").proposal
    save(vault, "Late.md", "And [[Vow]].\n")

    vault.approve(proposal, yes=True)

    assert read(vault, "Early.md") + read(vault, "Late.md") == "See [[Oath]].\nAnd [[Oath]].\n"
    assert vault.history("Oath").items[0].change == "renamed"


def test_a_proposed_note_is_not_written_over_a_later_one(vault, agent):
    proposed = agent.note("Be brief", "Always.", type="rule")
    save(vault, proposed.path, "Mine.\n")
    with refused(vault, "conflict", "no longer applies"):
        vault.approve(proposed.proposal, yes=True)


def test_reject_drops_the_proposal_alone(vault, proposal):
    before = on_disk(vault)
    assert vault.reject(proposal).id == proposal
    assert on_disk(vault) == before
    assert vault.proposals().total == 0


@pytest.mark.parametrize("id", ["nothing", "", "../../heads/main"])
def test_an_unknown_id_is_refused(vault, proposal, id):
    with refused(vault, "not_found"):
        vault.reject(id)


def test_an_agent_neither_approves_nor_rejects(vault, agent, proposal):
    with refused(vault, "forbidden"):
        agent.approve(proposal, yes=True)
    with refused(vault, "forbidden"):
        agent.reject(proposal)


def test_a_proposal_for_a_note_that_is_hidden_since_is_hidden_too(vault, agent, proposal):
    save(vault, "vaultkit.toml", '[access]\n"Diary/**" = "hidden"\n')
    vault.revise("Vow", folder="Diary")
    assert (vault.proposals().total, agent.proposals().total) == (1, 0)


def test_the_same_change_is_proposed_once(vault, agent, proposal):
    assert agent.edit("Vow", old="two", new="TWO").proposal == proposal
    assert agent.edit("Vow", old="two", new="Two").proposal != proposal
    assert len({agent.revise("Vow", rename="Oath").proposal for _ in range(2)}) == 1
    assert len({agent.note("Be brief", "Always.", type="rule").proposal for _ in range(2)}) == 1
    assert vault.proposals().total == 4
