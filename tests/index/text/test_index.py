from datetime import UTC

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vaultkit.index.schema import NOW
from vaultkit.index.scope import Membership, Scope
from vaultkit.index.text import TextDoc, TextIndex
from vaultkit.index.text import index as index_module
from vaultkit.index.text.keywords import Filters, KeywordSearch
from vaultkit.index.text.snippets import Snippets
from vaultkit.index.text.syntax import parse
from vaultkit.notes.parse import parse_note

EVERYTHING = Scope()
DAY = 86400


def doc(version, text, path=None, first=1, last=NOW, hidden=False):
    note = parse_note(text, UTC)
    return TextDoc(version, path or f"n{version}.md", first, last, hidden, note, text, superseded=True)


def hits(index, query, scope=EVERYTHING, wanted=50):
    return KeywordSearch(index.reader, parse(query), scope, Filters(), UTC).best(wanted)


@pytest.fixture
def index(tmp_path):
    return TextIndex(tmp_path)


def test_another_process_sees_an_update_after_reloading(index, tmp_path):
    other = TextIndex(tmp_path)
    index.update([], [doc(1, "clover")])
    other.update([1], [doc(2, "heather")])
    index.reload()
    assert (hits(index, "clover").total, set(hits(index, "heather").scores)) == (0, {2})


def test_small_updates_keep_every_note_and_leave_the_large_segment_alone(index, tmp_path):
    index.update([], (doc(version, "moss " * 50) for version in range(300)))
    large = max(tmp_path.glob("*.pos"), key=lambda file: file.stat().st_size)
    for version in range(1000, 1016):
        index.update([version - 1] if version % 4 == 0 else [], [doc(version, "fern")])
        assert index.reader.searcher.num_segments < 8
    assert large.exists()
    assert set(hits(index, "fern").scores) == set(range(1000, 1016)) - {1003, 1007, 1011}
    assert hits(index, "moss").total == 300


def test_segments_stay_few_when_loose_entries_overflow(index, monkeypatch):
    monkeypatch.setattr(index_module, "MAX_LOOSE_ENTRIES", 3)
    for version in range(36):
        index.update([], [doc(version, "fern")])
        assert index.reader.searcher.num_segments <= 8
    assert set(hits(index, "fern").scores) == set(range(36))


def test_a_failed_update_changes_nothing_and_frees_the_writer(index):
    def failing():
        yield from (doc(version, "moss") for version in range(2, 400))
        raise OSError("the file is gone")

    index.update([], [doc(1, "moss")])
    with pytest.raises(OSError, match="gone"):
        index.update([1], failing())
    index.update([], [doc(500, "moss")])
    assert set(hits(index, "moss").scores) == {1, 500}


def test_a_tie_for_last_place_goes_to_the_first_paths(index):
    tied = (doc(version, "kiln door", f"{999 - version}.md") for version in range(400))
    index.update([], [*tied, doc(500, "kiln kiln", "zzz.md")])
    assert set(hits(index, "kiln", wanted=3).scores) == {500, 399, 398}
    assert set(hits(index, "door", wanted=2).scores) == {399, 398}


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    texts = [
        "kiln",
        "---\nvalid_from: 1970-01-03\n---\nkiln #fire/wood",
        "---\nvalid_to: 1970-01-04\ninitiatives: ['[[hubs/Pots]]']\n---\nkiln",
        "".join(f"# Part {number}\nkiln " + "clay " * 900 + "\n" for number in range(4)),
    ]
    places = [(1, 2), (2, NOW), (3, NOW - 1), (NOW, NOW)]
    docs = [
        doc(
            number,
            texts[number % 4],
            f"{'AB'[number // 32]}/{number}.md",
            *places[number // 4 % 4],
            number & 16 > 0,
        )
        for number in range(64)
    ]
    index = TextIndex(tmp_path_factory.mktemp("varied"))
    index.update([], docs)
    return index, docs


_MEMBERSHIPS = [
    None,
    Membership("pots"),
    Membership("x", "B/36.md", ("a/",)),
    Membership("x", tags=("fire",)),
]


@given(
    st.builds(
        Scope,
        st.sampled_from([0, 1, 2, 3, NOW]),
        st.booleans(),
        st.sampled_from([None, 1.0 * DAY, 2.0 * DAY, 3.0 * DAY]),
        st.frozensets(st.integers(0, 63)).map(lambda masked: masked.__contains__),
        st.sampled_from(_MEMBERSHIPS),
    )
)
@settings(max_examples=200)
def test_hits_and_counts_agree_with_the_definition_of_a_scope(varied, scope):
    def valid(each):
        start, end = each.note.valid_from or 0, each.note.valid_to or 9 * DAY
        return scope.valid_at is None or (start <= scope.valid_at < end and not scope.is_masked(each.version))

    def member(each):
        members = scope.members
        return (
            not members
            or (members.key == "pots" and each.note.initiatives)
            or each.path == members.hub
            or each.path.lower().startswith(members.folders)
            or (members.tags and each.note.tags)
        )

    index, docs = varied
    visible = [d for d in docs if d.first <= scope.position <= d.last and not (scope.hide and d.hidden)]
    expected = {d.version for d in visible if valid(d) and member(d)}
    found = hits(index, "kiln", scope, 64)
    assert (set(found.scores), found.total) == (expected, len(expected))
    assert found.not_valid == len([d for d in visible if member(d) and not valid(d)])
    assert found.elsewhere == len([d for d in visible if valid(d) and not member(d)])


_BITS = [*'"()-*  []:<?京', " OR ", " NOT ", "tag:", "path:", "kiln"]


@given(
    st.lists(st.sampled_from(_BITS) | st.text(max_size=3), max_size=14).map("".join)
    | st.just("(" * 3000 + "-a")
)
@settings(max_examples=500)
def test_every_text_is_a_query(varied, query):
    index, docs = varied
    search = KeywordSearch(index.reader, parse(query), EVERYTHING, Filters(), UTC)
    found = search.best(64)
    assert len(found.scores) == found.total
    assert Snippets(search.sought).of(docs[1].note, docs[1].text).text
