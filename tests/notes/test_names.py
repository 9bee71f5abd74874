import pytest
from hypothesis import given
from hypothesis import strategies as st

from vaultkit.errors import VaultError
from vaultkit.notes.links import whole_link
from vaultkit.notes.names import edge_name, fold, legal_name, title_from
from vaultkit.notes.times import day_in_name


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ('Q3: "plan" / risks?', "Q3 plan risks"),
        ("../.hidden.", "hidden"),
        ("con", "con_"),
        ("LPT1.txt", "LPT1_.txt"),
        ("Notes.md", "Notes"),
        ("a #b [c]\n%%d", "a b c d"),
        ("Cafe\u0301", "Café"),
        ("語" * 200, "語" * 53),
    ],
)
def test_legal_name(title, name):
    assert legal_name(title) == name


@given(st.text())
def test_any_body_gives_a_name_that_a_link_can_hold(body):
    name = legal_name(title_from(body))
    assert whole_link(f"[[{name}]]").link.target == name == legal_name(name)


@pytest.mark.parametrize(
    ("body", "title"),
    [
        (
            "The night train from the old harbour station to the coast",
            "The night train from the old harbour station",
        ),
        ("\n## **Buy** [[Twine|twine]] and [`nails`](x.md).\nMore", "Buy twine and nails"),
        ("- [ ] rename my_var", "rename my_var"),
        ("```sh\nls -l\n```", "ls -l"),
        ("明" * 100, "明" * 60),
        ("???", "Untitled"),
    ],
)
def test_title_from(body, title):
    assert title_from(body) == title


def test_fold_ignores_case_and_unicode_form():
    assert fold("CAFE\u0301") == fold("café") != fold("cafe")


def test_edge_name():
    assert [edge_name(text) for text in (" Part-Of ", "see also", "कारण")] == ["part_of", "see_also", "कारण"]


@pytest.mark.parametrize(("name", "text"), [(legal_name, " ./? "), (edge_name, "a::b"), (edge_name, "")])
def test_unusable_names_are_usage_errors(name, text):
    with pytest.raises(VaultError) as refusal:
        name(text)
    assert refusal.value.code == "usage"


def test_the_day_in_a_name():
    for name in (
        "2026-03-01 Standup",
        "Log 2026_03_01",
        "2026.03.01",
        "202603011230",
        "2026-13-01 or 20260301",
    ):
        assert str(day_in_name(name)) == "2026-03-01", name
    assert str(day_in_name("1851-10-18")) == "1851-10-18"
    assert not any(
        map(day_in_name, ("Order 47110102", "Order 120260301", "2026-02-30", "2026-03", "0000-01-01"))
    )
