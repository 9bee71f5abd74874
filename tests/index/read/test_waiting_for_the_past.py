import pytest

from tests.by_hand import commit_all, read, save
from vaultkit import Vault


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    """Notes whose order by age is not their order by path."""
    with Vault.open(tmp_path_factory.mktemp("story") / "vault") as vault:
        vault.workspace.clock = lambda: 1_780_000_000
        vault.note("Zebra", "The tide turns at noon in the outer harbour.")
        for name in ("Yacht", "Mast"):
            vault.note(name, "- [x] rig it\n- [ ] sail it\n\nThe tide turns at noon in the outer harbour.")
            vault.link(name, "Zebra", edge_type="supersedes")
        vault.note("Keel", "It is sound.")
        for name in ("Rot", "Worm"):
            vault.note(name, f"{name} was found.")
            vault.link(name, "Keel", edge_type="contradicts")
        path = vault.at("Keel").path
        save(vault, "A copy.md", read(vault, path))
        commit_all(vault)
        yield vault


@pytest.mark.parametrize(
    ("verb", "arguments"),
    [
        *((verb, {}) for verb in ("awake", "overview", "lint", "reflect", "recent", "tasks")),
        ("tasks", {"status": "done"}),
        ("history", {"name": "Yacht"}),
    ],
)
def test_the_first_answer_of_a_new_index_is_the_answer_with_all_history(story, monkeypatch, verb, arguments):
    story.recent()
    expected = story.call(verb, arguments)
    monkeypatch.setattr("vaultkit.index.indexer._COMMITS_AT_ONCE", 2)
    story.workspace.discard_sidecar()
    assert "the past is read when needed" in story.status().index
    assert story.call(verb, arguments) == expected
