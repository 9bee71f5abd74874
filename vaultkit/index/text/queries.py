"""Short names for Tantivy's queries over our schema."""

from collections.abc import Collection, Sequence
from typing import Any

from tantivy import FieldType, Occur, Query

from vaultkit.index.scope import Membership
from vaultkit.index.text.documents import schema
from vaultkit.notes.names import fold

Clause = tuple[Occur, Query]

EVERYTHING = Query.all_query()
NOTHING = Query.empty_query()
# For a set of terms Tantivy builds an automaton, which costs about as much as looking up this many.
_FEW_VALUES = 200


def keyed(key: str) -> Query:
    """The documents with this value in the `key` field. Its score means nothing."""
    return Query.term_query(schema(), "key", key, "basic")


def in_order(field: str, words: list[str]) -> Query:
    """One word, or a phrase."""
    if len(words) == 1:
        return Query.term_query(schema(), field, words[0], "freq")
    return Query.phrase_query(schema(), field, list(words))


def one_of(field: str, values: Collection[Any]) -> Query:
    if len(values) > _FEW_VALUES:
        return Query.term_set_query(schema(), field, list(values))
    return worth(any_of([Query.term_query(schema(), field, value, "basic") for value in values]), 1)


def positioned(field: str, least: int | None, most: int | None) -> Query:
    return Query.range_query(schema(), field, FieldType.Integer, least, most)


def timed(field: str, earliest: float | None, latest: float | None) -> Query:
    return Query.range_query(schema(), field, FieldType.Float, earliest, latest)


def combined(clauses: Sequence[Clause]) -> Query:
    return Query.boolean_query(list(clauses))


def any_of(queries: list[Query]) -> Query:
    return queries[0] if len(queries) == 1 else combined([(Occur.Should, query) for query in queries])


def worth(query: Query, score: float) -> Query:
    """The same matches, all with this score."""
    return Query.const_score_query(query, score)


def required(query: Query) -> Clause:
    """A condition that adds nothing to the score."""
    return Occur.Must, worth(query, 0)


def tagged(tag: str) -> Query:
    return keyed("tag:" + fold(tag).strip().strip("#/"))


def under(folder: str) -> Query:
    inner = fold(folder).replace("\\", "/").removeprefix("./").strip("/")
    return keyed(f"folder:{inner}/") if inner not in ("", ".") else EVERYTHING


def member_of(members: Membership) -> Query:
    hub = [keyed("path:" + fold(members.hub))] if members.hub else []
    named = keyed(f"initiative:{members.key}")
    return any_of([named, *hub, *map(under, members.folders), *map(tagged, members.tags)])
