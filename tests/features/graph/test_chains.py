import pytest

from tests.by_hand import names, read, refused, save


@pytest.fixture(autouse=True)
def line(vault):
    for name, text in {
        "A": "causal:: [[B]]",
        "B": "",
        "C": "[[B]]",
        "D": "[[C]]",
        "E": "[[B]]",
        "Z": "",
    }.items():
        save(vault, f"{name}.md", text)


def test_a_chain_reads_well_and_is_saved_once(vault):
    saved = vault.chain("A", "C", "Trail", "Why:\n1. see [[Z]]")
    assert vault.at("Trail").body == (
        "> Why:\n> 1. see [[Z]]\n\n1. [[A]]\n2. [[B]] (↓ causal)\n3. [[C]] (↑ refers to)\n"
    )
    trail = vault.read_chain("Trail")
    assert (trail.summary, names(trail), trail.notices) == ("Why:\n1. see [[Z]]", ["A", "B", "C"], ())
    again = vault.chain("A", "C", "Other")
    assert (again.path, again.commit) == (saved.path, None)
    assert (names(vault.chains("B")), names(vault.chains("Z"))) == (["Trail"], [])


def test_no_path_leads_through_a_chain(vault):
    vault.chain("A", "D")
    assert names(vault.path("A", "D")) == ["A", "B", "C", "D"]
    assert names(vault.path("From A to D", "D")) == ["From A to D", "D"]


def test_rechain_refreshes_and_extends_and_keeps_what_a_person_wrote(vault):
    save(
        vault,
        "Trail.md",
        "---\ntype: chain\n---\nMine.\n\n- [[A]] starts it\n  really\n- [[B|bee]]\n- [[C]]\n\nEnd.\n",
    )
    assert vault.rechain("Trail").commit is None
    vault.rechain("Trail", "E")
    assert read(vault, "Trail.md").endswith(
        "Mine.\n\n1. [[A]] starts it\n  really\n2. [[B|bee]]\n3. [[E]] (↑ refers to)\n\nEnd.\n"
    )
    vault.link("A", "E", strong=True)
    vault.rechain("Trail")
    assert names(vault.read_chain("Trail")) == ["A", "E"]


def test_a_chain_follows_a_rename_and_names_a_lost_step(vault):
    vault.chain("A", "D", "Trail")
    vault.revise("B", rename="Bee")
    vault.forget("C")
    trail = vault.read_chain("Trail")
    assert names(trail) == ["A", "Bee", "D"]
    assert '"C" leads to no note' in trail.notices[0]


def test_what_cannot_be_a_chain_is_refused(vault):
    vault.chain("A", "B", "Short")
    vault.chain("A", "C", "Long")
    with refused(vault, "exists", "Long"):
        vault.rechain("Short", "C")
    with refused(vault, "not_found", "No edges"):
        vault.chain("A", "Z")
    with refused(vault, "usage", "two ends"):
        vault.chain("A", "A")
    with refused(vault, "usage", "not a chain"):
        vault.read_chain("A")
