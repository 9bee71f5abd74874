"""Bases: formulas, views, and what a wrong one is told."""

import json
import re

import pytest

from vaultkit import VaultError
from vaultkit.features.query import check_base

FORMULAS = {
    "1 + 2 * 3 - 8 / 4 % 3": 5,
    '!(rating > 8) || read && genres[1] == "epic"': True,
    'note["rating"] + note.shelf.row + note["Page Count"]': 611,
    'if(born.isEmpty(), "a")': "a",
    "if(born, 1)": None,
    '(date("2024-01-31") + "1M" + "4h").format("YYYY-MM-DD HH:mm")': "2024-02-29 04:00",
    '(now() + "1d") - now()': 86_400_000,
    "today() + duration('1d') * 2": "2026-03-20",
    "(now() - author.asFile().properties.born).years.floor()": 105,
    "[met.year, met.hour, met.time(), met.date(), met.relative()]": [
        2026,
        14,
        "14:30:00",
        "2026-03-01",
        "17 days ago",
    ],
    '[number("3.4"), number(true), max(1, 4), min(2, 3)]': [3.4, 1, 4, 2],
    "[(2.5).round(), (2.333).round(2), (-5).abs(), (2.1).ceil(), (2.5).toFixed(0)]": [3, 2.33, 5, 3, "3"],
    '["a:b:c".replace(/:/, "-"), "a:b:c".replace(/:/g, "-"), "a:b:c".replace(":", "")]': [
        "a-b:c",
        "a-b-c",
        "abc",
    ],
    r'"Ann Lee".replace(/(\w+) (\w+)/, "$2, $1")': "Lee, Ann",
    '" ab cd ".trim().title().reverse().slice(1).repeat(2)': "C bAC bA",
    '"a,b,c".split(/,/, 2)': ["a", "b"],
    "[3, [1, 2], 3].flat().unique().sort().map(value * 10 + index).filter(value > 10)": [21, 32],
    "[1, 2, 3].reduce(acc + value, 0)": 6,
    '[{"a": 1}.keys(), {"a": 1}.values(), {}.isEmpty(), /b+/.matches("abc")]': [["a"], [1], True, True],
    '[1.isTruthy(), "x".isType("string"), 123.toString(), escapeHTML("<")]': [True, True, "123", "&lt;"],
    '[author == this, list(author).contains(this.file), author == link("Frank.md")]': [True] * 3,
    '[file.hasLink(this), file.hasTag("book"), file.inFolder("books"), file.hasProperty("read")]': [True] * 4,
    '[file.hasTag("boo"), file.inFolder("book"), link("Frank").linksTo(file)]': [False] * 3,
    "[file.basename, file.ext, file.folder, file.links, file.backlinks]": [
        "Dune",
        "md",
        "books",
        ["[[Frank]]"],
        ["[[Émile]]"],
    ],
    '[file.asLink("it"), this.file.embeds, file("Frank").size]': [
        "[[Dune|it]]",
        ["[[Books.base#By author]]"],
        51,
    ],
    '[file.tags.contains("book/long"), file.tags.length]': [True, 1],
}


@pytest.mark.parametrize("text", FORMULAS)
def test_a_formula_gives_its_value(formula, text):
    assert formula(text) == FORMULAS[text]


def test_the_manuals_examples_give_their_stated_results(formula, help_vault):
    manual = (help_vault / "en" / "Bases" / "Functions.md").read_text(encoding="utf-8")
    examples = re.findall(r"`([^`\n]+)` returns `([^`\n]+)`", manual)
    # The others speak of a file or a date that the manual does not give.
    whole = [each for each in examples if not each[0].startswith(("file.", "date."))]
    assert len(whole) >= 43
    for text, stated in whole:
        assert formula(text) == json.loads(stated), text


def test_the_manuals_functions_all_exist(help_vault):
    manual = (help_vault / "en" / "Bases" / "Functions.md").read_text(encoding="utf-8")
    signatures = re.findall(r"(?m)^`(\w+\.)?(\w+)\((.*)\): ", manual)
    assert len(signatures) >= 60
    for owner, name, parameters in signatures:
        arguments = ", ".join("1" for each in parameters.split(",") if each)
        check_base(f"filters: {owner}{name}({arguments})")


def test_a_view_filters_sorts_titles_and_sums_over_all_pages(shelf):
    table = shelf.query("Books", limit=2, offset=1)
    assert (table.columns, table.total) == (["file.name", "rating", "Twice"], 4)
    assert [(item.path, item.values["Twice"]) for item in table.items] == [
        ("books/Zora.md", 14),
        ("books/Émile.md", 10),
    ]
    assert table.summaries == {"rating": 7, "Twice": 8}
    assert table.reply(8000).splitlines()[2:] == [
        "file.name | rating | Twice",
        "Zora | 7 | 14",
        "Émile | 5 | 10",
    ]


def test_groups_come_after_the_limit_with_the_empty_one_last(shelf):
    table = shelf.query("![[Books.base#Shelves]]")
    assert [(each.key, each.total, each.summaries["rating"]) for each in table.groups] == [
        (True, 1, 9),
        (None, 2, 7),
    ]
    assert [item.group for item in table.items] == [True, None, None]


def test_this_is_the_embedding_note_or_else_the_base(shelf):
    assert [item.path for item in shelf.query("Books", "by author", "Frank").items] == ["books/Dune.md"]
    assert shelf.query("Books", "By author").total == 0
    assert shelf.query("Frank").total == 1


def test_not_means_none_of_them_and_every_file_is_a_row(shelf):
    table = shelf.query("filters:\n  not: ['file.inFolder(\"books\")', 'file.name.startsWith(\"2\")']")
    assert [item.path for item in table.items] == ["Books.base", "Frank.md"]


@pytest.mark.parametrize(
    ("text", "code", "said"),
    [
        ("filters: rating > > 1", "usage", "In a filter. Line 1, column 10.*expected a value"),
        (
            "formulas: {a: file.hasTags(1)}",
            "usage",
            'formula "a".*no function "hasTags". Did you mean "hasTag"',
        ),
        ("formulas: {a: formula.b, b: formula.a}", "limit", "depends on itself"),
        ("views: [{order: [formula.x]}]", "usage", 'no formula "x"'),
        ("views: [{summaries: {a: Summ}}]", "usage", 'Did you mean "Sum"'),
        ("views: 3", "format", "views"),
        ("filters:\n  nor: [a]", "format", "and, or, not"),
        ("views:\n  - a\n b: [", "format", "The base is not valid YAML.*line 3"),
    ],
)
def test_a_wrong_base_is_told_where_and_why(text, code, said):
    with pytest.raises(VaultError, match=said) as caught:
        check_base(text)
    assert caught.value.code == code


@pytest.mark.parametrize("text", ["filter: read\nviews: []", "views: [{name: Read, filter: read}]"])
def test_a_misspelled_filter_does_not_list_every_file_in_silence(shelf, text):
    assert 'has no "filter"' in shelf.query(text).notices[0]
    with pytest.raises(VaultError, match='has no "filter"'):
        check_base(text)
