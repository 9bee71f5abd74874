import shutil
from datetime import datetime

import pytest

from tests.by_hand import commit_all, git, names, read, refused, save
from vaultkit import Vault


def on(vault, moment):
    vault.workspace.clock = lambda: datetime.fromisoformat(f"{moment}+00:00").timestamp()
    return vault


@pytest.fixture
def office(tmp_path):
    with Vault.open(tmp_path / "office") as vault:
        on(vault, "2026-03-10T12:00").cite("Office", "Lisbon", valid_from="2024-01-01")
        on(vault, "2026-06-20T12:00").supersede("Office", "Porto", "Office in Porto", valid_from="2026-05-01")
        yield on(vault, "2026-07-01T12:00")


def test_a_fact_learned_late_has_two_pasts(office):
    assert office.at("Office", valid_at="2026-05-15").body == "Porto\n"
    assert office.at("Office", valid_at="2026-05-15", when="2026-06-01").body == "Lisbon\n"
    assert office.at("Office", valid_at="2026-04-15").body == "Lisbon\n"
    assert (office.at("Office").body, office.at("Office").valid) == ("Lisbon\n", False)
    assert names(office.search("office")) == ["Office in Porto"]
    assert names(office.search("office", when="2026-06-01")) == ["Office"]
    assert office.search("office", valid_at="any").total == 2


def test_a_date_as_when_is_the_end_of_that_day(office):
    assert office.find(when="2026-03-09").total == 0
    assert office.find(when="2026-03-10").total == 1
    with refused(office, "not_found", "was not in the vault at"):
        office.at("Office in Porto", when="2026-06-19")


def test_a_bounded_correction_masks_only_its_span(office):
    office.supersede("Office", "Faro", "Summer office", valid_from="2025-07-01", valid_to="2025-09-01")
    days = ("2025-06-30", "2025-07-01", "2025-09-01", "2026-05-01")
    assert [office.at("Office", valid_at=day).body.strip() for day in days] == [
        "Lisbon",
        "Faro",
        "Lisbon",
        "Porto",
    ]


def test_a_successor_in_the_middle_ends_where_the_next_starts(office):
    office.supersede("Office", "Braga", "Office in Braga", valid_from="2025-01-01")
    assert office.at("Office in Braga").properties["valid_to"] == "2026-05-01"
    assert names(office.find()) == ["Office in Porto"]


def test_superseding_an_outdated_note_takes_over_from_the_current_one(office):
    office.supersede("Office", "Remote", "No office")
    assert names(office.find()) == ["No office"]
    assert office.at("No office").properties["supersedes"] == ["[[Office in Porto]]", "[[Office]]"]


def test_correcting_a_fact_of_the_future_keeps_its_interval(office):
    office.cite("Fair", "Hall 1", valid_from="2026-09-01", valid_to="2026-09-04")
    office.supersede("Fair", "Hall 2", "Fair hall")
    assert office.at("Fair", valid_at="2026-09-02").body == "Hall 2\n"
    assert not office.at("Fair hall").valid


def test_expiring_a_successor_does_not_bring_back_the_old_fact(office):
    office.expire("Office in Porto")
    assert office.find().total == 0
    assert office.at("Office", valid_at="2026-04-15").valid
    assert office.expire("Office in Porto").commit is None


def test_a_verb_refuses_to_close_a_cycle(office):
    with refused(office, "conflict", "cycle"):
        office.link("Office", "Office in Porto", "supersedes")
    with refused(office, "conflict", "cycle"):
        office.revise("Office", properties={"supersedes": "[[Office in Porto]]"})


def test_a_successor_lists_the_incoming_edges_of_its_predecessors(office):
    office.episode("Keys", "Ask at the [[Office]].")
    assert [(each.name, each.via) for each in office.drill("Office in Porto").incoming] == [
        ("Keys", "Office")
    ]
    assert [(each.name, each.valid) for each in office.drill("Keys").outgoing] == [("Office", False)]


def test_an_edge_has_its_own_validity(office):
    save(office, "vaultkit.toml", 'format = 1\ntimezone = "Asia/Tokyo"\n')
    office.cite("Ana", "Runs the desk.")
    office.link("Ana", "Office in Porto", "works_at", valid_from="2026-05-10", valid_to="2026-06-01")
    office.link("Ana", "Office in Porto", "works_at", weight=0.9)
    assert read(office, "memory/inbox/Ana.md").endswith(
        "- [works_at:: [[Office in Porto]]] [weight:: 0.9] [link_from:: 2026-05-10] [link_to:: 2026-06-01]\n"
    )
    assert read(office, "memory/inbox/Ana.md").count("works_at") == 1
    assert office.drill("Ana").outgoing == []
    assert office.drill("Ana", valid_at="2026-05-20").outgoing[0].weight == 0.9


def test_expired_notes_do_not_use_up_the_limit(vault):
    path = vault.cite("Locker code", "Locker code 100", valid_from="2020-01-01").path
    for day in range(1, 31):
        body = f"Locker code {100 + day}" + " and more words" * 200 * (day == 30)
        path = vault.supersede(path, body, valid_from=f"2020-03-{day:02}").path
    found = vault.search("locker code", limit=3)
    assert ([hit.path for hit in found.items], found.total, found.not_valid) == ([path], 1, 30)
    assert "30 not valid" in str(found)


@pytest.mark.parametrize(
    "text",
    [
        "---\nvalid_from: 2026-03-01\ntype: idea\n---\nPlum jam.\n",
        "\ufeff---\r\nvalid_from: 2026/03/01\r\nType: Idea\r\n---\r\nPlum jam.\r\n",
        "---\nvalid_from: 1 March 2026\ntype: IDEA\n---\nPlum jam.\n",
        '---\nvalid_from: "[[2026-03-01]]"\ntype: idea\n---\nPlum jam.\n',
    ],
)
def test_a_note_reads_the_same_however_it_was_saved(vault, text):
    save(vault, "vaultkit.toml", '\ufeffformat = 1\r\n\r\nTimezone = "UTC"\r\n')
    save(vault, "Jam.md", text)
    note = vault.at("jam")
    assert (note.body, note.type, note.valid_from) == ("Plum jam.\n", "idea", "2026-03-01T00:00:00+00:00")
    assert [vault.search("plum", valid_at=day).total for day in ("2026-02-28", "2026-03-01")] == [0, 1]


def test_history_follows_renames_made_with_plain_git(vault):
    long = "".join(f"Line {number} of a long note.\n" for number in range(30))
    save(vault, "First.md", long)
    first = commit_all(vault)
    git(vault, "mv", "First.md", "Second.md")
    save(vault, "Second.md", long + "One more.\n")
    commit_all(vault)
    vault.forget("Second", why="Done with it")
    steps = vault.history("Second").items
    assert [(each.change, each.path) for each in steps] == [
        ("removed", "Second.md"),
        ("renamed", "Second.md"),
        ("created", "First.md"),
    ]
    assert (steps[0].why, steps[0].verb, steps[1].actor) == ("Done with it", "forget", "A Person")
    assert vault.at("First", when=first).body == long


def test_an_id_joins_versions_that_share_nothing_else(vault):
    made = vault.cite("Old name", "Before.")
    id = vault.recall("Old name").id
    (vault.root / made.path).unlink()
    commit_all(vault)
    save(vault, "elsewhere/New name.md", f"---\nid: {id}\n---\nQuite different.\n")
    commit_all(vault)
    assert [each.change for each in vault.history("New name").items] == ["created", "removed", "created"]
    assert vault.at("New name", when=made.commit).body == "Before.\n"


def test_among_twins_the_older_file_keeps_the_id(vault):
    made = vault.cite("Zebra", "The original.")
    save(vault, "A copy.md", read(vault, made.path))
    commit_all(vault)
    assert vault.at(vault.recall("A copy").id).path == made.path


def test_a_commit_from_the_far_future_takes_its_parents_time(office):
    save(office, "Late.md", "Written under a wrong clock.\n")
    commit_all(office, at="2090-01-01T00:00:00Z")
    assert office.at("Late", when="2026-06-20").path == "Late.md"


def test_a_shallow_clone_says_that_its_past_is_missing(office, tmp_path):
    git(tmp_path, "clone", "-q", "--depth=1", office.root.as_uri(), "shallow")
    with Vault.open(tmp_path / "shallow") as clone:
        assert names(clone.search("porto")) == ["Office in Porto"]
        with refused(clone, "git_state", "unshallow"):
            clone.find(when="2026-04-01")
        git(clone, "fetch", "-q", "--unshallow")
        assert names(clone.find(when="2026-04-01")) == ["Office"]


def test_a_long_history_is_read_only_when_the_past_is_wanted(vault, monkeypatch):
    monkeypatch.setattr("vaultkit.index.indexer._COMMITS_AT_ONCE", 3)
    monkeypatch.setattr("vaultkit.index.indexer._COMMITS_WHEN_AWAITED", 4)
    commits = [vault.cite("Tally", "start").commit]
    commits += [vault.edit("Tally", append=f"word{number}").commit for number in range(8)]
    shutil.rmtree(vault.root / ".vaultkit")
    assert names(vault.search("word7")) == ["Tally"]
    vault.edit("Tally", append="last")
    assert "the past is read when needed" in vault.status().index
    assert [vault.search("word3", when=commit).total for commit in commits[3:5]] == [0, 1]
    assert (vault.history("Tally").total, vault.search("last").total) == (10, 1)
    assert vault.status().index == "up to date"


def test_history_that_is_rewritten_and_pruned_under_an_open_vault(vault):
    vault.jot("Kept.")
    vault.jot("Dropped.")
    git(vault, "reset", "-q", "--hard", "HEAD~")
    commit_all(vault)
    git(vault, "reflog", "expire", "--expire=now", "--all")
    git(vault, "gc", "-q", "--prune=now")
    vault.jot("After.")
    assert names(vault.find()) == ["After", "Kept"]


def test_moving_an_expiry_earlier_does_not_bring_back_the_old_fact(office):
    office.expire("Office in Porto", "2026-06-25")
    office.expire("Office in Porto", "2026-06-01")
    assert office.find(valid_at="2026-06-10").total == 0


def test_a_signpost_does_not_make_the_old_fact_match_the_new(office):
    assert office.search("porto", valid_at="2026-04-15").total == 0
