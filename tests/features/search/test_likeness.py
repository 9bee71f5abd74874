import pytest

from tests.by_hand import save

NOTES = {
    "Office": "Lisbon",
    "Night train": "The night train to the coast leaves at nine.",
    "Old train": "---\nvalid_to: 2020-01-01\n---\nThe night train to the coast leaves at eight.",
    "Meeting 2026-03-01": "We chose the blue tiles.",
    "Coast walk": "Pack water, a map and a hat for the walk along the coast.",
}


@pytest.mark.parametrize(
    ("title", "body", "expected"),
    [
        ("Office in Porto", "Porto", ["Office"]),
        ("Train time", "The night train to the coast now leaves at ten.", ["Night train"]),
        ("Meeting 2026-03-02", "Budget approved.", []),
        ("Twine", "Buy twine at the coast.", []),
    ],
)
def test_a_capture_names_the_note_that_it_seems_to_update(vault, title, body, expected):
    for name, text in NOTES.items():
        save(vault, f"{name}.md", text)
    notices = vault.episode(title, body).notices
    assert [notice.split('"')[1] for notice in notices if "use supersede" in notice] == expected


def test_the_note_is_found_behind_many_that_no_search_has_seen_yet(vault):
    vault.episode("Night train", NOTES["Night train"])
    for number in range(60):
        save(vault, f"Filler {number}.md", "Clay")
    written = vault.episode("Departure", "The night train to the coast now leaves at ten.")
    assert any('updates "Night train", use supersede' in notice for notice in written.notices)
