import pytest
from hypothesis import given
from hypothesis import strategies as st

from vaultkit.notes.resolution import link_text, name_key, resolution, resolve_link

FILES = ["boat/Budget.md", "garden/Budget.md", "garden/old/Budget.md", "Plan.md", "boat/Plan.md", "a.png",
         "a.png.md", "v1.2.md", "x/Cafe\u0301 bar.md"]  # fmt: skip


def candidates(text, files=FILES):
    return [path for path in files if name_key(path) == name_key(text)]


@pytest.mark.parametrize(
    ("target", "source", "path", "ambiguous"),
    [
        ("", "S.md", "S.md", False),
        ("CAFÉ\xa0bar", "S.md", "x/Cafe\u0301 bar.md", False),
        ("v1.2", "S.md", "v1.2.md", False),
        ("a.png", "S.md", "a.png", False),
        ("a.png.md", "S.md", "a.png.md", False),
        ("a", "S.md", None, False),
        ("plan", "boat/S.md", "Plan.md", False),
        ("./Plan", "boat/S.md", "boat/Plan.md", False),
        ("../Budget.md", "garden/old/S.md", "garden/Budget.md", False),
        ("/Budget", "S.md", None, False),
        ("old/Budget", "S.md", "garden/old/Budget.md", False),
        ("nowhere/Budget", "S.md", None, False),
        ("Budget", "S.md", "boat/Budget.md", True),
        ("Budget", "garden/S.md", "garden/Budget.md", True),
    ],
)
def test_links_resolve_as_in_obsidian(target, source, path, ambiguous):
    for order in (candidates(target), candidates(target)[::-1]):
        assert resolution(target, source, order) == (path, ambiguous)


def test_link_text_is_the_name_if_unique_else_the_path():
    texts = [link_text(path, "S.md", candidates(path)) for path in ("x/New.md", "boat/Plan.md", "a.png.md")]
    assert texts == ["New", "boat/Plan", "a.png.md"]


PATHS = st.tuples(
    st.sampled_from(["", "a/", "b/a/", "ba/"]), st.sampled_from(["n.md", "N.md", "n.md.md", "n.x", "n.x.md"])
)


@given(st.lists(PATHS.map("".join), min_size=1, unique=True), PATHS.map("".join))
def test_link_text_resolves_to_its_file(files, source):
    for path in files:
        text = link_text(path, source, candidates(path, files))
        assert resolve_link(text, source, candidates(text, files)) == path
