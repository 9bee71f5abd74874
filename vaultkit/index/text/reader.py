"""Reads the text index as one flush left it: its words, and its best hits within a scope."""

import math
from functools import cached_property
from typing import Any

from tantivy import DocAddress, Occur, Order, Query, Searcher

from vaultkit.index.schema import NOW
from vaultkit.index.scope import Scope
from vaultkit.index.text import english
from vaultkit.index.text import queries as q

Scores = dict[int, float]  # by version

MAX_CACHED_WORDS = 5000
# Hits fetched beyond those asked for, to see whether the last place is tied.
SPARE_HITS = 8


class TextReader:
    """Later flushes do not change what it sees, so it may cache what it looks up."""

    def __init__(self, searcher: Searcher) -> None:
        self.searcher = searcher
        self.size = searcher.num_docs
        self._forms: dict[str, dict[str, int]] = {}

    def frequency(self, field: str, term: str) -> int:
        """How many documents hold the term. Removed ones count until Tantivy merges their segment."""
        return self.searcher.doc_freq(field, term)

    def rarity(self, documents: int) -> float:
        """BM25's inverse document frequency."""
        return math.log(1 + (max(self.size - documents, 0) + 0.5) / (documents + 0.5))

    def terms(self, field: str, prefix: str) -> list[tuple[str, int]]:
        """The terms that start with the prefix, and their frequencies, the commonest first."""
        return self.searcher.terms_with_prefix(field, prefix)

    def forms(self, token: str) -> dict[str, int]:
        """The indexed forms of a word, each with the number of documents that hold it."""
        if len(self._forms) > MAX_CACHED_WORDS:
            self._forms.clear()
        if token not in self._forms:
            self._forms[token] = self._look_up_forms(token)
        return self._forms[token]

    def has(self, key: str) -> bool:
        return self.frequency("key", key) > 0

    def visible(self, scope: Scope) -> list[q.Clause]:
        clauses = [(Occur.MustNot, q.keyed("hidden"))] if scope.hide and self.has("hidden") else []
        if scope.position < NOW:
            began = q.required(q.positioned("first", None, scope.position))
            lasted = q.required(q.positioned("last", scope.position, None))
            return [*clauses, began, lasted]
        return [*clauses, (Occur.MustNot, q.keyed("past"))] if self.has("past") else clauses

    def out_of_time(self, scope: Scope) -> Query | None:
        """The notes whose own interval does not hold the scope's time. None spares a filter and a count."""
        if (time := scope.valid_at) is None:
            return None
        reasons = []
        if time < self._latest_start:
            reasons.append(q.timed("valid_from", math.nextafter(time, math.inf), None))
        if time >= self._earliest_end:
            reasons.append(q.timed("valid_to", None, time))
        return q.any_of(reasons) if reasons else None

    def masked(self, scope: Scope, among: list[q.Clause]) -> set[int]:
        """The matches that are superseded at the scope's time. Dropping them from the hits is cheaper than
        a clause for each."""
        if scope.valid_at is None or not (most := self.frequency("key", "superseded")):
            return set()
        query = q.combined([q.required(q.keyed("superseded")), *among])
        return set(filter(scope.is_masked, self._values("version", query, most)))

    def notes_only(self) -> list[q.Clause]:
        return [(Occur.MustNot, q.keyed("section"))] if self.has_sections else []

    def count(self, clauses: list[q.Clause]) -> int:
        return self._top(q.worth(q.combined(clauses), 0), 1, count=True)[1]

    def scores(self, clauses: list[q.Clause], limit: int) -> Scores:
        """The best score of each version among the first `limit` documents."""
        return dict(reversed(self._top(q.combined(clauses), limit, count=False)[0]))

    def best(self, clauses: list[q.Clause], wanted: int, unwanted: set[int]) -> tuple[Scores, int]:
        """The `wanted` best notes or a few more, and the count of all. Paths settle a tie for last place.

        `unwanted` are versions that match the clauses and are to be left out.
        """
        query, limit = q.combined(clauses), wanted + SPARE_HITS + min(len(unwanted), wanted)
        while True:
            fetched, count = self._top(query, limit, count=True)
            hits = [hit for hit in fetched if hit[0] not in unwanted]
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
            among = (
                clauses if len(tied) == count else [q.required(q.one_of("version", tied)), *self.notes_only()]
            )
            by_path = self.searcher.search(
                q.combined(among), wanted - len(best), False, "path", order=Order.Asc
            )
            tied = self._versions(by_path.hits)
        return best | dict.fromkeys(tied, last), total

    def _top(self, query: Query, limit: int, *, count: bool) -> tuple[list[tuple[int, float]], int]:
        """The version and score of the first `limit` documents, and how many there are in all."""
        result = self.searcher.search(query, self._room(limit), count)
        # The last digits of a score depend on the order of segments, and must not break a tie.
        scores = [round(score, 4) for score, _ in result.hits]
        return list(zip(self._versions(result.hits), scores, strict=True)), result.count or 0  # type: ignore[attr-defined]

    def _values(self, field: str, query: Query, limit: int, order: Order = Order.Asc) -> list[Any]:
        """The first `limit` values that the matching documents have in this field."""
        hits = self.searcher.search(query, self._room(limit), False, field, order=order).hits
        return [value for value, _ in hits if value is not None]

    def _room(self, limit: int) -> int:
        """Tantivy sets aside room for so many hits, and panics at none."""
        return max(1, min(limit, self.size))

    def _versions(self, hits: list[tuple[Any, DocAddress]]) -> list[int]:
        return self.searcher.fast_field_values("version", [address for _, address in hits])  # type: ignore[return-value]

    @cached_property
    def has_sections(self) -> bool:
        return self.has("section")

    @cached_property
    def _latest_start(self) -> float:
        return float(max(self._values("valid_from", q.EVERYTHING, 1, Order.Desc), default=-math.inf))

    @cached_property
    def _earliest_end(self) -> float:
        return float(min(self._values("valid_to", q.EVERYTHING, 1), default=math.inf))

    def _look_up_forms(self, token: str) -> dict[str, int]:
        forms = {token: self.frequency("body", token)}
        if token.isascii() and token.isalpha():
            [stem] = english.stems([token])
            if irregular := english.irregular_forms(token, stem):
                forms |= {form: self.frequency("body", form) for form in irregular}
                [stem] = english.stems(irregular[:1])
            for beginning in english.beginnings(stem) if len(stem) > 2 else ():
                if near := dict(self.terms("body", beginning)):
                    pairs = zip(near, english.stems(list(near)), strict=True)
                    forms |= {form: near[form] for form, its_stem in pairs if its_stem == stem}
        return {form: documents for form, documents in forms.items() if documents}
