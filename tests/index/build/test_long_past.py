"""The past versions of a long note are abridged in the catalog, and read like any other."""

import sqlite3
from contextlib import closing

import pytest

from tests.by_hand import commit_all, git, save

LONG = "".join(f"- entry {number} of the harbour's long log\n" for number in range(600))
pytestmark = pytest.mark.parametrize("rebuilt", [False, True])


def whole_rows(vault):
    [catalog] = vault.root.glob(".vaultkit/*/catalog.db")
    with closing(sqlite3.connect(catalog)) as db:
        return db.execute("SELECT count(*) FROM contents WHERE length(details) > 16000").fetchone()[0]


def committed(vault, texts, rebuilt):
    commits = []
    for text in texts:
        save(vault, "Log.md", text)
        commits.append(commit_all(vault))
        vault.search("harbour")
    if rebuilt:
        vault.workspace.discard_sidecar()
    return commits


def test_a_long_notes_past_is_read_in_full(vault, rebuilt):
    days = [f"\n## Day {day}\n- [ ] mend [[Net {day}]] walrus{day} #tag{day}\n" for day in range(5)]
    for day in range(5):
        save(vault, f"Net {day}.md", "A net.")
    texts = [
        LONG.replace("entry 300 ", f"entry 300{'!' * day} ") + "".join(days[: day + 1]) for day in range(5)
    ]
    commits = committed(vault, texts, rebuilt)
    assert [each.summary for each in vault.history("Log").items] == ["body +4 -1 lines"] * 4 + ["created"]
    assert whole_rows(vault) == 1
    assert vault.search("walrus1", when=commits[1]).items[0].heading == "Day 1"
    assert vault.search("walrus2", when=commits[1], tag="tag2").total == 0
    assert [each.name for each in vault.drill("Net 2", when=commits[2]).incoming] == ["Log"]
    assert "mend [[Net 3]]" in str(vault.query("TASK", when=commits[3]))
    assert whole_rows(vault) == 4
    git(vault, "reset", "-q", "--hard", commits[0])
    assert vault.at("Log").outline == ["## Day 0"]
    assert (vault.search("walrus0").total, vault.search("tag:tag0").total, whole_rows(vault)) == (1, 1, 1)


def test_a_text_that_comes_back_is_whole(vault, rebuilt):
    committed(vault, [f"{LONG}\n# First\nwalrus", LONG], rebuilt)
    assert vault.search("walrus").total == 0
    save(vault, "Log.md", f"{LONG}\n# First\nwalrus")
    assert vault.search("walrus").items[0].heading == "First"


def test_an_old_version_supersedes_and_belongs_by_its_body(vault, rebuilt):
    save(vault, "Old.md", "The former log.")
    save(vault, "Boat.md", '---\ntype: initiative\nincludes: ["#boat"]\n---\n')
    texts = [LONG, f"{LONG}\n#boat", f"{LONG}\nSupersedes:: [[Old]]", f"{LONG}\n.", f"{LONG}\n.."]
    commits = committed(vault, texts, rebuilt)
    logged = {each.commit for each in vault.audit(initiative="Boat").items}
    assert [commit in logged for commit in commits[1:]] == [True, True, False, False]
    assert [vault.at("Old", when=commit).valid for commit in commits] == [True, True, False, True, True]
