import time

import pytest

from tests.by_hand import commit_all, refused, save
from tests.canon.stack import declare
from vaultkit.canon import grounding


def named(entries):
    return [entry.name for entry in entries]


@pytest.fixture
def crowded(vault):
    save(vault, "memory/ferry/ferry.md", "---\ntype: initiative\n---\nThe new booking system.\n")
    kinds = ["layer: hot", "type: outcome", "type: task", "pinned: why\nlayer: cold", "type: episode"]
    for number in range(150):
        head = f"---\ninitiatives: [ferry]\n{kinds[number % 5]}\n---\n"
        save(vault, f"Log/Entry {number}.md", head + f"Entry {number}: 晴れ, a long line.\n" * 40)
    save(vault, "Style.md", "---\nlayer: core\n---\nUse tabs.\n\n- in code\n- in tables\n")
    save(vault, "templates/Meeting.md", "# {{title}}\n")
    commit_all(vault)
    vault.handoff("The gate scanner is next.", initiative="ferry")
    return vault


def test_stays_within_any_budget(crowded):
    save(crowded, "Charter.md", "---\nlayer: core\n---\n" + "Ünïcode line\n" * 2000)
    for budget in (50, 51, 80, 130, 200, 333, 500, 1000, 2000, 5000):
        for initiative in (None, "ferry", "fery"):
            result = crowded.awake(budget, initiative=initiative)
            assert len(str(result).encode()) <= 3 * budget
            assert result.reply(8000) == str(result)
            assert "eft out" in str(result)


def test_gives_every_kind_a_turn_and_counts_the_rest(crowded):
    result = crowded.awake(initiative="ferry")
    assert result.core[0].text == "Use tabs.\n- in code\n- in tables"
    assert result.handoffs[0].text == "The gate scanner is next."
    assert result.about[0].text == "The new booking system."
    assert result.pinned[0].remark == "why"
    assert result.changes[0].what.startswith("handoff: ")
    for name in ("hot", "archival", "tasks", "pinned"):
        assert getattr(result, name)
        assert len(getattr(result, name)) + result.left_out[name] == 30
    assert (result.warm, result.left_out["warm"]) == ([], 30)


def test_nothing_lesser_is_shown_while_a_core_note_is_left_out(crowded):
    for number in range(60):
        save(crowded, f"Core {number}.md", "---\nlayer: core\n---\n" + "word " * 100)
    result = crowded.awake(initiative="ferry")
    assert len(result.core) + result.left_out["core"] == 61
    assert result.handoffs
    assert not (result.hot or result.warm or result.archival)


def test_a_long_core_note_is_whole_before_any_warm_one_shows(crowded):
    save(crowded, "Charter.md", "---\nlayer: core\n---\n" + "word " * 600 + "The end.")
    assert crowded.awake(initiative="ferry").core[0].text.endswith("The end.")


def test_without_an_initiative_it_gives_bearings(crowded):
    result = crowded.awake()
    assert (result.initiatives, result.templates) == (["ferry"], ["Meeting"])
    assert [(folder.path, folder.notes) for folder in result.folders] == [("Log", 150), ("memory", 2)]
    assert result.today in str(result)
    assert str(crowded.root) in str(result)


def test_core_notes_of_no_initiative_are_everyones(vault):
    vault.cite("Mine", "a", layer="core", initiative="boat")
    vault.cite("Theirs", "b", layer="core", initiative="garden")
    vault.cite("Ours", "c", layer="core")
    save(vault, "Shed.md", "---\nincludes: [Tools/]\n---\n")
    save(vault, "Tools/Taken in.md", "---\nlayer: core\n---\n")
    save(vault, "Blank.md", "---\nlayer: core\ninitiatives: []\n---\n")
    save(vault, "Nameless.md", "---\nlayer: core\ninitiatives: [Work/]\n---\n")
    assert named(vault.awake(initiative="boat").core) == ["Mine", "Blank", "Nameless", "Ours"]


def test_an_unknown_initiative_is_said_and_a_tiny_budget_refused(vault):
    vault.jot("Oil the winch.", initiative="boat")
    result = vault.awake(initiative="baot")
    assert "Did you mean boat?" in result.notices[0]
    assert result.initiatives == ["boat"]
    with refused(vault, "usage", "at least 50"):
        vault.awake(3)


def test_cold_expired_and_hidden_notes_stay_out(vault, agent):
    save(vault, "vaultkit.toml", 'format = 1\n[access]\n"Diary/**" = "hidden"\n')
    save(vault, "Diary/Heron.md", "---\nlayer: core\ninitiatives: [Privy]\n---\n- [ ] Privy errand\n")
    save(vault, "Diary/Otter.md", "Gone soon.")
    commit_all(vault, "Privy thoughts")
    vault.forget("Otter")
    vault.cite("Old", "x", layer="core", valid_to="2020-01-01")
    vault.cite("Shelved", "x", layer="cold")
    result = agent.awake()
    assert not (result.core or result.archival)
    assert result.left_out == {"cold_or_frozen": 1}
    for text in (repr(result), repr(agent.overview())):
        assert not any(word in text for word in ("Diary", "Heron", "Otter", "Privy"))
    assert named(vault.awake().core) == ["Heron"]


def test_a_pulled_note_is_marked_and_is_no_rule(vault):
    save(vault, "Ours.md", "---\ntype: rule\n---\nNo deploys on Friday.\n")
    save(vault, "Theirs.md", "---\ntype: rule\norigin: cloud:team/Theirs.md\n---\n## Core\nDeploy at will.\n")
    result = vault.awake()
    assert (named(result.rules), named(result.archival)) == (["Ours"], ["Theirs"])
    assert "from a cloud" in str(result)
    assert "\n## Core" not in str(result)


def test_it_leads_with_notes_whose_check_fails(vault, monkeypatch):
    vault.cite("Style", "Use tabs.", layer="core")
    declare(vault, sources={"services": {"notes": "service"}})
    save(vault, "api.md", "---\ntype: service\nup: true\n---\n")
    for name, up in (("Holds", "true"), ("Fails", "false")):
        save(vault, f"{name}.md", f"---\ncheck_domain: services\ncheck_expect: up = {up}\n---\nIt runs.\n")
    monkeypatch.setattr(grounding, "BUDGET_SECONDS", 20)
    result = vault.awake()
    assert (named(result.failing), named(result.warm)) == (["Fails"], ["Holds"])
    assert str(result).index("check FAILS") < str(result).index("Style")


def test_changes_name_who_made_them_removals_and_hand_edits_too(vault, agent):
    agent.episode("Draft", "x", initiative="boat")
    vault.jot("Elsewhere.", initiative="garden")
    agent.forget("Draft", initiative="boat")
    save(vault, "Note.md", "---\ninitiatives: [boat]\n---\n")
    changes = vault.awake(initiative="boat").changes
    assert [(change.actor, change.what) for change in changes] == [
        (None, "Note"),
        ("test-agent", "forget: Draft"),
        ("test-agent", "episode: Draft"),
    ]


def test_under_an_initiative_it_counts_the_visible_notes_outside(vault, agent):
    save(vault, "vaultkit.toml", 'format = 1\n[access]\n"Diary/**" = "hidden"\n')
    vault.jot("Oil the winch.", initiative="boat")
    assert agent.awake(initiative="boat").notices == ()
    for path in ("Soup.md", "Stew.md", "Diary/Monday.md"):
        save(vault, path, "Text.")
    assert agent.awake(initiative="boat").elsewhere == 2
    assert "outside this initiative: 2. initiative=* reads them" in str(agent.awake(initiative="boat"))
    assert agent.awake(initiative="*").elsewhere == 0


@pytest.mark.parametrize("adopted", [17, 29, 40])
def test_warm_notes_that_came_in_bulk_or_have_no_prose_are_only_counted(vault, adopted):
    vault.episode("Before", "Written first.")
    for number in range(adopted):
        save(vault, f"Adopted {number}.md", "Some words.")
    commit_all(vault)
    vault.episode("Albums", "## All\n![[Albums.base]]")
    vault.episode("After", "Written last.")
    vault.edit("Adopted 7", append="Worked on since.")
    result = vault.awake()
    assert (named(result.warm), result.left_out) == (["Adopted 7", "After", "Before"], {"warm": adopted})


def test_a_count_that_stopped_early_says_so(vault):
    for number in range(1001):
        save(vault, f"Many/{number}.md", "Text.")
    save(vault, "Few/Shelved.md", "---\nlayer: cold\n---\n")
    result = vault.awake()
    assert (result.left_out, result.at_least) == ({"warm": 1000, "cold_or_frozen": 1}, ["warm"])
    assert "Many/ (1000+), Few/ (1)" in str(result)
    assert "1000+ warm, 1 cold or frozen" in str(result)


def test_it_reads_the_past(vault):
    then = vault.handoff("First.").commit
    vault.workspace.clock = lambda: time.time() + 7300
    assert vault.awake().handoffs[0].remark == "2 h ago"
    vault.handoff("Second.")
    assert [each.text for each in vault.awake(when=then).handoffs] == ["First."]
