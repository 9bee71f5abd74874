"""The index as one commit left it: its words, and its best hits within a scope."""

import math
from collections.abc import Collection
from functools import cached_property

from tantivy import FieldType, Occur, Order, Query, Searcher

from vaultkit.index.schema import NOW
from vaultkit.index.scope import Membership, Scope
from vaultkit.index.text import english
from vaultkit.index.text.documents import schema
from vaultkit.index.text.words import folded

Clause = tuple[Occur, Query]
Scores = dict[int, float]  # by version

MAX_CACHED_WORDS = 5000
# Hits fetched beyond those asked for, to see whether the last place is tied.
SPARE_HITS = 8


class Snapshot:
    def __init__(self, searcher: Searcher) -> None:
        self.searcher = searcher
        self._forms: dict[str, dict[str, int]] = {}

    def forms(self, token: str) -> dict[str, int]:
        """The indexed forms of a word, each with the number of documents that hold it."""
        if token not in self._forms:
            if len(self._forms) > MAX_CACHED_WORDS:
                self._forms = {}
            forms = self._look_up_forms(token)
            self._forms[token] = forms
            return forms
        return self._forms.get(token) or {}

    def rarity(self, documents: int) -> float:
        """BM25's inverse document frequency."""
        return math.log(1 + (max(self.searcher.num_docs - documents, 0) + 0.5) / (documents + 0.5))

    def has(self, key: str) -> bool:
        return self.searcher.doc_freq("key", key) > 0

    def visible(self, scope: Scope) -> list[Clause]:
        clauses = [(Occur.MustNot, keyed("hidden"))] if scope.hide and self._has_hidden else []
        if scope.position < NOW:
            began = Query.range_query(schema(), "first", FieldType.Integer, None, scope.position)
            lasted = Query.range_query(schema(), "last", FieldType.Integer, scope.position, None)
            return [*clauses, required(began), required(lasted)]
        return [*clauses, (Occur.MustNot, keyed("past"))] if self._has_past else clauses

    def out_of_time(self, scope: Scope) -> Query | None:
        """The notes whose own interval does not hold the scope's time. None spares a filter and a count."""
        if (time := scope.valid_at) is None:
            return None
        reasons = []
        if time < self._latest_start:
            reasons.append(Query.range_query(schema(), "valid_from", FieldType.Float, time, None, False))
        if time >= self._earliest_end:
            reasons.append(Query.range_query(schema(), "valid_to", FieldType.Float, None, time))
        return any_of(reasons) if reasons else None

    def masked(self, scope: Scope, among: list[Clause]) -> set[int]:
        """The masked versions `among` these. Callers drop them: in a query each costs microseconds."""
        if scope.valid_at is None or not self._superseded_count:
            return set()
        query = Query.const_score_query(Query.boolean_query([required(keyed("superseded")), *among]), 0)
        hits = self.searcher.search(query, self._superseded_count, False, "version").hits
        return set(filter(scope.is_masked, [version for version, _ in hits]))

    def notes_only(self) -> list[Clause]:
        return [(Occur.MustNot, keyed("section"))] if self.has_sections else []

    def count(self, clauses: list[Clause]) -> int:
        return self._search(Query.const_score_query(Query.boolean_query(clauses), 0), 1, True)[2]

    def scores(self, clauses: list[Clause], limit: int) -> Scores:
        """The best score of each version among the first `limit` documents."""
        found, scores, _ = self._search(Query.boolean_query(clauses), limit, False)
        return dict(zip(reversed(found), reversed(scores), strict=True))

    def best(self, clauses: list[Clause], wanted: int, unwanted: set[int]) -> tuple[Scores, int]:
        """The `wanted` best notes or a few more, and the count of all. Paths settle a tie for last place.

        `unwanted` are versions that match the clauses and are to be left out.
        """
        query, limit = Query.boolean_query(clauses), wanted + SPARE_HITS + min(len(unwanted), wanted)
        while True:
            fetched, worths, count = self._search(query, limit, True)
            hits = [hit for hit in zip(fetched, worths, strict=True) if hit[0] not in unwanted]
            if len(fetched) == count or (len(hits) > wanted and hits[-1][1] < hits[wanted - 1][1]):
                break
            limit *= 16
        total = count - len(unwanted)
        if len(hits) <= wanted:
            return dict(hits), total
        last = hits[wanted - 1][1]
        best = {version: score for version, score in hits if score > last}
        tied = [version for version, score in hits if score == last]
        if len(tied) > wanted + SPARE_HITS:
            among = clauses if len(tied) == count else [required(versions(tied)), *self.notes_only()]
            tied = self._first_by_path(among, wanted - len(best))
        return best | dict.fromkeys(tied, last), total

    @cached_property
    def has_sections(self) -> bool:
        return self.has("section")

    @cached_property
    def _has_hidden(self) -> bool:
        return self.has("hidden")

    @cached_property
    def _has_past(self) -> bool:
        return self.has("past")

    @cached_property
    def _latest_start(self) -> float:
        return self._extreme("valid_from", Order.Desc, -math.inf)

    @cached_property
    def _earliest_end(self) -> float:
        return self._extreme("valid_to", Order.Asc, math.inf)

    @cached_property
    def _superseded_count(self) -> int:
        return self.searcher.doc_freq("key", "superseded")

    def _extreme(self, field: str, order: Order, default: float) -> float:
        hits = self.searcher.search(Query.exists_query(field), 1, False, field, order=order).hits
        return float(hits[0][0]) if hits else default

    def _search(self, query: Query, limit: int, count: bool) -> tuple[list[int], list[float], int]:
        # Tantivy sets aside room for `limit` hits, and panics at none.
        result = self.searcher.search(query, max(1, min(limit, self.searcher.num_docs)), count)
        hits = result.hits
        found = self.searcher.fast_field_values("version", [address for _, address in hits])
        # The last digits of a score depend on the order of segments, and must not break a tie.
        return found, [round(score, 4) for score, _ in hits], result.count or 0  # type: ignore[attr-defined,return-value]

    def _first_by_path(self, clauses: list[Clause], limit: int) -> list[int]:
        hits = self.searcher.search(Query.boolean_query(clauses), limit, False, "path", order=Order.Asc).hits
        return self.searcher.fast_field_values("version", [address for _, address in hits])  # type: ignore[return-value]

    def _look_up_forms(self, token: str) -> dict[str, int]:
        forms = {token: self.searcher.doc_freq("body", token)}
        if token.isascii() and token.isalpha():
            [stem] = english.stems([token])
            if irregular := english.irregular_forms(token, stem):
                forms |= {form: self.searcher.doc_freq("body", form) for form in irregular}
                [stem] = english.stems(irregular[:1])
            for beginning in english.beginnings(stem) if len(stem) > 2 else ():
                if near := dict(self.searcher.terms_with_prefix("body", beginning)):
                    pairs = zip(near, english.stems(list(near)), strict=True)
                    forms |= {form: near[form] for form, its_stem in pairs if its_stem == stem}
        return {form: documents for form, documents in forms.items() if documents}


def keyed(key: str) -> Query:
    return Query.term_query(schema(), "key", key, "basic")


def versions(numbers: Collection[int]) -> Query:
    return Query.term_set_query(schema(), "version", list(numbers))


def required(query: Query) -> Clause:
    """A condition that adds nothing to the score."""
    return Occur.Must, Query.const_score_query(query, 0)


def any_of(queries: list[Query]) -> Query:
    return queries[0] if len(queries) == 1 else Query.boolean_query([(Occur.Should, q) for q in queries])


def tagged(tag: str) -> Query:
    return keyed("tag:" + folded(tag).strip().strip("#/"))


def under(folder: str) -> Query:
    inner = folded(folder).replace("\\", "/").removeprefix("./").strip("/")
    return keyed(f"folder:{inner}/") if inner not in ("", ".") else Query.all_query()


def member_of(members: Membership) -> Query:
    hub = [keyed("path:" + folded(members.hub))] if members.hub else []
    named = keyed(f"initiative:{members.key}")
    return any_of([named, *hub, *map(under, members.folders), *map(tagged, members.tags)])
