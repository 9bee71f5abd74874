import json

import pytest

from tests.benchmarks.advice import hinted
from tests.by_hand import names, save
from tests.features.search.pairs import TUNING, pairs
from vaultkit.notes.repeats import content, relation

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


@pytest.mark.parametrize(
    ("old", "new", "speaks"),
    [
        (("Dune", "Loved it."), ("Dune Messiah", "Sequel."), False),
        (("Dune", "Loved it."), ("Dune Messiah", "Loved it."), False),
        (("2026-12-29", "Dentist at 10."), ("2026-12-29 Dentist", "Dentist at 10."), False),
        (("Rent", "The rent is 900 euros."), ("Flat", "The rent is 950 euros."), True),
        (("Kaffee", "Katrin trinkt Kaffee."), ("Getränke", "Katrin trinkt keinen Kaffee."), True),
        (("住址", "小王住在北京。"), ("新家", "小王住在上海。"), True),
    ],
)
def test_the_hint_is_for_an_update_and_not_for_a_like_name(vault, old, new, speaks):
    vault.note(*old)
    assert bool(hinted(vault.note(*new))) == speaks


def test_the_call_in_the_hint_leaves_the_new_fact_once(vault):
    vault.jot("The rent is 900 euros.")
    [hint] = hinted(vault.jot("The rent is 950 euros."))
    call = json.loads(hint[hint.index("{") : hint.rindex("}") + 1])
    vault.call(call["verb"], call["args"])
    assert names(vault.search("rent")) == ["The rent is 950 euros"]


def test_a_fact_about_the_past_updates_nothing(vault):
    vault.jot("The rent is 900 euros.")
    assert not hinted(vault.jot("The rent is 700 euros.", valid_to="2020-01-01"))


def test_the_rules_hold_on_the_pairs_that_they_were_tuned_on():
    def said(name, body):
        return content(name or body.rstrip(".。"), {}, body)

    rows = [(is_update, relation(said(*old), said(*new))) for is_update, old, new in pairs(TUNING)]
    spoken = [is_update for is_update, how in rows if how]
    assert sum(spoken) >= 0.95 * len(spoken)
    assert sum(spoken) >= 0.95 * sum(is_update for is_update, _ in rows)
