"""Checkboxes as the Tasks plugin reads and writes them."""

import json
import re
import shutil
from datetime import UTC, datetime

import pytest

from tests.by_hand import read, refused, save
from vaultkit import Vault


@pytest.fixture(autouse=True)
def first_of_march(vault):
    vault.workspace.clock = datetime(2031, 3, 1, 12, tzinfo=UTC).timestamp
    save(vault, "vaultkit.toml", 'format = 1\ntimezone = "UTC"\n')


def plugin(vault, **settings):
    save(vault, ".obsidian/plugins/obsidian-tasks-plugin/data.json", json.dumps(settings))


def texts(vault, *status, **filters):
    return [each.text for each in vault.tasks(*status, **filters).items]


def test_only_x_is_done_until_the_plugins_settings_say_otherwise(vault):
    save(
        vault,
        "Boat.md",
        "".join(f"- [{mark}] {word}\n" for mark, word in zip(" />?-x", "abcdef", strict=True)),
    )
    assert [texts(vault, each) for each in ("open", "cancelled", "done")] == [list("abcd"), ["e"], ["f"]]
    assert "\n[/] b\n[>] c\n" in str(vault.tasks())
    custom = [{"symbol": ">", "type": "DONE"}, {"symbol": "?", "type": "NON_TASK"}]
    plugin(vault, statusSettings={"customStatuses": custom})
    assert [texts(vault, each) for each in ("open", "done", "all")] == [list("ab"), list("cf"), list("abcef")]
    assert vault.awake().left_out.get("tasks", 0) == 0
    with refused(vault, "usage", "statuses"):
        vault.done("Boat", "d")
    save(vault, ".obsidian/community-plugins.json", "[]")
    assert texts(vault) == list("abcd")


def test_the_global_filter_picks_tasks_and_is_written_into_new_ones(vault):
    save(vault, "Boat.md", "- [ ] Socks\n- [ ] #task Caulk\n")
    plugin(vault, globalFilter="#task", setCreatedDate=True)
    vault.task("Paint", "3d", "Boat")
    assert texts(vault) == ["#task Paint ➕ 2031-03-01 📅 2031-03-04", "#task Caulk"]
    vault.done("Boat", "socks")
    vault.done("Boat", "caulk", cancel=True)
    assert read(vault, "Boat.md").startswith("- [x] Socks\n- [-] #task Caulk ❌ 2031-03-01\n")


def test_both_formats_give_the_same_fields(vault):
    emoji = "a ⏫ 🔁 every day 🛫 2031-01-01 ⌛ 2031-01-02 🗓️ 2031-01-03 `📅 1999-01-01`"
    fields = "a [priority:: high] [repeat:: every day] (start:: 2031-01-01)"
    fields += " [scheduled::2031-01-02] [Due:: 2031-01-03]"
    save(vault, "Boat.md", f"- [ ] {emoji}\n- [ ] {fields}\n")
    one, other = vault.tasks().items
    assert one.fields == other.fields
    assert (len(one.fields), one.due, one.overdue) == (5, other.due, True)


@pytest.mark.parametrize(
    ("rule", "due", "following"),
    [
        ("every week", "2026-01-03", "2026-01-10"),
        ("every 10 days when done", "2026-01-03", "2031-03-11"),
        ("every weekday", "2026-01-02", "2026-01-05"),
        ("every Sunday", "2026-01-04", "2026-01-11"),
        ("every week on Tuesday, Friday", "2026-01-06", "2026-01-09"),
        ("every 3 weeks on Friday", "2026-01-02", "2026-01-23"),
        ("every month", "2026-01-31", "2026-02-28"),
        ("every year", "2028-02-29", "2029-02-28"),
        ("every month on the 31st", "2026-01-31", "2026-03-31"),
        ("every month on the last", "2026-02-28", "2026-03-31"),
        ("every month on the 2nd last Friday", "2026-01-23", "2026-02-20"),
        ("every 6 months on the 2nd Wednesday", "2026-01-14", "2026-07-08"),
        ("every April and December on the 1st and 24th", "2026-04-24", "2026-12-01"),
    ],
)
def test_a_recurring_task_gets_its_next(vault, rule, due, following):
    save(vault, "Ferns.md", f"- [ ] Water 🔁 {rule} 📅 {due}\n")
    vault.done("Ferns", "water")
    assert (
        read(vault, "Ferns.md")
        == f"- [ ] Water 🔁 {rule} 📅 {following}\n- [x] Water 🔁 {rule} 📅 {due} ✅ 2031-03-01\n"
    )


def test_the_next_one_keeps_its_distances_and_format_but_no_id(vault):
    plugin(vault, taskFormat="dataview", recurrenceOnNextLine=True)
    task = "Mow [repeat:: every 2 weeks] [scheduled:: 2026-10-28] [due:: 2026-10-30] [id:: a1]"
    save(vault, "Lawn.md", f"> 1. [/] {task} ^mow\r\n")
    vault.done("Lawn", "Mow")
    assert read(vault, "Lawn.md") == (
        f"> 1. [x] {task}  [completion:: 2031-03-01] ^mow\r\n"
        "> 1. [ ] Mow [repeat:: every 2 weeks] [scheduled:: 2026-11-11] [due:: 2026-11-13]\r\n"
    )


@pytest.mark.parametrize(
    "rest", ["every blue moon 📅 2026-01-03", "every day 📅 2026-02-30", "every day for 3 times"]
)
def test_a_rule_that_cannot_be_read_gets_a_notice(vault, rest):
    save(vault, "Ferns.md", f"- [ ] Water 🔁 {rest}\n")
    assert "No next one" in str(vault.done("Ferns", "water"))
    assert texts(vault) == []


def test_a_task_that_asks_for_it_is_removed_when_done(vault):
    save(vault, "Ferns.md", "- [ ] Water 🔁 every day 🏁 delete 📅 2026-01-03\n")
    vault.done("Ferns", "water")
    assert read(vault, "Ferns.md") == "- [ ] Water 🔁 every day 🏁 delete 📅 2026-01-04\n"


def test_completed_and_cancelled_task_notes_are_closed(vault):
    for status in ("Completed", "cancelled", "waiting"):
        save(vault, f"{status}.md", f"---\ntype: task\nstatus: {status}\ndue: 2020-01-01\n---\n{status}\n")
    assert [(each.text, each.overdue) for each in vault.tasks("all").items] == [
        ("Completed", False), ("cancelled", False), ("waiting", True),
    ]  # fmt: skip
    assert texts(vault) == ["waiting"]
    assert vault.done("Completed").commit is None


def test_a_deadline_is_a_date_in_the_format_that_the_vault_uses(vault):
    save(vault, "Old.md", "- [ ] Oil 📅 2031-05-01\n")
    vault.task("Sand", "3d", "@today")
    assert "no time" in str(vault.task("Ring", "2031-04-01T09:30", "@today"))
    assert read(vault, "2031-03-01.md") == "- [ ] Sand 📅 2031-03-04\n- [ ] Ring 📅 2031-04-01\n"
    assert "due: 2031-03-08\n" in read(vault, vault.task("Paint", "1w").path)


def test_filters_and_subtasks(vault):
    save(
        vault,
        "Boat/Refit.md",
        "# Hull\n- [x] Strip #yard/dry\n\t- [ ] Sand 📅 2031-02-28\n\t\t- [ ] Buy #Yard\n",
    )
    save(vault, "House.md", "---\ntags: [yard]\n---\n- [ ] Rake 📅 2031-03-01\n")
    assert texts(vault, folder="boat") == texts(vault, name="Refit") == ["Sand 📅 2031-02-28", "Buy #Yard"]
    assert texts(vault, "all", tag="#yard") == ["Rake 📅 2031-03-01", "Strip #yard/dry", "Buy #Yard"]
    assert texts(vault, due_before="today") == texts(vault, due_before="now") == ["Sand 📅 2031-02-28"]
    assert len(texts(vault, due_before="7d")) == 2
    assert str(vault.tasks(name="Refit")) == (
        "2 of 2 (1 overdue)\nIn Refit:\n"
        "[ ] Sand 📅 2031-02-28 · under Strip #yard/dry · OVERDUE\n  [ ] Buy #Yard"
    )
    assert [(each.parent_line, each.heading) for each in vault.tasks(name="Refit").items] == [
        (2, "Hull"),
        (3, "Hull"),
    ]
    with refused(vault, "not_found", "Baot"):
        vault.tasks(folder="Baot")


def test_twin_checkboxes_are_a_tie_that_a_line_settles(vault):
    save(vault, "List.md", "# Mon\n- [ ] Call\n# Tue\n- [ ] Call\n")
    with refused(vault, "ambiguous", "line 4, under Tue"):
        vault.done("List", "Call")
    vault.done("List", "line 4")
    assert read(vault, "List.md") == "# Mon\n- [ ] Call\n# Tue\n- [x] Call\n"


def plainly_read(root):
    for file in root.rglob("*.md"):
        fence = None
        for number, line in enumerate(file.read_text(encoding="utf-8").split("\n"), 1):
            bare = line.lstrip("> \t")
            if fence:
                fence = None if bare.strip().startswith(fence) and not bare.strip("` ") else fence
            elif opening := re.match("(`{3,})[^`]*$", bare):
                fence = opening[1]
            elif box := re.match(r"(?:[-*+]|\d+\.) +\[(.)\] +(\S.*)", bare):
                status = {"x": "done", "X": "done", "-": "cancelled"}.get(box[1], "open")
                due = re.search(r"(?:[📅📆🗓]\ufe0f?|\[due::) *(\d{4}-\d\d-\d\d)", box[2])
                yield file.relative_to(root).as_posix(), number, box[1], status, due and due[1]


def test_the_tasks_of_the_dataview_vault_agree_with_a_plain_reading(dataview_vault, tmp_path):
    with Vault.open(shutil.copytree(dataview_vault, tmp_path / "copy")) as vault:
        vault.run("init")
        found = {(e.path, e.line, e.mark, e.status, e.due and e.due[:10]) for e in vault.tasks("all").items}
    assert found == set(plainly_read(dataview_vault))
    assert len(found) > 500


def test_a_deadline_that_tasks_does_not_read_is_named(vault):
    save(vault, "School.md", "- [ ] Essay [duedate:: 2020-01-01]\n")
    assert "1 task with a `duedate`" in str(vault.tasks(due_before="today"))


def test_closed_twins_are_a_tie_only_if_one_would_change(vault):
    save(vault, "List.md", twins := "- [x] Call\n- [x] Call\n")
    with refused(vault, "ambiguous", "line 2"):
        vault.done("List", "Call", cancel=True)
    vault.done("List", "Call")
    assert read(vault, "List.md") == twins
