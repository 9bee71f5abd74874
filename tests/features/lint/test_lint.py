import json
import re
import shutil

import pytest

from tests.benchmarks.advice import follow_all_advice
from tests.by_hand import commit_all, names, read, save
from tests.surfaces import cli, served
from vaultkit import Vault

FIXABLE = {
    "broken_link": {"A": "[[Missing]] and [[Sub/Other|it]]"},
    "ambiguous_link": {
        "garden/Budget": "",
        "boat/Budget": "",
        "Plans": '---\nsee: ["[[Budget]]"]\n---\n| [[Budget\\|costs]] |\n\nAlso [it](Budget.md).\n',
    },
    "twin_id": {
        "A": "---\nid: 019b7c02-41aa-7d3e-8b55-02c1f6e9a310\n---\n",
        "B": "---\nid: 019B7C02-41AA-7D3E-8B55-02C1F6E9A310\n---\n",
    },
    "bad_tag": {"A": "---\ntags: boat, sail\n---\n", "B": "---\nTags: ['#a #b', c]\n---\n"},
}
ON_A_CONDITION = {
    "cycle": {"A": "supersedes:: [[B]]", "B": "supersedes:: [[A]]"},
    "fork": {"Old": "", "A": "supersedes:: [[Old]]", "B": "supersedes:: [[Old]]", "C": "supersedes:: [[A]]"},
    "stale_signpost": {"A": '---\nsuperseded_by: "[[B]]"\n---\n', "B": ""},
    "sync_conflict": {
        "A": "text",
        "A (Conflicted copy phone 202603011200)": "text",
        "A.sync-conflict-20260301-120000-ABCDEFG": "text",
        "A (Bo's conflicted copy 2026-03-01)": "text",
        "A 2": "text",
    },
    "open_review": {"A": "", "B": "contradicts:: [[A]]"},
}
FOR_JUDGEMENT = {
    "bad_yaml": "---\na: b: c\n---\n",
    "bad_date": "---\nvalid_from: 03/04/2026\n---\n",
    "bad_value": "---\nlayer: tepid\n---\n",
    "bad_interval": "---\nvalid_from: 2026-02-01\nvalid_to: 2026-01-01\n---\n",
    "conflict_markers": "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n",
    "broken_link": "![[gone.png]]",
}


def found(vault, **options):
    return [each for each in vault.lint(**options).items if each.kind != "orphan"]


def draw(vault, notes):
    for name, text in notes.items():
        save(vault, f"{name}.md", text)


@pytest.mark.parametrize("kind", FIXABLE)
def test_each_finding_goes_when_its_call_is_run(vault, agent, kind):
    draw(vault, FIXABLE[kind])
    commit_all(vault)
    assert {each.kind for each in found(agent)} == {kind}
    for _ in range(5):
        for each in found(agent)[:1]:
            assert agent.call(each.fix.verb, each.fix.args).commit
    assert found(agent) == []


@pytest.mark.parametrize("kind", ON_A_CONDITION)
def test_a_write_that_could_hide_or_remove_something_is_a_choice_and_no_fix(vault, agent, kind):
    draw(vault, ON_A_CONDITION[kind])
    commit_all(vault)
    assert {(each.kind, each.fix.verb) for each in found(agent)} == {(kind, "at")}
    for _ in range(5):
        for each in found(agent)[:1]:
            assert agent.call(each.choice.call.verb, each.choice.call.args).commit
    assert found(agent) == []


def test_the_fix_for_tags_keeps_every_one(vault):
    draw(vault, FIXABLE["bad_tag"] | {"C": "---\ntags: [boat, 2026]\n---\n", "D": "---\ntags: a, b c\n---\n"})
    for each in found(vault):
        vault.call(each.fix.verb, each.fix.args)
    assert [each.path for each in found(vault)] == ["C.md", "D.md"]
    for tag, name in {"sail": "A", "a": "B", "b": "B", "c": "B"}.items():
        assert name in names(vault.search(f"tag:#{tag}"))


def test_the_fix_for_twins_keeps_the_id_that_the_note_had(vault):
    draw(vault, FIXABLE["twin_id"])
    [finding] = found(vault)
    vault.call(finding.fix.verb, finding.fix.args)
    assert "\nid: 019" in read(vault, finding.path)


@pytest.mark.parametrize("corpus", ["kepano_vault", "dataview_vault"])
def test_following_every_fix_loses_nothing_of_a_real_vault(request, tmp_path, corpus):
    outcome = follow_all_advice(shutil.copytree(request.getfixturevalue(corpus), tmp_path / "real"))
    assert outcome.calls["note"]
    assert (outcome.losses, outcome.refused) == ([], [])
    assert "near_duplicate" not in outcome.findings


@pytest.mark.parametrize("kind", FOR_JUDGEMENT)
def test_what_takes_judgement_is_only_shown(vault, kind):
    save(vault, "A.md", FOR_JUDGEMENT[kind])
    [finding] = found(vault)
    assert (finding.kind, finding.path) == (kind, "A.md")
    assert vault.call(finding.fix.verb, finding.fix.args).hash


def test_a_conflict_copy_of_any_file_is_found_and_never_offered_for_removal_unread(vault):
    save(vault, "Map.png", b"one")
    save(vault, "Map (conflicted copy abc1234).png", b"other")
    assert [(each.kind, each.fix.verb) for each in found(vault)] == [("sync_conflict", "at")]


def test_a_missing_note_is_made_and_its_missing_heading_then_shown(vault):
    draw(vault, {"A": "[[Sub/Other#Part|it]]"})
    [finding] = found(vault)
    assert vault.call(finding.fix.verb, finding.fix.args).path == "Sub/Other.md"
    assert [(each.kind, each.fix.verb) for each in found(vault)] == [("broken_anchor", "at")]


def test_what_obsidian_resolves_is_not_reported(vault):
    draw(vault, {
        "Trips": "| [[Tide chart\\|tides]] | [[tide CHART#neap]] | [t](Sea/Tide%20chart.md) | [[#Top]] |\n"
        "![[map.png]] `[[code]]` [web](https://example.org/x.md) [[Board.canvas]]\n# Top",
        "Sea/Tide chart": "# Neap\n[[../Trips]]",
        "Chapter": "It begins. [[Chapter 2]]",
        "Chapter 2": "A storm comes up from the west.",
        "templates/Day": "[[{{date}}]]",
    })  # fmt: skip
    save(vault, "Pictures/map.png", b"x")
    save(vault, "Board.canvas", "{}")
    assert str(vault.lint()) == "Nothing found."


def test_a_line_that_verbs_made_is_clean(vault):
    vault.cite("Office", "Lisbon", valid_from="2020-01-01")
    vault.supersede("Office", "Porto", "In Porto", valid_from="2022-01-01")
    vault.supersede("Office", "Braga", "In Braga", valid_from="2021-01-01", valid_to="2021-06-01")
    vault.supersede("In Porto", "Faro", "In Faro")
    assert found(vault) == []


def test_a_link_to_an_alias_is_pointed_at_its_note(vault):
    draw(vault, {"Ketch": "---\naliases: [Boat]\n---\n", "Log": "Sailed [[Boat|her]], a [[Boat]].\n"})
    [finding] = found(vault)
    vault.call(finding.fix.verb, finding.fix.args)
    assert read(vault, "Log.md") == "Sailed [[Ketch|her]], a [[Ketch|Boat]].\n"


def test_a_link_to_a_note_that_was_renamed_by_hand_is_pointed_at_it(vault, agent):
    draw(vault, {"Boat": "A ketch of oak.\n", "Log": "Sailed the [[Boat]].\n"})
    save(vault, "vaultkit.toml", 'format = 1\n[access]\n"Secret.md" = "hidden"\n')
    commit_all(vault)
    (vault.root / "Boat.md").rename(vault.root / "Ketch.md")
    [finding] = [each for each in found(vault) if each.kind == "broken_link"]
    assert finding.fix.args["new"] == "Sailed the [[Ketch|Boat]]."
    commit_all(vault)
    (vault.root / "Ketch.md").rename(vault.root / "Secret.md")
    assert "Secret" not in str(agent.lint())


def test_it_keeps_to_the_initiative_ignores_validity_and_hides_the_hidden(vault, agent):
    save(vault, "vaultkit.toml", 'format = 1\n[access]\n"Diary/**" = "hidden"\n')
    vault.cite("Old", "[[Gone]]", valid_to="2020-01-01", initiative="boat")
    save(vault, "Diary/Old.md", "[[Lost]]")
    assert [(each.kind, each.fix.verb) for each in vault.lint(initiative="boat").items] == [
        ("broken_link", "note")
    ]
    assert "Diary" in str(vault.lint())
    assert "Diary" not in str(agent.lint())


def test_links_to_one_missing_note_are_one_entry_of_the_text_and_come_first(vault):
    draw(vault, {"A": "[[Apple]]\n[[Japan]] [[B]]", "B": "[[C]]", "C": "[[Japan]]"})
    result = vault.lint()
    assert [(each.path, each.line) for each in result.items] == [("A.md", 2), ("C.md", 1), ("A.md", 1)]
    assert "broken_link · A.md:2, C.md:1 · [[Japan]] leads nowhere\n" in str(result)
    assert str(result).count('"name":"Japan"') == 1


def test_a_cut_reply_goes_on_where_it_stopped(vault):
    draw(vault, {f"Note {number:02}": "[[Japan]]" for number in range(40)})
    reply = vault.lint().reply(400)
    shown = reply.count(".md:1")
    assert len(reply.encode()) <= 400
    assert f"{shown} of 80 (offset={shown} for more)" in reply
    assert vault.lint(offset=shown).items[0].path == f"Note {shown:02}.md"


@pytest.mark.parametrize(
    "format, day", [("", "Old/2019-03-01"), ("YYYY/dddd, MMMM Do YYYY", "2019/Friday, March 1st 2019")]
)
def test_daily_notes_and_recorded_drift_are_no_orphans(vault, format, day):
    save(vault, ".obsidian/daily-notes.json", json.dumps({"format": format}))
    draw(vault, {day: "Rain.", "Cache is down": "---\ntype: drift\n---\n", "Plan 2019": "Alone."})
    assert [(each.kind, each.path, each.fix.verb) for each in vault.lint().items] == [
        ("orphan", "Plan 2019.md", "at")
    ]


def test_an_agent_can_run_a_fix_just_as_it_is_printed(vault):
    draw(vault, {"A": "[[Missing]]"})
    done = cli(vault, "lint", "--json")
    assert done.returncode == 0
    with served(vault) as client:
        reply = client.call("ask", verb="lint")
        calls = re.findall(r"^  (ask|run) (.*)", reply, re.MULTILINE)
        assert [json.loads(call) for _, call in calls] == [
            each["fix"] for each in json.loads(done.stdout)["result"]["items"]
        ]
        assert [tool for tool, _ in calls] == ["run", "ask"]
        for tool, call in calls:
            client.call(tool, **json.loads(call))
        assert "broken_link" not in client.call("ask", verb="lint")


@pytest.mark.parametrize("corpus, part", [("kepano_vault", ""), ("help_vault", "en")])
def test_no_broken_link_of_a_real_vault_names_a_file_that_is_there(request, tmp_path, corpus, part):
    root = shutil.copytree(request.getfixturevalue(corpus) / part, tmp_path / "real")
    assert cli(root, "init").returncode == 0
    endings = [f"/{file.relative_to(root).as_posix().lower()}" for file in root.rglob("*") if file.is_file()]
    with Vault.open(root) as vault:
        broken = [each.detail for each in vault.lint().items if each.kind == "broken_link"]
    assert broken
    for target in {re.search(r"\[\[(.*)\]\] leads", detail)[1].lower() for detail in broken}:
        assert not any(ending.endswith((f"/{target}", f"/{target}.md")) for ending in endings)


def test_a_base_that_is_mended_by_hand_is_no_longer_reported(vault):
    save(vault, "Stock.base", 'filters: file.hasLink("Pantry")\n')
    assert vault.lint().counts == {"broken_link": 1}
    save(vault, "Stock.base", "views: []\n")
    assert vault.lint().counts == {}


def test_no_fix_makes_a_daily_or_weekly_note_outside_its_folder(vault):
    save(vault, ".obsidian/daily-notes.json", '{"folder": "Daily"}')
    save(vault, "Plan.md", "[[2024-03-04]], [[2024-W10]] and [[Room 12]]")
    fixes = [each.fix.args["name"] for each in vault.lint().items if each.fix.verb == "note"]
    assert fixes == ["Room 12"]


def test_missing_parts_are_found_in_queries_canvases_and_old_versions_of_long_notes(vault):
    links = "[[Guide#Setup]] [[Guide#Setups]] [[Guide#Setups]]\n[[#^own]] [[#^lost]] ^own\n"
    query = "```dataview\nLIST FROM [[Guide#Asked]]\n```\n"
    save(vault, "Guide.md", "# Setup\n")
    save(vault, "Log.md", links + query + "Calm seas.\n" * 2000)
    save(vault, "Board.canvas", '{"nodes": [{"id": "1", "type": "text", "text": "[[Guide#Drawn]]"}]}')
    then = vault.run("snapshot", {}).commit
    vault.revise("Log", body="See [[Guide]].")
    missing = [(each.path, each.line, each.detail) for each in vault.lint(when=then).items]
    assert missing == [
        ("Board.canvas", None, "[[Guide#Drawn]]: Guide.md has no such heading"),
        ("Log.md", 1, '[[Guide#Setups]]: Guide.md has no such heading; "Setup" is close'),
        ("Log.md", 2, "[[#^lost]]: Log.md has no such block"),
        ("Log.md", 4, "[[Guide#Asked]]: Guide.md has no such heading"),
    ]
