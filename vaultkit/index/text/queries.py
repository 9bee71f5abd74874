"""The kinds of query, each with two halves: Tantivy's, and the same test for a pending document.

A commit takes Tantivy as long as a whole write, and it cannot search what it has not committed.
"""

from collections.abc import Callable, Collection, Sequence
from math import inf
from typing import Any

import tantivy
from msgspec import Struct
from tantivy import FieldType, Occur

from vaultkit.index.text.documents import schema
from vaultkit.index.text.pending import Pending

# The BM25 score of some terms of a field that stand in a document so many times.
Weigh = Callable[[Pending, str, Sequence[str], int], float]


class Query(Struct, frozen=True):
    native: tantivy.Query
    score: Callable[[Pending, Weigh], float | None]  # None if it does not match


Clause = tuple[Occur, Query]

EVERYTHING = Query(tantivy.Query.all_query(), lambda _document, _weigh: 1)
NOTHING = Query(tantivy.Query.empty_query(), lambda _document, _weigh: None)


def keyed(key: str) -> Query:
    """Its score means nothing."""
    native = tantivy.Query.term_query(schema(), "key", key, "basic")
    return _test(native, lambda document: key in document.counts["key"])


def in_order(field: str, words: list[str]) -> Query:
    """One word, or a phrase."""
    if len(words) == 1:
        native = tantivy.Query.term_query(schema(), field, words[0], "freq")
    else:
        native = tantivy.Query.phrase_query(schema(), field, list(words))

    def score(document: Pending, weigh: Weigh) -> float | None:
        times = document.runs(field, words) if words[1:] else document.counts[field][words[0]]
        return weigh(document, field, words, times) if times else None

    return Query(native, score)


def starting(field: str, words: list[str]) -> Query:
    """A phrase whose last word may go on."""
    native = tantivy.Query.phrase_prefix_query(schema(), field, list(words))
    return _test(native, lambda document: document.runs(field, words, open_ended=True) > 0)


def resembling(field: str, word: str, typos: int) -> Query:
    from rapidfuzz.distance import OSA

    return _test(
        tantivy.Query.fuzzy_term_query(schema(), field, word, typos),
        lambda document: any(OSA.distance(word, term) <= typos for term in document.counts[field]),
    )


def one_of(field: str, values: Collection[Any]) -> Query:
    native = tantivy.Query.term_set_query(schema(), field, list(values))
    return _test(native, lambda document: not document.counts[field].keys().isdisjoint(values))


def positioned(field: str, least: int | None, most: int | None) -> Query:
    native = tantivy.Query.range_query(schema(), field, FieldType.Integer, least, most)
    return _within(native, field, least, most)


def timed(field: str, earliest: float | None, latest: float | None) -> Query:
    native = tantivy.Query.range_query(schema(), field, FieldType.Float, earliest, latest)
    return _within(native, field, earliest, latest)


def combined(clauses: Sequence[Clause]) -> Query:
    def score(document: Pending, weigh: Weigh) -> float | None:
        total = None
        for occur, query in clauses:
            if (gain := query.score(document, weigh)) is None:
                if occur == Occur.Must:
                    return None
            elif occur == Occur.MustNot:
                return None
            else:
                total = (total or 0) + gain
        return total

    return Query(tantivy.Query.boolean_query([(occur, query.native) for occur, query in clauses]), score)


def any_of(queries: list[Query]) -> Query:
    return queries[0] if len(queries) == 1 else combined([(Occur.Should, query) for query in queries])


def best_of(queries: list[Query], others_weight: float) -> Query:
    def score(document: Pending, weigh: Weigh) -> float | None:
        gains = [gain for query in queries if (gain := query.score(document, weigh)) is not None]
        return max(gains) + others_weight * (sum(gains) - max(gains)) if gains else None

    native = tantivy.Query.disjunction_max_query([query.native for query in queries], others_weight)
    return Query(native, score)


def boosted(query: Query, factor: float) -> Query:
    return Query(
        tantivy.Query.boost_query(query.native, factor),
        lambda document, weigh: (gain := query.score(document, weigh)) and gain * factor,
    )


def worth(query: Query, score: float) -> Query:
    """The same matches, all with this score."""
    return Query(
        tantivy.Query.const_score_query(query.native, score),
        lambda document, weigh: None if query.score(document, weigh) is None else score,
    )


def required(query: Query) -> Clause:
    """A condition that adds nothing to the score."""
    return Occur.Must, worth(query, 0)


def _test(native: tantivy.Query, matches: Callable[[Pending], bool]) -> Query:
    return Query(native, lambda document, _weigh: 1 if matches(document) else None)


def _within(native: tantivy.Query, field: str, least: float | None, most: float | None) -> Query:
    low, high = -inf if least is None else least, inf if most is None else most
    return _test(native, lambda document: any(low <= value <= high for value in document.values(field)))
