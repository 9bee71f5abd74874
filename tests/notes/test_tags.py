import pytest

from tests.by_hand import refused, save


@pytest.mark.parametrize(
    ("written", "why"),
    [("boat, sail", "[boat, sail]"), ("[2026]", "only digits"), ("[old boat]", "old-boat")],
)
def test_lint_says_why_a_tag_is_none(vault, written, why):
    save(vault, "Boat.md", f"---\ntags: {written}\n---\nWords.\n")
    save(vault, "Fine.md", "---\ntags: [y2026, '#a/b', 船]\n---\nWords.\n")
    [finding] = [each for each in vault.lint().items if each.kind == "bad_tag"]
    assert why in finding.detail


@pytest.mark.parametrize("tag", ["2026", "#7", "boat, sail", "v1.2"])
def test_what_is_no_tag_is_refused(vault, tag):
    with refused(vault, "usage", "no tag"):
        vault.note("Boat", "Words.", tags=[tag])
    with refused(vault, "usage", "no tag"):
        vault.note("Boat", "Words.", properties={"tags": [tag]})
