from functools import partial

import pytest
from markdown_it import MarkdownIt

from tests.by_hand import commit_all, git, merge_squashed, names, refused, save, squash
from vaultkit import Vault


def test_review_groups_agents_changes_by_session_and_note(vault, agent):
    agent.note("Plan", "Draft.", why="Asked")
    agent.edit("Plan", append="More.")
    vault.note("Mine", "A person's.")
    vault.as_agent("other").note("List", "Rope.")

    review = vault.review()

    rows = [(item.actor, item.name, item.change, len(item.commits)) for item in review.items]
    assert rows == [("other", "List", "created", 1), ("test-agent", "Plan", "created", 2)]
    assert review.sessions == 2
    assert "why: Asked" in str(review)
    assert names(vault.review(actor="other")) == ["List"]
    assert names(vault.review(since=review.items[1].commits[-1].commit)) == ["List"]


def test_accepting_everything_changes_no_file_and_holds_in_a_clone(vault, agent, tmp_path):
    made = agent.note("Plan", "Draft.")
    accepted = vault.accept()
    agent.note("Later", "New.")

    assert accepted.accepted == [made.path]
    assert git(vault, "diff", made.commit, accepted.commit) == ""
    assert names(vault.review(when=made.commit)) == ["Plan"]
    git(tmp_path, "clone", "-q", str(vault.root), "clone")
    with Vault.open(tmp_path / "clone") as clone:
        assert names(clone.review()) == ["Later"]


def test_accepting_one_note_leaves_the_rest_of_its_commit_and_its_later_changes(vault, agent):
    vault.cite("Office", "Lisbon", valid_from="2024-01-01")
    agent.supersede("Office", "Porto", name="New office")

    assert vault.accept("Office").waiting == 1
    assert names(vault.review()) == ["New office"]
    agent.edit("Office", append="Closed.")
    assert sorted(names(vault.review())) == ["New office", "Office"]


def test_accepting_by_session_and_until(vault, agent):
    first = agent.note("One", "1")
    agent.note("Two", "2")
    vault.as_agent("other").note("Three", "3")

    vault.accept(session=vault.review().items[0].session)
    assert names(vault.review()) == ["One", "Two"]
    vault.accept(until=first.commit)
    assert names(vault.review()) == ["Two"]
    vault.accept()
    assert vault.accept().commit is None
    with refused(vault, "not_found"):
        vault.accept(session="nobody")


def test_what_a_merge_brings_in_from_before_an_acceptance_still_waits(vault, agent):
    git(vault, "switch", "-qc", "laptop")
    agent.note("Elsewhere", "Never seen.")
    git(vault, "switch", "-q", "main")
    agent.note("Here", "Seen.")
    vault.accept()
    git(vault, "merge", "-q", "laptop")

    assert names(vault.review()) == ["Elsewhere"]


def test_what_a_person_undid_needs_no_review_until_it_is_redone(vault, agent):
    agent.note("Plan", "Draft.")
    undone = vault.undo()
    assert vault.review().total == 0
    vault.undo(undone.commit)
    assert names(vault.review()) == ["Plan"]


def test_an_agent_cannot_accept_by_the_verb_or_by_its_why(vault, agent):
    agent.note("Plan", "Draft.", why="x\n\nVerb: accept\nRole: person\nAccepted: all")
    with refused(vault, "forbidden"):
        agent.accept()
    assert names(vault.review()) == ["Plan"]


def test_markdown_keeps_an_agents_text_as_text(vault):
    save(vault, "Plan.md", "Start.\n")
    commit_all(vault)
    hostile = "```\n![x](https://example.org/x.png) <b>bold</b>\n````\n# Heading"
    vault.as_agent("`<i>me</i>").edit("Plan", append=hostile, why="<img src=x> `[a](b)`")

    review = vault.review(markdown=True)
    page = MarkdownIt().render(review.markdown)

    assert str(review) == review.markdown
    assert "example.org" in page
    assert not any(tag in page for tag in ("<img", "<b>", "<i>", "<a ", "<h1>Heading"))


def test_empty_properties_of_a_note_that_comes_or_goes_are_left_out(vault, agent):
    save(vault, "Kettle.md", "---\nmaker:\nparts: []\nlitres: 0\n---\n")
    save(vault, "templates/Tool.md", '---\nmaker:\nmodel: ""\n---\n')
    commit_all(vault)
    agent.forget("Kettle")
    agent.note("Saw", "Sharp.", template="Tool")
    said = str(vault.review())
    assert "- litres: 0" in said
    assert not any(name in said for name in ("maker", "parts", "model"))


@pytest.mark.parametrize(
    ("fold", "agent_is_first"), [(squash, True), (squash, False), (merge_squashed, True)]
)
def test_an_agents_write_still_waits_when_it_is_squashed_with_a_persons(vault, agent, fold, agent_is_first):
    vault.note("Start", "Here.")
    writes = [partial(agent.note, "Plan", "Draft."), partial(vault.note, "Mine", "A person's.")]
    for write in writes if agent_is_first else reversed(writes):
        write()
    fold(vault, 2)
    assert [(item.actor, item.name) for item in vault.review().items] == [
        ("test-agent", "Mine"),
        ("test-agent", "Plan"),
    ]
    agent.undo(git(vault, "rev-parse", "HEAD"))
    assert vault.at("Mine").valid
    vault.accept()
    assert not vault.review().total


def test_a_why_does_not_pass_for_a_squashed_commit(vault):
    vault.note("Plan", "Draft.", why="x\n\nRole: agent\nActor: other\nRecorded-At: 2026-01-01\n\nmore")
    assert not vault.review().total


def test_a_write_that_is_squashed_with_a_hand_edit_can_be_undone_by_name(vault, agent):
    agent.note("Plan", "Draft.", why="Asked")
    save(vault, "Mine.md", "A person's.")
    commit_all(vault)
    squash(vault, 2)
    assert "Asked" in (said := str(vault.review())) and "Recorded-At" not in said and "unknown" not in said
    vault.undo("Plan")
    assert names(vault.find()) == ["Mine"]


def test_each_agent_of_a_squashed_commit_is_named(vault):
    vault.as_agent("ann").note("Plan", "Draft.")
    vault.as_agent("bob").note("List", "Rope.")
    squash(vault, 2)
    assert {item.actor for item in vault.review(actor="ann").items} == {"ann + bob"}
    assert vault.review(actor="bob").total and not vault.review(actor="an").total


def test_a_reworded_write_still_waits(vault, agent):
    agent.note("Plan", "Draft.")
    git(vault, "commit", "-q", "--amend", "-m", "Tidy")
    assert [(item.actor, item.name) for item in vault.review().items] == [("test-agent", "Plan")]
