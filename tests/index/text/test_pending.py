"""Pending documents against the same ones in Tantivy, which is the oracle."""

import random
from datetime import UTC

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vaultkit.index.schema import NOW
from vaultkit.index.scope import Membership, Scope
from vaultkit.index.text import TextDoc, TextIndex
from vaultkit.index.text.documents import documents_of, entry_of
from vaultkit.index.text.keywords import Filters, KeywordSearch
from vaultkit.index.text.pending import Pending
from vaultkit.index.text.syntax import parse
from vaultkit.notes.parse import parse_note

DAY = 86400
WORDS = [
    "kiln",
    "kilns",
    "door",
    "bought",
    "buying",
    "Café",
    "BIN-0427",
    "图书馆",
    "glaze",
    "glazier",
    "#fire/wood",
]
HEADS = [
    "valid_from: 1970-01-03",
    "valid_to: 1970-01-04",
    "initiatives: [Pots]",
    "aliases: [Glaze]",
    "size: 5",
]
QUERIES = [
    *WORDS, "buy", "cafe", "图书", "kiln door", "what door in January 1970?", '"kiln door"',
    "gla*", "BIN-04*", "glazeer", "tag:fire", "path:a/", "[size:>4]", "[aliases]", "-door",
    "OR", "AND", "(", ")", "nothing",
]  # fmt: skip


def random_doc(version, rng):
    head = "".join(f"{line}\n" for line in HEADS if rng.random() < 0.3)
    body = " ".join(rng.choices(WORDS, k=rng.randint(1, 6)))
    if rng.random() < 0.1:
        body += "".join(f"\n# Part\n{rng.choice(WORDS)} {'clay ' * 900}" for _ in range(4))
    text, path = f"---\n{head}---\n{body}", f"{rng.choice('AB')}/{rng.choice(WORDS[:5])} {version}.md"
    first, last = rng.choice([(1, 2), (2, NOW), (3, NOW - 1), (NOW, NOW)])
    hidden, superseded = rng.random() < 0.2, version % 2 == 0
    return TextDoc(version, path, "", first, last, hidden, parse_note(text, UTC), text, superseded)


def pending(docs):
    return [Pending(document) for doc in docs for document in documents_of(entry_of(doc))]


def search(snapshot, query, scope):
    return KeywordSearch(snapshot, parse(query), scope, Filters(), UTC)


@pytest.fixture(scope="module")
def before_and_after_a_flush(tmp_path_factory):
    rng = random.Random(1)
    old, new = ([random_doc(version, rng) for version in versions] for versions in (range(30), range(20, 50)))
    index = TextIndex(tmp_path_factory.mktemp("text"))
    index.update([], old)
    preview = index.preview(range(15, 50), pending(new))
    index.update(range(15, 50), new)
    return preview, index.snapshot


@given(
    st.lists(st.sampled_from(QUERIES), min_size=1, max_size=4).map(" ".join),
    st.builds(
        Scope,
        st.sampled_from([1, 2, 3, NOW]),
        st.booleans(),
        st.sampled_from([None, 1.0 * DAY, 2.0 * DAY, 3.0 * DAY]),
        st.frozensets(st.sampled_from(range(0, 50, 2))).map(lambda masked: masked.__contains__),
        st.sampled_from([None, Membership("pots"), Membership("x", folders=("a/",), tags=("fire",))]),
    ),
)
@settings(max_examples=500)
def test_a_preview_finds_and_counts_what_the_flush_will(before_and_after_a_flush, query, scope):
    def outcome(snapshot):
        keywords = search(snapshot, query, scope)
        hits, allowed = keywords.best(50), keywords.scores_of(range(50))
        return set(hits.scores), hits.total, hits.not_valid, hits.elsewhere, hits.fuzzy, set(allowed)

    preview, flushed = before_and_after_a_flush
    assert outcome(preview) == outcome(flushed)


def test_a_tie_goes_to_the_same_paths(before_and_after_a_flush):
    preview, flushed = (search(each, "path:/", Scope()).best(3).scores for each in before_and_after_a_flush)
    assert preview == flushed
    assert len(flushed) == 3


@pytest.mark.parametrize("query", QUERIES[:-5])
def test_a_pending_note_scores_like_its_committed_twin(tmp_path, query):
    docs = [random_doc(version, random.Random(version)) for version in range(200)]
    index = TextIndex(tmp_path)
    index.update([], docs)
    committed = search(index.snapshot, query, Scope()).best(200).scores
    twins = [docs[version] for version in sorted(committed)[:3]]
    preview = index.preview([doc.version for doc in twins], pending(twins))
    scores = search(preview, query, Scope()).best(200).scores
    assert twins
    # Tantivy rounds the length of a long note.
    assert scores == pytest.approx(committed, rel=0.1)
