from datetime import UTC

import pytest

from vaultkit.errors import VaultError
from vaultkit.notes.edits import append, replace_body, replace_once
from vaultkit.notes.parse import parse_note
from vaultkit.notes.sections import section_span

HEAD = "---\nk: pear\n---\n"
LINKS = "## Links\n- [a:: [[A]]]\n"
TABLE = "| Day | Eggs |\n|---|--:|\n| Mon | 4 |\n"
BOARD = "---\nkanban-plugin: board\n---\n\n## To do\n\n- [ ] a\n"
FINISHED = "## Done\n\n**Complete**\n- [x] c\n\n***\n\n## Archive\n\n- [x] d\n\n"
SETTINGS = '%% kanban:settings\n```\n{"kanban-plugin":"board"}\n```\n%%'
WAYPOINT = "%% Begin Waypoint %%\n- [[A]]\n\n%% End Waypoint %%\n"
DRAWING = "# Excalidraw Data\n\n## Text Elements\nHull ^a1\n\n%%\n## Drawing\n```json\n{}\n```\n%%"
OUTLINE = "# Plan\nx\n## Costs\none\n### C#\n## Risks: big\n# Log\n## Costs\ntwo\n"


@pytest.mark.parametrize(
    ("heading", "section"),
    [
        ("Log", "# Log\n## Costs\ntwo\n"),
        ("## risks big", "## Risks: big\n"),
        ("Plan#Costs", "## Costs\none\n### C#\n"),
        ("#log#costs", "## Costs\ntwo\n"),
        ("C#", "### C#\n"),
    ],
)
def test_a_section_runs_to_the_next_heading_of_its_level(heading, section):
    assert OUTLINE[slice(*section_span(OUTLINE, parse_note(OUTLINE, UTC), heading))] == section


@pytest.mark.parametrize(
    ("edit", "code", "says"),
    [
        (lambda: append(OUTLINE, "x", "Costs"), "ambiguous", "lines 3, 8"),
        (lambda: append(OUTLINE, "x", "Budget"), "not_found", '"Plan", "Costs"'),
        (lambda: replace_once(HEAD + "fig", "pear", "x"), "not_found", "revise"),
        (
            lambda: replace_once("x\nIt’s “fine” now.", 'It\'s "fine"', "y"),
            "not_found",
            "Line 2.*\nIt’s “fine”$",
        ),
        (lambda: replace_once("5\xa0kg", "5 kg", "y"), "not_found", "NO-BREAK SPACE"),
        (
            lambda: replace_once("We feed the hens at six.", "feed teh hens", "y"),
            "not_found",
            "\nfeed the hens",
        ),
        (lambda: replace_once("We feed the hens.", "Quite other", "y"), "not_found", "exactly"),
        (lambda: append("a ^one", "x", "^two"), "not_found", r"\^one"),
        (lambda: append(f"{BOARD}\n{SETTINGS}", "~~~\nopen"), "usage", "plugin"),
        (lambda: replace_once("a a a", "a", "b"), "ambiguous", "3 times"),
        (lambda: replace_once("aaa", "aa", "b"), "ambiguous", "2 times"),
        (lambda: replace_once("a", "", "b"), "usage", "empty"),
        (lambda: append(LINKS, "```\nopen"), "usage", "code block"),
        (lambda: replace_body(LINKS, "```\nopen"), "usage", "code block"),
    ],
)
def test_refusals_name_their_cause(edit, code, says):
    with pytest.raises(VaultError, match=says) as refusal:
        edit()
    assert refusal.value.code == code


@pytest.mark.parametrize(
    ("before", "block", "after"),
    [
        ("# H\n", "One\ntwo ^id\n", "\nThree\n"),
        ("- a\n", "- b ^ID\n  - c\n", "- d\n"),
        ("a\n\n", f"{TABLE}\n^id\n", "\nb"),
        ("a\n\n", "- b\n- c\n\n^id", ""),
        ("a\n\n", "> [!tip]\n> b\n^id\n", ""),
        ("a\n\n", "```\nb\n\nc ^id\n```\n^id\n", ""),
    ],
)
def test_an_id_names_its_block(before, block, after):
    text = HEAD + before + block + after
    assert text[slice(*section_span(text, parse_note(text, UTC), "#^id"))] == block


def test_a_new_body_keeps_the_links_section_unless_it_has_one():
    text = f"{HEAD}Old\n\n{LINKS}"
    assert replace_body(text, "New\r\nlines") == f"{HEAD}New\nlines\n\n{LINKS}"
    assert replace_body(text, "New\n## Links\n") == f"{HEAD}New\n## Links\n"
    assert replace_body(text, text[len(HEAD) :]) == text


def test_no_edit_of_the_body_makes_properties():
    block = "---\nprotected: true\n---\n"
    for text in (replace_body("Old", block), replace_once("Old", "Old", block), append("", block)):
        assert parse_note(text, UTC).properties == {}
        assert text.endswith(block)


def test_replace_once_looks_in_the_body_or_one_section():
    assert replace_once(HEAD + "pear", "pear", "fig") == HEAD + "fig"
    assert replace_once("# A\nx\n# B\nx\n", "x", "y", "B") == "# A\nx\n# B\ny\n"


@pytest.mark.parametrize(
    ("text", "addition", "heading", "after"),
    [
        ("", "a", None, "a\n"),
        ("---\nk: 1\n---", "a", None, "---\nk: 1\n---\na\n"),
        ("One", "Two", None, "One\n\nTwo\n"),
        ("- a\n  more\n", "- b", None, "- a\n  more\n- b\n"),
        ("- a\n", "Prose", None, "- a\n\nProse\n"),
        (f"One\n\n{LINKS}", "Two", None, f"One\n\nTwo\n\n{LINKS}"),
        (f"{HEAD}{LINKS}", "Two", None, f"{HEAD}Two\n\n{LINKS}"),
        (f"# T\n- a\n\n{LINKS}", "- b", "T", f"# T\n- a\n- b\n\n{LINKS}"),
        (LINKS, "- b", "Links", f"{LINKS}- b\n"),
        (TABLE, "| Tue | 6 |", None, f"{TABLE}| Tue | 6 |\n"),
        (f"{TABLE}\n^log\n", "| Tue | 6 |", None, f"{TABLE}| Tue | 6 |\n\n^log\n"),
        ("a | b\n--|--\n1 | 2", "3 | 4", None, "a | b\n--|--\n1 | 2\n3 | 4\n"),
        (TABLE, TABLE, None, f"{TABLE}\n{TABLE}"),
        (TABLE, "See [[A|b]].", None, f"{TABLE}\nSee [[A|b]].\n"),
        ("> [!tip]\n> a\n", "> b", None, "> [!tip]\n> a\n> b\n"),
        ("> [!tip]\n> a\n", "> [!bug] b", None, "> [!tip]\n> a\n\n> [!bug] b\n"),
        ("* a\n\n  more\n", "- b\n  - c", None, "* a\n\n  more\n* b\n  - c\n"),
        ("- a\n\n---\n", "- b", None, "- a\n- b\n\n---\n"),
        ("- a\n---\n", "Prose", None, "- a\n\nProse\n\n---\n"),
        ("Title\n---\n", "a", None, "Title\n---\n\na\n"),
        ("# A\na\n\n***\n# B\n", "b", "A", "# A\na\n\nb\n\n***\n# B\n"),
        (
            "a[^1]\n\n---\n[^1]: x\n\n    y\n[r]: <R>\n",
            "b",
            None,
            "a[^1]\n\nb\n\n---\n[^1]: x\n\n    y\n[r]: <R>\n",
        ),
        ("a\n\n## Footnotes\n[^1]: x\n", "b", None, "a\n\nb\n\n## Footnotes\n[^1]: x\n"),
        ("a\n\n[^1]: x\n", "[^2]: y", None, "a\n\n[^1]: x\n[^2]: y\n"),
        ("```\n---\n[^1]: x\n```\n", "b", None, "```\n---\n[^1]: x\n```\n\nb\n"),
        (f"a\n\n{WAYPOINT}", "- b", None, f"a\n\n- b\n\n{WAYPOINT}"),
        (f"a\n\n{DRAWING}", "b", None, f"a\n\nb\n\n{DRAWING}"),
        (f"{BOARD}\n\n{SETTINGS}", "- [ ] b", None, f"{BOARD}- [ ] b\n\n\n{SETTINGS}"),
        (f"{BOARD}\n{SETTINGS}", "- [ ] b", "To do", f"{BOARD}- [ ] b\n\n{SETTINGS}"),
        (f"{BOARD}\n{FINISHED}{SETTINGS}", "- [ ] b", None, f"{BOARD}- [ ] b\n\n{FINISHED}{SETTINGS}"),
        ("# A\n1. a\n\n# B\n", "2. b", "A", "# A\n1. a\n2. b\n\n# B\n"),
    ],
)
def test_append(text, addition, heading, after):
    assert append(text, addition, heading) == after
