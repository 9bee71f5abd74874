"""The settings of Obsidian and its plugins: periodic notes, templates, and what a second device knows."""

import json
from datetime import UTC, datetime

import pytest

from tests.by_hand import git, read, save
from vaultkit import Vault

TUESDAY = datetime(2026, 12, 29, 12, tzinfo=UTC).timestamp
PERIODIC = "plugins/periodic-notes/data.json"


@pytest.fixture(autouse=True)
def on_a_tuesday(vault):
    vault.workspace.clock = TUESDAY
    save(vault, "vaultkit.toml", 'format = 1\ntimezone = "UTC"\n')


def setting(vault, file, folder=".obsidian", /, **values):
    save(vault, f"{folder}/{file}", json.dumps(values))


def appended(vault, name):
    return vault.edit(name, append="Rain.").path


def test_periodic_notes_come_before_daily_notes_in_both_versions_of_its_settings(vault):
    setting(vault, "daily-notes.json", folder="Daily")
    setting(vault, PERIODIC, daily={"enabled": False, "folder": "Journal"})
    assert appended(vault, "@today") == "Daily/2026-12-29.md"
    setting(vault, PERIODIC, daily={"enabled": True, "folder": "Journal/", "format": ""})
    assert appended(vault, "@today") == "Journal/2026-12-29.md"
    work = {
        "id": "Work",
        "week": {
            "enabled": True,
            "folder": "W",
            "format": "GGGG-[W]WW",
            "templatePath": "T.md",
        },
    }
    setting(vault, PERIODIC, activeCalendarSet="Work", calendarSets=[{"id": "Home"}, work])
    save(vault, "T.md", "{{monday:D}} to {{sunday:D}}, {{date+1w:MM-DD}}\n")
    names = ("@this-week", "@2026-W01", "@last-month", "@next quarter", "@2025")
    assert [appended(vault, name) for name in names] == [
        "W/2026-W53.md", "W/2026-W01.md", "2026-11.md", "2027-Q1.md", "2025.md",
    ]  # fmt: skip
    assert read(vault, "W/2026-W53.md").startswith("28 to 3, 01-04\n")


@pytest.mark.parametrize(
    ("format", "existing", "tomorrow"),
    [
        ("YYYY-MM-DD dddd", "2026-12-29 Dienstag", "2026-12-30 Mittwoch"),
        (
            "YYYY/MM-MMMM/YYYY-MM-DD ddd",
            "2026/12-décembre/2026-12-29 mar.",
            "2026/12-décembre/2026-12-30 mer.",
        ),
        ("D MMMM YYYY", "29 декабря 2026", "30 декабря 2026"),
        ("YYYY年M月D日 dddd", "2026年12月29日 火曜日", "2026年12月30日 水曜日"),
        ("MMMM Do, YYYY", "December 29th, 2026", "December 30th, 2026"),
        ("YYYY-MM-DD", "Old/2026-12-29", "2026-12-30"),
    ],
)
def test_a_day_has_one_note_whatever_its_language(vault, format, existing, tomorrow):
    setting(vault, "daily-notes.json", folder="Days", format=format)
    save(vault, f"Days/{existing}.md", "Sun.\n")
    assert appended(vault, "@today") == f"Days/{existing}.md"
    assert appended(vault, "@tomorrow") == f"Days/{tomorrow}.md"


def test_weeks_are_counted_as_in_the_language(vault):
    assert appended(vault, "@week") == "2027-W01.md"
    setting(vault, "plugins/calendar/data.json", localeOverride="de")
    assert appended(vault, "@week") == "2026-W53.md"


@pytest.mark.parametrize("broken", ["{", "[]", '{"folder": 7, "format": null}', "\udcff"])
def test_broken_settings_state_nothing(vault, broken):
    for file in ("daily-notes.json", "app.json", "templates.json", PERIODIC):
        save(vault, f".obsidian/{file}", broken.encode(errors="surrogateescape"))
    assert appended(vault, "@today") == "2026-12-29.md"


def test_a_clone_knows_the_settings_of_a_config_folder_with_another_name(tmp_path):
    with Vault.open(tmp_path / "first") as first:
        setting(first, PERIODIC, ".desk", daily={"enabled": True, "folder": "Journal"})
        setting(first, "plugins/obsidian-tasks-plugin/data.json", ".desk", globalFilter="#t")
        setting(first, "plugins/templater-obsidian/data.json", ".desk", templates_folder="Forms")
        save(first, "Forms/Day.md", "- [ ] #t Stretch\n")
        first.run("init")
        setting(first, PERIODIC, ".desk", daily={"enabled": True, "folder": "Log"})
        assert first.run("snapshot").paths == ["vaultkit.toml"]
    git(tmp_path, "clone", "-q", "first", "second")
    with Vault.open(tmp_path / "second") as second:
        assert second.task("Oil", "2031-01-02", "@2031-01-01").path == "Log/2031-01-01.md"
        assert [each.text for each in second.tasks().items] == ["#t Oil 📅 2031-01-02"]
        assert second.run("snapshot").commit is None


@pytest.mark.parametrize(
    ("command", "written"),
    [
        ("<% tp.file.title %> in <%tp.file.folder()%>", "2026-12-28 in Days"),
        ("<% tp.date.now() %> <% tp.date.tomorrow('ddd') %>", "2026-12-29 Wed"),
        ('<% tp.date.now("D.M.", -7) %> <% tp.date.now("MMMM", "P-1M") %>', "22.12. November"),
        ('[[<% tp.date.now("YYYY-MM-DD", -1, tp.file.title, "YYYY-MM-DD") %>]]', "[[2026-12-27]]"),
        (
            '<% moment(tp.file.title, "YYYY-MM-DD").add(1, "months").endOf("month").format("LL") %>',
            "January 31, 2027",
        ),
        ('<% tp.date.weekday("D", 1) %> <% tp.file.creation_date() %>', "28 2026-12-29 12:00"),
        ("a\n<%- tp.file.cursor(1) -%>\nb  <%_ '+' _%>\n\nc", "ab+c"),
        ("<%+ tp.file.last_modified_date() %>", "<%+ tp.file.last_modified_date() %>"),
    ],
)
def test_templaters_commands_are_filled_in(vault, command, written):
    setting(vault, "daily-notes.json", folder="Days", template="templates/Day")
    save(vault, "templates/Day.md", f"{command}\n")
    assert vault.edit("@yesterday", append="Rain.").notices == ()
    assert read(vault, "Days/2026-12-28.md") == f"{written}\n\nRain.\n"


def test_other_code_is_left_out_with_a_notice_and_a_title_stays_text(vault):
    rule = {"folder": "Trips", "template": "Forms/Trip.md"}
    templater = {"templates_folder": "Forms", "trigger_on_file_creation": True, "folder_templates": [rule]}
    setting(vault, "plugins/templater-obsidian/data.json", **templater)
    save(
        vault,
        "Forms/Trip.md",
        '<%*\nawait tp.file.move("x")\n%>\n---\nname: <% tp.file.title %>\n---\n<% open("x") %>\n',
    )
    made = vault.note("Skye: <% 1 %>", "Wet.", folder="Trips/2026")
    assert 'tp.file.move("x")' in str(made)
    note = vault.at(made.path)
    assert (note.properties["name"], note.body.strip()) == ("Skye: <% 1 %>", "Wet.")


def test_excluded_files_rank_last(vault):
    for path in ("Archive/Mast.md", "Ältere/Mast.md", "Old draft.md"):
        save(vault, path, "Mast, mast, mast.\n")
    save(vault, "Boat.md", "Among many other things, it has a mast.\n")
    setting(vault, "app.json", userIgnoreFilters=["archive/", "Ältere/", "/DRAFT\\.md$/", "/(/"])
    assert (vault.search("mast", limit=1).items[0].path, vault.search("mast").total) == ("Boat.md", 4)


def test_only_the_text_of_a_drawing_is_searched(vault):
    data = '%%\n## Drawing\n```json\n{"backgroundColor": "transparent"}\n```\n%%\n'
    text = "---\nexcalidraw-plugin: parsed\n---\n# Excalidraw Data\n## Text Elements\nRudder ^aB3dE6gH\n\n"
    save(vault, "Plan.excalidraw.md", text + data)
    vault.run("snapshot")
    assert [vault.search(word).total for word in ("transparent", "elements", "rudder")] == [0, 0, 1]
    assert vault.search("rudder").items[0].snippet.strip("*") == "Rudder"
