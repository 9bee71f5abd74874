import pytest

from vaultkit.core.creation import make_vault
from vaultkit.core.view import View
from vaultkit.core.workspace import Workspace
from vaultkit.features.search.likeness import similar

NOTES = {
    "Office": "Lisbon",
    "Night train": "The night train to the coast leaves at nine.",
    "Old train": "---\nvalid_to: 2020-01-01\n---\nThe night train to the coast leaves at eight.",
    "Meeting 2026-03-01": "We chose the blue tiles.",
    "Coast walk": "Pack water, a map and a hat for the walk along the coast.",
}


@pytest.mark.parametrize("flushed", [True, False])
@pytest.mark.parametrize(
    ("title", "body", "expected"),
    [
        ("Office in Porto", "Porto", ["Office"]),
        ("Train time", "The night train to the coast now leaves at ten.", ["Night train"]),
        ("Meeting 2026-03-02", "Budget approved.", []),
        ("Twine", "Buy twine at the coast.", []),
        ("", "", []),
    ],
)
def test_updates_and_near_copies_are_found_without_a_flush(tmp_path, flushed, title, body, expected):
    make_vault(tmp_path, own_repo=True)
    for name, text in NOTES.items():
        (tmp_path / f"{name}.md").write_text(text)
    workspace = Workspace(tmp_path)
    with workspace.reading() as index:
        indexed = index.text_index(flush=flushed).snapshot.reader.searcher.num_docs
        view = View.at(workspace, index, None, None, None, False)
        assert [node.name for node in similar(view, title, body, 3)] == expected
        assert (
            index.text_index(flush=False).snapshot.reader.searcher.num_docs == indexed == len(NOTES) * flushed
        )
    workspace.close()
