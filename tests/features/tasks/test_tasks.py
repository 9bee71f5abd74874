import random
from datetime import UTC, datetime

import pytest

from tests.by_hand import read, refused, save


@pytest.fixture(autouse=True)
def first_of_march(vault):
    vault.workspace.clock = datetime(2031, 3, 1, 12, tzinfo=UTC).timestamp
    save(vault, "vaultkit.toml", 'format = 1\ntimezone = "UTC"\n')


def listed(vault, *status):
    return [(each.text, each.due and each.due[:10], each.overdue) for each in vault.tasks(*status).items]


def test_notes_and_checkboxes_are_listed_together_by_due_date(vault):
    vault.task("Sand the door", "3d")
    vault.task("Buy twine")
    save(vault, "Tax.md", "---\ntype: Task\ndue: 28 February 2031\n---\nFile it\n")
    save(vault, "List.md", "- [ ] Oil 📅 2031-03-01\n- [x] Paint\n\n```\n- [ ] An example\n```\n")
    assert listed(vault) == [
        ("File it", "2031-02-28", True),
        ("Oil 📅 2031-03-01", "2031-03-01", False),
        ("Sand the door", "2031-03-04", False),
        ("Buy twine", None, False),
    ]
    vault.done("Tax")
    assert listed(vault, "done") == [("File it", "2031-02-28", False), ("Paint", None, False)]
    assert vault.done("Tax").commit is None


def test_into_appends_a_checkbox_and_item_ticks_it(vault):
    save(vault, "List.md", "- [ ] Oil\r\n")
    vault.task("Oil the\nhinge", "2031-04-01", "List")
    vault.done("List", "oil")
    assert read(vault, "List.md") == "- [x] Oil\r\n- [ ] Oil the hinge [due:: 2031-04-01]\r\n"
    assert listed(vault) == [("Oil the hinge [due:: 2031-04-01]", "2031-04-01", False)]
    assert vault.done("List", "Oil").commit is None


def test_done_never_guesses(vault):
    save(vault, "List.md", "- [ ] Call Ana\n- [ ] Call Bo\n")
    with refused(vault, "ambiguous", "Call Ana .line 1.; Call Bo"):
        vault.done("List", "call")
    with refused(vault, "not_found", "Call Ana"):
        vault.done("List", "write")
    with refused(vault, "usage", "Give item"):
        vault.done("List")


def test_a_task_that_could_not_be_read_back_is_refused(vault):
    save(vault, "Code.md", "```\nopen\n")
    with refused(vault, "format", "code block"):
        vault.task("Lost", into="Code")
    with refused(vault, "usage", "soon"):
        vault.task("Lost", "soon")


def test_a_daily_note_is_made_from_its_template_and_named_by_its_day(vault):
    save(
        vault,
        ".obsidian/daily-notes.json",
        '{"folder":"Days/","format":"YYYY/MMM D","template":"templates/Day"}',
    )
    save(vault, "templates/Day.md", "# {{date:dddd}}\n")
    with refused(vault, "not_found", "Days/2031/Mar 1"):
        vault.at("@today")
    assert vault.task("Water", into="@today").path == "Days/2031/Mar 1.md"
    vault.done("@2031-03-01", "water")
    assert vault.at("@today").body == "# Saturday\n\n- [x] Water\n"
    assert vault.edit("@yesterday", append="Rain.").path == "Days/2031/Feb 28.md"
    assert vault.at("@yesterday").body == "# Friday\n\nRain.\n"


@pytest.mark.parametrize("seed", range(3))
def test_a_briefing_shows_the_head_of_the_list_and_counts_the_rest(vault, seed):
    rng = random.Random(seed)

    def due(prefix):
        return f"{prefix}2031-02-{rng.randint(1, 28):02}" if rng.random() < 0.15 else ""

    for number in range(40):
        kind = rng.choice(["type: task", "type: task\nstatus: done", "type: note"])
        boxes = [f"- [{rng.choice('  x')}] Box {box} {due('📅 ')}\n" for box in range(rng.randint(0, 2))]
        save(
            vault, f"{number}.md", f"---\n{kind}\ninitiatives: [Shed]\n{due('due: ')}\n---\n{''.join(boxes)}"
        )
    everything = [(each.path, each.line) for each in vault.tasks().items]
    briefing = vault.awake(8000, initiative="Shed")
    shown = [(each.path, each.line) for each in briefing.tasks]
    dated = [(each.path, each.line) for each in vault.tasks().items if each.due]
    assert shown[: len(dated)] == dated[:15]
    assert len(set(shown) & set(everything)) == 15
    assert briefing.left_out["tasks"] == len(everything) - 15
    assert [each.open_tasks for each in vault.initiatives().items] == [len(everything)]


def test_a_checkbox_outside_the_initiative_can_be_found_again(vault):
    vault.note("Jobs", "", initiative="boat")
    assert vault.task("Paint", into="Jobs", initiative="boat").notices == ()
    assert 'outside "boat"' in str(vault.task("Ring", into="@2026-03-01", initiative="boat"))
    assert vault.tasks(name="@2026-03-01", initiative="boat").total == 1


def test_a_task_is_due_on_a_weekday(vault):
    vault.workspace.clock = lambda: 1_773_144_000  # Tuesday, 10 March 2026
    made = vault.task("Pay the rent", due="friday")
    assert vault.at(made.path).properties["due"] == "2026-03-13"
    assert "2026-03-16" in vault.task("Call Ann", due="next monday", into=made.path).notices[0]
    assert "2026-03-16" in vault.at(made.path).body
    assert [each.due[:10] for each in vault.tasks(due_before="saturday").items] == ["2026-03-13"]
