"""Reads one commit of the index and the pending documents as if they were one."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import tantivy
from tantivy import Occur, Order, Searcher

from vaultkit.index.text.pending import Pending
from vaultkit.index.text.queries import Query, combined, in_order, one_of

_K1, _B = 1.2, 0.75  # Tantivy's own constants for BM25


class Reader:
    def __init__(
        self, searcher: Searcher, pending: Sequence[Pending] = (), outdated: Collection[int] = ()
    ) -> None:
        """`outdated` are versions whose committed documents no longer count."""
        self.searcher, self._pending = searcher, pending
        self.size = searcher.num_docs + len(pending)
        gone = [version for version in outdated if searcher.doc_freq("version", version)]
        self._gone = one_of("version", gone) if gone else None
        self._average_lengths: dict[str, float] = {}

    def frequency(self, field: str, term: str) -> int:
        """How many documents hold the term. As in Tantivy, removed ones may still count."""
        committed = self.searcher.doc_freq(field, term)
        if not self._pending:
            return committed
        return committed + sum(term in document.counts[field] for document in self._pending)

    def rarity(self, documents: int) -> float:
        """BM25's inverse document frequency."""
        return math.log(1 + (max(self.size - documents, 0) + 0.5) / (documents + 0.5))

    def terms(self, field: str, prefix: str) -> list[tuple[str, int]]:
        """With their frequencies, the commonest first."""
        committed = self.searcher.terms_with_prefix(field, prefix)
        if not self._pending:
            return committed
        found = Counter(dict(committed))
        found.update(term for each in self._pending for term in each.counts[field] if term.startswith(prefix))
        return found.most_common()

    def best(self, query: Query, limit: int, *, count: bool) -> tuple[list[tuple[int, float]], int]:
        """The version and score of the first `limit` documents, and how many there are in all."""
        result = self.searcher.search(self._committed(query), self._room(limit), count)
        found = result.hits
        # The last digits of a score depend on the order of segments, and must not break a tie.
        hits = list(zip(self._versions(found), [round(score, 4) for score, _ in found], strict=True))
        if pending := [(document.version, round(score, 4)) for document, score in self._matches(query)]:
            hits = sorted(hits + pending, key=lambda hit: -hit[1])[:limit]
        return hits, (result.count or 0) + len(pending)  # type: ignore[attr-defined]

    def values(self, field: str, query: Query, limit: int, order: Order = Order.Asc) -> list[Any]:
        """The first `limit` values that the matching documents have in this field."""
        hits = self.searcher.search(self._committed(query), self._room(limit), False, field, order=order).hits
        found = [value for value, _ in hits if value is not None]
        found += [value for document, _ in self._matches(query) for value in document.values(field)]
        return sorted(found, reverse=order == Order.Desc)[:limit]

    def first_by_path(self, query: Query, limit: int) -> list[int]:
        hits = self.searcher.search(self._committed(query), limit, False, "path", order=Order.Asc).hits
        found = list(zip([path for path, _ in hits], self._versions(hits), strict=True))
        found += [(document.terms["path"][0], document.version) for document, _ in self._matches(query)]
        return [version for _, version in sorted(found)[:limit]]

    def _committed(self, query: Query) -> tantivy.Query:
        return (combined([(Occur.Must, query), (Occur.MustNot, self._gone)]) if self._gone else query).native

    def _room(self, limit: int) -> int:
        """Tantivy sets aside room for so many hits, and panics at none."""
        return max(1, min(limit, self.size))

    def _versions(self, hits: list[tuple[Any, tantivy.DocAddress]]) -> list[int]:
        return self.searcher.fast_field_values("version", [address for _, address in hits])  # type: ignore[return-value]

    def _matches(self, query: Query) -> Iterator[tuple[Pending, float]]:
        for document in self._pending:
            if (score := query.score(document, self._weigh)) is not None:
                yield document, score

    def _weigh(self, document: Pending, field: str, terms: Sequence[str], times: int) -> float:
        """What the document would score if it were in this commit."""
        length = len(document.values(field))
        stretch = length / (self._average_length(field, terms[0]) or length)
        rarity = sum(self.rarity(self.searcher.doc_freq(field, term) or 1) for term in terms)
        return rarity * times * (_K1 + 1) / (times + _K1 * (1 - _B + _B * stretch))

    def _average_length(self, field: str, term: str) -> float | None:
        """Tantivy tells it only in the explanation of a hit. Without a hit, there is no rival either."""
        if field not in self._average_lengths:
            query = in_order(field, [term]).native
            for _, address in self.searcher.search(query, 1, False).hits:
                explained = query.explain(self.searcher, address).to_json()
                if stated := re.search(r'"value": ([\d.]+),\s*"description": "avgdl', explained):
                    self._average_lengths[field] = float(stated[1])
        return self._average_lengths.get(field)
