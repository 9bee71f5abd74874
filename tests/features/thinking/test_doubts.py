import time

import pytest

from tests.by_hand import names, read, refused, save


@pytest.fixture(autouse=True)
def fare(vault):
    save(vault, "vaultkit.toml", 'format = 1\ntimezone = "Asia/Tokyo"\n')
    save(vault, "Fare.md", "---\nprotected: true\n---\nA ticket costs 4.\n")


def test_a_review_shows_everywhere_and_never_changes_the_note(vault, agent):
    before = read(vault, "Fare.md")
    assert agent.flag("Fare", "The sign says 5.").commit
    assert vault.at("Fare").under_review
    assert vault.search("ticket").items[0].under_review
    assert vault.awake().reviews[0].remark == "doubt: The sign says 5."
    vault.workspace.clock = lambda: time.time() + 3600
    closed = agent.close_review("Fare", "The sign is for bicycles.")
    assert not vault.at("Fare").under_review
    assert vault.at("Fare", valid_at="30m").under_review
    assert names(vault.walk(closed.path, depth=1)) == ["Fare", "The sign says 5"]
    assert read(vault, "Fare.md") == before
    assert agent.close_review("Fare").commit is None


def test_doubts_written_by_hand_are_closed_too(vault):
    save(vault, "A.md", '---\ncontradicts: "[[Fare]]"\n---\n')
    save(vault, "B.md", "- [contradicts:: [[Fare]]] [weight:: 0.9] [link_from:: 2020-01-01]\n")
    save(vault, "C.md", "contradicts:: [[Fare]]\n")
    assert vault.at("Fare").under_review
    assert vault.close_review("Fare").paths == ["A.md", "B.md", "C.md"]
    assert not vault.at("Fare").under_review
    assert vault.between("B", "Fare", valid_at="2021-01-01").items[0].weight == 0.9


def test_a_doubt_inside_a_sentence_is_not_rewritten(vault):
    save(vault, "A.md", "I think this [contradicts:: [[Fare]]] somehow.\n")
    with refused(vault, "conflict", "inside a sentence"):
        vault.close_review("Fare")


def test_resolve_takes_over_from_now(vault):
    vault.episode("Which pier", "North or south?")
    vault.cite("South pier", "Always the south one.", valid_from="2020-01-01")
    vault.resolve("Which pier", "South pier")
    assert not vault.at("Which pier").valid
    assert vault.at("Which pier", valid_at="1d").name == "Which pier"
    assert vault.resolve("Which pier", "South pier").commit is None
    with refused(vault, "conflict", "cycle"):
        vault.resolve("South pier", "Which pier")


def test_resolving_the_doubt_ends_the_review(vault, agent):
    doubt = agent.flag("Fare", "The sign says 5.").path
    agent.cite("Sign", "It is for bicycles.")
    assert agent.resolve("Fare", "Sign").proposal
    agent.resolve(doubt, "Sign")
    assert not vault.at("Fare").under_review
