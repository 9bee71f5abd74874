import pytest

from tests.index.text.test_index import doc, hits
from vaultkit.index.schema import NOW
from vaultkit.index.scope import Scope
from vaultkit.index.text import TextIndex

LINES = [f"- Entry w{number}: the usual round of work, and some more of it.\n" for number in range(600)]


@pytest.fixture
def index(tmp_path):
    return TextIndex(tmp_path)


def documents(index):
    return index.reader.searcher.num_docs


@pytest.mark.parametrize("place", [0, 300, 600])
def test_a_line_more_in_a_long_note_costs_a_few_pieces(index, place):
    index.update([], [doc(1, "".join(LINES), "Log.md", 1, 1)])
    before = documents(index)
    index.update([], [doc(2, "".join([*LINES[:place], "An otter.\n", *LINES[place:]]), "Log.md", 2, 2)])
    assert before > 20
    assert documents(index) - before <= 5
    assert [set(hits(index, "otter", Scope(at)).scores) for at in (1, 2, NOW)] == [set(), {2}, set()]
    assert [set(hits(index, "w7", Scope(at)).scores) for at in (1, 2)] == [{1}, {2}]


def test_operators_see_a_long_note_whole(index):
    index.update([], [doc(1, "".join(LINES)), doc(2, "w3 alone")])
    expected = {"w3 AND w590": {1}, "w3 -w590": {2}, "w59* AND (w3 OR x)": {1}, "-w590": {2}, "w3": {1, 2}}
    assert {query: set(hits(index, query).scores) for query in expected} == expected
    assert all(hits(index, f'"more of it entry w{number}"').total == 1 for number in range(1, 100))


def test_a_piece_goes_with_the_last_version_that_has_it(index):
    index.update([], [doc(1, "".join(LINES), "Log.md", 1, NOW)])
    for version in range(2, 8):
        index.update([version - 1], [doc(version, "".join(LINES) + f"draft{version}", "Log.md", NOW, NOW)])
        assert [hits(index, word).total for word in (f"draft{version}", "w3", f"draft{version - 1}")] == [
            1,
            1,
            0,
        ]
    index.update([7], [])
    assert documents(index) == 0


def test_the_past_does_not_see_the_pieces_of_a_version_that_has_ended(index):
    index.update([], [doc(1, "".join(LINES) + "otter", "Log.md", 1, NOW)])
    index.update([1], [doc(1, "".join(LINES) + "otter", "Log.md", 1, 1), doc(2, "".join(LINES), "Log.md", 2)])
    assert [hits(index, "otter", Scope(at)).total for at in (1, 2, NOW)] == [1, 0, 0]
