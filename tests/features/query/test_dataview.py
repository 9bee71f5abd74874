"""Dataview's query language."""

import pytest

from vaultkit import VaultError

EXPRESSIONS = {
    '1 + 2 * 3 + " of " + "x" * 2': "7 of xx",
    "true or false and false": False,
    "[[1, 2], [3]][0][1] + { a: 1 }.a": 3,
    "[this.page-count, this.shelf.row, this.author.born.year, [[Zora]].rating]": [600, 2, 1920, 7],
    "[date(today), date(sow), striptime(date(eom)), date(2026-01-31) + dur(1 mo)]": [
        "2026-03-18",
        "2026-03-16",
        "2026-03-31",
        "2026-02-28",
    ],
    '[(date(today) - date("2026-03-01")).days, dur(1s 2m, 3h) > dur(3 hours)]': [17, True],
    '[date("31/12/22", "dd/MM/yy"), date([[2026-01-05]]), date("soon")]': ["2022-12-31", "2026-01-05", None],
    """dateformat(this.met, "cccc d MMM yyyy 'at' h:mm a, 'W'WW")""": "Sunday 1 Mar 2026 at 2:30 PM, W09",
    """durationformat(dur(50 hours), "dd'd' h'h'")""": "02d 2h",
    '[string(dur(90 min)), number("about 18 kg"), typeof([]), typeof(this.author)]': [
        "1 hour, 30 minutes",
        18,
        "array",
        "link",
    ],
    "[round(2.5), round(1.256, 2), trunc(-1.5), floor(-1.5), ceil(1.2)]": [3, 1.26, -1, -2, 2],
    '[sum([1, 2]), sum([]), product([2, 3]), average([1, 2]), reduce([9, 2], "-")]': [3, None, 6, 1.5, 7],
    "[min(3, 1), max([1, 3]), minby([1, 2], (x) => 0 - x), maxby([1, 2], (x) => x)]": [1, 3, 2, 2],
    '[contains(["abc"], "b"), econtains(["abc"], "b"), icontains("A", "a"), contains(this, "read")]': [
        True,
        False,
        True,
        True,
    ],
    '[containsword("a cat!", "CAT"), contains(this.file.tags, "#Book"), contains(null, 1)]': [
        True,
        True,
        False,
    ],
    "[all([1, 0]), any([1, 2], (x) => x > 1), none([]), length(nonnull([1, null]))]": [False, True, True, 1],
    'join(reverse(sort(unique(flat([[2, 10], [2]])))), "+")': "10+2",
    "map(filter(slice([1, 2, 3], -2), (x) => x > 2), (x) => ((y) => x * y)(2))": [6],
    r'[regexreplace("a1", "(\d)", "<$1>"), regexmatch("a", "ab"), regextest("a", "ab")]': [
        "a<1>",
        False,
        True,
    ],
    'split("a b", "( )(x)?")': ["a", " ", "", "b"],
    '[upper(["a", "b"]), padleft("7", 3, "0"), substring("abc", 1), truncate("abcdef", 5)]': [
        ["A", "B"],
        "007",
        "bc",
        "ab...",
    ],
    '[default([1, null], 0), ldefault([null], 0), choice(0, "y", "n")]': [[1, 0], [None], "n"],
    '[display("**a** [[b|c]]"), currencyformat(1234.5, "EUR"), link("Frank", "F")]': [
        "a c",
        "€1,234.50",
        "[[Frank|F]]",
    ],
    "[meta([[Dune#^x]]).type, meta([[Dune]]).path, meta(![[a|b]]).embed]": ["block", "books/Dune.md", True],
    'extract(object("a", 1, "b", 2), "b")': {"b": 2},
}


def cells(table):
    return [list(item.values.values()) for item in table.items]


@pytest.mark.parametrize("text", EXPRESSIONS)
def test_an_expression_gives_its_value(shelf, text):
    assert cells(shelf.query(f"= {text}", this="Dune")) == [[EXPRESSIONS[text]]]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("list without id file.name from #book sort file.name", [["Alma"], ["Dune"], ["Émile"], ["Zora"]]),
        ('LIST FROM "books" AND -#book/long AND !"books/Alma" LIMIT 1', [["[[Zora]]"]]),
        ("LIST FROM [[Dune]] OR outgoing([[Dune]])", [["[[Frank]]"], ["[[Émile]]"]]),
        ("LIST FROM [[Jean]] // a comment", [["[[Émile]]"]]),
        (
            "TABLE length(rows) FLATTEN genres WHERE genres GROUP BY genres "
            "SORT length(rows) DESC, key LIMIT 2",
            [["sf", 2], ["epic", 1]],
        ),
        ("CALENDAR file.day", [["[[2026-01-05]]", "2026-01-05"], ["[[2026-02-01]]", "2026-02-01"]]),
        ("TABLE WITHOUT ID sum(rows.paid) WHERE file.day.month = 1 GROUP BY true", [[9.5]]),
        ("LIST WITHOUT ID paid WHERE paid OR code", [[[7.5, 2]], [12]]),
        ("TASK WHERE checked AND !completed", [["[[2026-01-05]]", "-", "Row"]]),
        (
            "TASK WHERE took < dur(1 h) AND took AND paid",
            [["[[2026-01-05]]", "x", "Find the number [took:: 5m]"]],
        ),
        (
            "TABLE WITHOUT ID t.due, t.tags, t.outlinks, t.children.task, t.children.blockId, "
            "meta(t.section).subpath FLATTEN file.tasks AS t WHERE t.due",
            [["2026-01-09", ["#phone"], ["[[Frank]]"], [True, False], [None, "idea"], "To do"]],
        ),
    ],
)
def test_a_query_gives_its_rows(shelf, text, rows):
    assert cells(shelf.query(text)) == rows


def test_columns_have_their_titles_and_tasks_their_groups(shelf):
    assert shelf.query('TABLE rating AS "Stars", met, met').columns == ["File", "Stars", "met", "met (2)"]
    table = shelf.query("TASK GROUP BY completed")
    assert [(item.group, item.values["status"]) for item in table.items] == [
        (False, " "),
        (False, "-"),
        (True, "x"),
    ]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("TABLE a\nWHERE (a", r'Line 2, column 9.*expected "\)"'),
        ("LIST FROM books", "column 11.*a #tag"),
        ("LIST WHERE lenght(a)", 'column 12.*no function "lenght". Did you mean "length"'),
        ("LIST WHERE round()", r"round\(\) takes 1 to 2 arguments, not 0"),
        ("LIST WHERE a = this.a", "the argument `this`"),
        ("LIST FROM #book WHERE round(file.name)", 'every row: in round.*"Alma" is not a number'),
        ("```dataviewjs\ndv.list([1])\n```", "JavaScript, which is never run"),
        ("$= dv.current()", "JavaScript, which is never run"),
    ],
)
def test_a_wrong_query_is_told_where_and_why(shelf, text, said):
    with pytest.raises(VaultError, match=said) as caught:
        shelf.query(text)
    assert caught.value.code == "usage"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("LIST WHERE ratign > 1", 'No note has the property "ratign". Did you mean "rating"?'),
        ("filters: shelf.rom == 1", 'No note has the property "shelf.rom". Did you mean "shelf.room"'),
        ("LIST WHERE rating < 6", "a missing rating is less than any value"),
        ("LIST FROM #books", "No note has the tag #books"),
        ("TABLE rating GROUP BY read", "rows.rating"),
        ("TABLE file.nmae", 'Did you mean "name"'),
        ("TABLE round(genres)", "3 values could not be worked out"),
    ],
)
def test_what_would_mislead_is_said(shelf, text, said):
    [notice] = shelf.query(text).notices
    assert said in notice
