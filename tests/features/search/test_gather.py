import pytest

from tests.by_hand import save
from tests.features.search.test_search import commit
from vaultkit import VaultError
from vaultkit.core.view import View
from vaultkit.declare.declaration import verb
from vaultkit.features.search import Gathered, gather_passages
from vaultkit.index.text.keywords import Filters

FILLER = "".join(f"Other matter number {number}.\n\n" for number in range(8))
BOAT = (
    f"---\ndate: 2024-05-02\nstatus: open\n---\n# Hull\n{FILLER}The keel bolts were replaced.\n\n{FILLER}"
    f"# Rig\n{FILLER}Was the mast checked?\n\nYes, by Ines.\n\n{FILLER}"
)


def texts(result):
    return "\n".join(item.text for item in result.items)


def test_passages_come_verbatim_in_their_own_order_with_their_headings(vault_of):
    vault = vault_of({"Boat": BOAT, "Bread": "Rye needs a sour."})
    found = vault.gather("who checked the mast and keel?")
    assert [(item.path, item.heading) for item in found.items] == [("Boat.md", "Hull"), ("Boat.md", "Rig")]
    assert all(item.text in BOAT for item in found.items)
    assert "Was the mast checked?\n\nYes, by Ines." in found.items[1].text
    assert str(found).startswith("# Boat · 2024-05-02 · open\n## Hull\n")
    assert len(str(found)) < len(BOAT) / 2


@pytest.mark.parametrize("budget", [50, 300, 4000])
def test_the_reply_keeps_to_the_budget_and_uses_it(vault_of, budget):
    vault = vault_of(
        {f"n{n}": "".join(f"## Час {m}\nКиль {n} {m} {'смола ' * m}\n" for m in range(20)) for n in range(30)}
    )
    found = vault.gather("киль", budget=budget)
    assert 2 * budget < len(str(found).encode()) <= 3 * budget
    assert found.reply(max(8192, found.asked_bytes())) == str(found)


def test_little_is_given_when_little_matches(vault_of):
    vault = vault_of({f"n{n}": f"A starter motor of type {n}. " * 9 for n in range(40)})
    assert len(str(vault.gather("starter motor"))) > 3000
    assert 0 < len(str(vault.gather("how wet is a rye sourdough starter?"))) <= 1500


def test_an_answer_is_reached_across_short_messages(vault_of):
    chat = ["which berth did we get?", "hang on", "looking", "lol", "found it", "B4, by the crane"]
    vault = vault_of({"Chat": "\n\n".join([*chat, *[FILLER] * 3, "Good night."])})
    assert "B4" in texts(vault.gather("berth"))
    assert "night" not in texts(vault.gather("berth"))


def test_a_lead_in_comes_with_the_whole_block_that_it_announces(vault_of):
    vault = vault_of({"a": "To reef the sail:\n\n```\nease, hook\n\nhaul\n```\n\n---\n"})
    assert [item.keys[1:] for item in vault.gather("reef").items] == [()]
    assert texts(vault.gather("reef")).endswith("haul\n```")


@pytest.mark.parametrize("margin", ["", "> "])
@pytest.mark.parametrize("word", ["first", "middle", "last"])
def test_a_part_of_a_long_code_block_is_fenced_on_both_sides(vault_of, margin, word):
    steps = [f"step({number}, 'of a long script')" for number in range(200)]
    lines = ["````python", "first()", *steps[:100], "middle()", *steps[100:], "last()", "````"]
    note = "".join(f"{margin}{line}\n" for line in lines)
    found = vault_of({"Script": note}).gather(word, budget=250)
    fences = [line for line in str(found).splitlines() if "`" in line]
    assert fences == [f"{margin}````python", f"{margin}````"] * len(found.items)
    assert f"{word}()" in texts(found)
    assert all(item.text in note for item in found.items)
    assert len(str(found).encode()) <= 750


def test_a_question_that_misquotes_is_answered_by_its_words(vault_of):
    vault = vault_of({"a": "Ines lent me Riddle of the Sands.", "b": "The sands shift."})
    found = vault.gather('who lent me "The Riddle of Sands"?')
    assert (found.items[0].name, found.notices[0][:26]) == ("a", "No note has what is quoted")
    assert [item.name for item in vault.gather('who lent me "the sands shift"?').items] == ["b"]
    assert not vault.gather('lent "The Riddle of Sands"').items


def test_a_passage_that_two_notes_share_is_given_once(vault_of):
    vault = vault_of({"a": "The keel is iron.", "b": "The  keel is iron.\n"})
    assert len(vault.gather("keel").items) == 1


def test_both_times_the_filters_and_hiding_apply(vault_of):
    vault = vault_of({"Berth": "Our berth is B4.", "Diary/Day": "A secret berth.", "x/y": "berth fees #cost"})
    save(vault, "vaultkit.toml", 'format = 1\n[access]\n"Diary/**" = "hidden"\n')
    then = commit(vault)
    vault.supersede("Berth", "Our berth is C9.", name="Later")
    agent = vault.as_agent()
    assert {item.name for item in agent.gather("berth").items} == {"Later", "y"}
    assert {item.name for item in agent.gather("berth", when=then).items} == {"Berth", "y"}
    assert "NOT VALID" in str(agent.gather("B4", valid_at="any"))
    assert "1 not valid" in str(agent.gather("B4")) and "1 not valid" in str(agent.gather("berth"))
    for narrowed in (agent.gather("berth", tag="cost"), agent.gather("berth", folder="x")):
        assert texts(narrowed) == "berth fees #cost"


def test_a_note_is_also_given_for_its_name_a_property_or_its_day(vault_of):
    vault = vault_of({"Kiln": "Fires at noon.", "b": "---\nauthor: Duarte\n---\n", "2023-02-11": "Snow."})
    assert texts(vault.gather("kiln")) == "Fires at noon."
    assert texts(vault.gather("duarte")) == "author: Duarte"
    assert texts(vault.gather("what happened on 11 February 2023?")) == "Snow."


def test_a_note_that_is_asked_for_by_name_gives_its_properties(vault_of):
    vault = vault_of({
        "Red Harvest": "---\nauthor: Hammett\n---\n",
        "Blue Boat": "---\nbuilder: Duarte\n---\nShe leaks.",
        "Tart": "# Who wrote the recipe\nA neighbour.",
    })  # fmt: skip
    assert vault.gather("who wrote Red Harvest?").items[0].text == "author: Hammett"
    assert texts(vault.gather("who made the Blue Boat?")) == "builder: Duarte\nShe leaks."
    assert texts(vault.gather("leaks")) == "She leaks."


def test_one_line_of_a_long_log_is_found_now_and_in_the_past(vault_of):
    lines = [f"- Entry {number}: wind from the west, and the usual round of work." for number in range(2000)]
    lines[1700] = "- Entry 1700: an otter came aboard, in a wind from the west."
    vault = vault_of({"Log": "\n".join(lines)})
    then = commit(vault)
    save(vault, "Log.md", "\n".join(lines).replace("an otter", "a heron"))
    assert lines[1700] in texts(vault.gather("otter in the wind", when=then, budget=200))
    assert "heron" in texts(vault.gather("heron in the wind", budget=200))
    assert str(vault.gather("otter")) == "No passage matches."


def test_a_budget_out_of_range_is_refused(vault_of):
    with pytest.raises(VaultError, match="budget must be from 1 "):
        vault_of({}).gather("keel", budget=0)


def test_a_caller_can_judge_the_match_pass_over_passages_and_add_core_notes(vault_of):
    vault = vault_of({
        "boat": "---\ntype: initiative\n---\n",
        "a": "---\ninitiatives: [boat]\n---\nThe rope is hemp.",
        "b": "---\nlayer: core\n---\nCoil every rope.",
        "c": "A rope for the garden.",
    })  # fmt: skip

    def recall(prompt, passed_over=()):
        @verb
        def recalled(view: View) -> Gathered:
            filters = Filters(or_core=True)
            return gather_passages(view, prompt, 500, filters, passed_over=passed_over, prose=True)

        return vault.run(recalled, {"initiative": "boat"})

    first = recall("is the -rope hemp?")
    assert ([item.name for item in first.items], first.coverage) == (["a", "b"], 1)
    assert [item.name for item in recall("rope", first.items[0].keys).items] == ["b"]
    assert recall("rewrite the rope parser in Rust " * 500).coverage < 0.2


def test_a_poor_answer_says_that_more_lies_outside_the_initiative(vault):
    vault.note("Parcels", "Parcels leave from the workshop.", initiative="shop")
    vault.note("Lease", "The rent of the workshop rises each January.")
    assert "1 more elsewhere" in str(vault.gather("when does the workshop rent rise?", initiative="shop"))
    assert "elsewhere" not in str(vault.gather("workshop parcels", initiative="shop"))


def test_an_answer_after_a_question_comes_before_a_remark_after_a_statement(vault_of):
    notes = {
        "a": f"{FILLER}We moved berth today.\n\nThe gulls were loud all through the night.",
        "b": f"{FILLER}Which berth is it now?\n\nB4, right by the crane at the far end.",
    }
    reply = texts(vault_of(notes).gather("berth", budget=60))
    assert "B4" in reply
    assert "gulls" not in reply


def test_the_day_that_a_question_names_counts_for_more_than_another_of_its_words(vault_of):
    notes = {f"2024-03-{day}": f"{FILLER}Tide and wind on day {day}." for day in range(10, 20)}
    notes["2024-01-05"] = f"{FILLER}We were aground off the point for hours, until the tide came."
    found = vault_of(notes).gather("how were tide and wind on 5 January 2024?", budget=40)
    assert "aground" in texts(found)


@pytest.mark.parametrize("between", [" ", "\n\n"])
def test_a_passage_is_given_from_the_middle_of_a_very_long_line(vault_of, between):
    lines = [" ".join(f"Remark {line}-{number} was made." for number in range(300)) for line in range(5)]
    lines[3] = lines[3].replace("Remark 3-200 was made.", "The walrus sang.")
    (item,) = vault_of({"Transcript": between.join(lines)}).gather("walrus").items
    assert "The walrus sang." in item.text
    assert item.text.startswith("Remark")
    assert item.text.endswith("made.")
