"""What holds for both languages: time, hiding, limits, embeds, and agreeing with find and search."""

import shutil

import pytest

from tests.by_hand import commit_all, save
from vaultkit import VaultError
from vaultkit.features.query import limits
from vaultkit.shipped import shipped


def paths(listing):
    return [item.path for item in listing.items]


def test_a_query_and_its_base_are_read_as_they_were_known(vault):
    vault.workspace.clock = lambda: 2e9
    save(vault, "Unread.base", "filters: read == false")
    save(vault, "A.md", "read:: false\n")
    save(vault, "B.md", "read:: true\n")
    first = commit_all(vault)
    save(vault, "Unread.base", "filters: read == true")
    save(vault, "A.md", "read:: true\n")
    assert (
        paths(vault.query("Unread", when=first))
        == paths(vault.query("LIST WHERE !read", when=first))
        == ["A.md"]
    )
    assert (vault.query("Unread").total, vault.query("LIST WHERE !read").total) == (2, 0)


def test_rows_are_the_valid_notes_of_the_initiative(vault):
    save(vault, "Old.md", '---\nrent: 5\nvalid_to: 2020-01-01\ninitiatives: ["[[flat]]"]\n---\n')
    save(vault, "New.md", '---\nrent: 7\nvalid_from: 2020-01-01\ninitiatives: ["[[flat]]"]\n---\n')
    save(vault, "Shed.md", "rent:: 1\n")
    for source in ("LIST WHERE rent", "filters: rent"):
        table = vault.query(source, initiative="flat")
        assert (paths(table), table.not_valid) == (["New.md"], 1)
        assert table.notices == ('Only the initiative "flat" was read; initiative=* reads all.',)
        assert paths(vault.query(source, valid_at="2019-01-01")) == ["Old.md", "Shed.md"]


def test_no_hidden_note_shows_through_a_link_a_backlink_a_count_or_a_sum(vault, agent):
    save(vault, "vaultkit.toml", 'format = 1\n[access]\n"Diary/**" = "hidden"\n')
    save(vault, "Diary/Secret.md", "paid:: 100\nquokka:: 1\n#quokka [[Open]]\n- [ ] quokka\n")
    save(vault, "Diary/Secret.base", "filters: paid")
    save(vault, "Open.md", "paid:: 1\nsee:: [[Secret]]\n![[Secret.base]]\n")
    answers = {
        "TABLE WITHOUT ID sum(rows.paid), length(rows) GROUP BY true": ([101, 2], [1, 1]),
        'TABLE WITHOUT ID see.paid, file.inlinks, meta(see).path FROM "Open"': (
            [100, ["[[Secret]]"], "Diary/Secret.md"],
            [None, [], "Secret"],
        ),
        "filters: see\nformulas: {a: file.backlinks.length, b: 'file(\"Secret\").size > 0'}\n"
        "views: [{order: [formula.a, formula.b]}]": ([1, True], [0, False]),
    }
    for source, (for_person, for_agent) in answers.items():
        assert list(vault.query(source).items[0].values.values()) == for_person
        assert list(agent.query(source).items[0].values.values()) == for_agent
    assert agent.query("TASK").total == agent.query("LIST FROM outgoing([[Open]])").total == 0
    said = [
        agent.query("LIST WHERE quokk"),
        agent.properties(),
        agent.at("Open"),
        agent.find(where={"quokk": 1}),
    ]
    assert "quokka" not in "".join(map(str, said))
    assert agent.at("Open").embeds[0].table is None


@pytest.mark.parametrize(
    "source",
    [
        '= regextest("^(a|aa)+$", "a" * 80 + "b")',
        '= regextest("((a{999}){999}){999}", "a")',
        '= "a" * 99999999999',
        '= padleft("a", 99999999999)',
        '= replace("a" * 99999, "a", "b" * 99999)',
        "= ((f) => f(f))((f) => f(f))",
        '= reduce(split("a" * 99, ""), (a, b) => [a, a])',
        '= ((l) => contains(l, map(l, (x) => "aa")))(split("b" * 9999, ""))',
        "= " + "!" * 5000 + "1",
        'LIST FLATTEN [split("a" * 999, "")] AS l FLATTEN l AS a FLATTEN l AS b FLATTEN l AS c',
        'filters: \'"a".repeat(99).split("").reduce(acc + acc, "a")\'',
        "LIST WHERE " + "1 + " * 9000 + "1",
    ],
    ids=lambda source: source[:30],
)
def test_a_runaway_query_gets_limit(shelf, source, monkeypatch):
    monkeypatch.setattr(limits, "SECONDS", 0.4 if "aa" in source else 60)
    with pytest.raises(VaultError) as caught:
        shelf.query(source)
    assert caught.value.code == "limit"


def test_at_shows_the_first_rows_of_each_embed_and_how_to_get_the_rest(vault):
    for number in range(7):
        save(vault, f"n{number}.md", f"size:: {number + 1}\n")
    save(vault, "Big.base", "filters: size > 6")
    text = (
        "![[Big.base]] has `= 1 + 1`\n\n> ```dataview\n> LIST WHERE size\n> ```\n\n# More\n"
        "```dataviewjs\ndv.x()\n```\n````\n```dataview\nLIST\n```\n````\n"
    )
    save(vault, "Board.md", text)
    reading = vault.at("Board")
    base, inline, block, script = reading.embeds
    assert (reading.body, paths(base.table), inline.table.items[0].values) == (text, ["n6.md"], {"value": 2})
    assert (len(block.table.items), block.table.total) == (5, 7)
    assert "never run" in script.problem
    assert 'query source="Board.md" view=NUMBER' in reading.reply(8000)
    assert len(vault.query("Board.md", str(block.number)).items) == 7
    assert [each.number for each in vault.at("Board", "More").embeds] == [4]


@pytest.mark.parametrize(
    ("name", "sign", "value", "found"),
    [
        ("met", "=", "2026-03-01", ["Dune"]),
        ("met", ">", "2026-03-01", ["Zora"]),
        ("met", "<", "2026-03-02", ["Dune", "Émile"]),
        ("rating", ">", "6", ["Dune", "Zora"]),
        ("shelf.row", "=", "2", ["Dune"]),
        ("page-count", ">", "99", ["Dune"]),
        ("author", "=", "Frank", ["Dune"]),
    ],
)
def test_find_search_and_both_languages_agree(shelf, name, sign, value, found):
    written = f'note["{name}"]' if "-" in name else name
    answers = [
        shelf.find(where={name: {sign: value}}),
        shelf.search(f"[{name}:{sign.strip('=')}{value}]"),
        shelf.query(f'LIST WHERE {name} AND {name} {sign} "{value}"'),
        shelf.query(f"""filters: '{written} {sign.replace("=", "==")} "{value}"'"""),
    ]
    assert [sorted(paths(each)) for each in answers] == [[f"books/{each}.md" for each in found]] * len(
        answers
    )


def test_find_sorts_as_obsidian_does_and_names_a_property_that_no_note_has(shelf):
    assert [item.name for item in shelf.find(folder="books", sort="name").items] == [
        "Alma",
        "Dune",
        "Émile",
        "Zora",
    ]
    assert 'Did you mean "rating"' in shelf.find(where={"ratings": 1}).notices[0]


def test_an_empty_answer_says_when_the_question_was_at_fault(shelf):
    assert "greater" in shelf.find(where={"rating": ">1"}).notices[0]
    for early in (
        shelf.query("LIST WHERE rating", when="1990-01-01"),
        shelf.search("Dune [rating:5]", when="1990-01-01"),
        shelf.find(folder="books", where={"rating": 5}, when="1990-01-01"),
    ):
        (notice,) = early.notices
        assert "history starts after" in notice


def test_before_the_history_a_verb_still_says_what_is_wrong_at_any_time(vault):
    vault.note("Dune", "Sand.", initiative="Books")
    own, early = vault.query("LIST file.nmae", when="1990-01-01").notices
    assert 'no field "nmae"' in own and "history starts after" in early
    own, early = vault.find(where={"rating": ">1"}, initiative="Books", when="1990-01-01").notices
    assert "greater" in own and "history starts after" in early


def test_search_takes_a_day_whole_and_names_a_property_that_no_note_has(shelf):
    assert sorted(paths(shelf.search("[met:<=2026-03-01]"))) == ["books/Dune.md", "books/Émile.md"]
    assert 'Did you mean "rating"' in shelf.search("[ratings:>1]").notices[0]


def test_properties_gives_counts_types_values_and_tags(shelf):
    found = shelf.properties()
    by_name = {item.name: item for item in found.items}
    assert (by_name["genres"].notes, by_name["genres"].values) == (3, {"sf": 2, "epic": 1, "essay": 1})
    assert (by_name["rating"].types, by_name["shelf.room"].values) == ({"number": 3}, {"den": 1})
    assert found.tags == {"#book": 3, "#book/long": 1, "#phone": 1}
    assert [item.name for item in shelf.properties("Shelf").items] == ["shelf", "shelf.room", "shelf.row"]


def test_the_dashboards_show_what_the_verbs_wrote(vault):
    shutil.copytree(shipped("templates") / "dashboards", vault.root / "dashboards")
    shutil.copytree(shipped("templates") / "notes", vault.root / "templates")
    save(vault, "Tar.md", "---\ntype: task\ndue: 2001-01-01\n---\n")
    save(vault, "Sand.md", "---\ntype: task\nstatus: done\n---\n")
    save(vault, "Row.md", "---\ntype: task\nstatus: Dropped\n---\n")
    vault.note("Leak", "It leaks.", type="hypothesis")
    vault.note("Soak", "We soaked it.", type="experiment")
    vault.link("Soak", "Leak")
    vault.note("Dry", "It is dry.")
    vault.link("Dry", "Soak", edge_type="contradicts")
    vault.note("Old", "Gone.", valid_to="2001-01-01")

    def rows(name):
        table = vault.query(name, valid_at="any")
        assert "could not" not in str(table)
        return [list(item.values.values()) for item in table.items]

    assert rows("Open tasks") == [["Tar", "2001-01-01", "overdue"]]
    assert [row[:2] for row in rows("Hypotheses")] == [["Leak", ["[[Soak]]"]]]
    assert [row[:2] for row in rows("Under review")] == [[["[[Soak]]"], "Dry"]]
    assert {row[0] for row in rows("Valid now")} == {"Tar", "Sand", "Row", "Leak", "Soak", "Dry"}
