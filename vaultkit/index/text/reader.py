"""Reads the text index as one flush left it: its words, and its best hits within a scope."""

import math
from functools import cache, cached_property, partial
from typing import Any

from tantivy import DocAddress, Occur, Order, Query, Searcher

from vaultkit.index.schema import NOW
from vaultkit.index.scope import Scope
from vaultkit.index.text import queries as q
from vaultkit.index.text.documents import piece_prefix
from vaultkit.index.text.forms import Form, forms_of

Scores = dict[int, float]  # by version
PieceScores = dict[int, dict[int, float]]  # by owner, then by number; the best come first

MAX_CACHED_WORDS = 5000
# Hits fetched beyond those asked for, to see whether the last place is tied.
SPARE_HITS = 8


class TextReader:
    """Later flushes do not change what it sees, so it may cache what it looks up."""

    def __init__(self, searcher: Searcher) -> None:
        self.searcher = searcher
        self._forms: dict[str, list[Form]] = {}
        self._phrases: dict[tuple[str, ...], int] = {}
        self._past_pieces: tuple[int, Query] | None = None  # at the position that was last asked for

    @cached_property
    def size(self) -> int:
        """The number of documents, as Tantivy's BM25 counts them: with the removed ones."""
        return self.frequency("key", "note") + self.frequency("key", "piece")

    def frequency(self, field: str, term: str) -> int:
        """How many documents hold the term. Removed ones count until Tantivy merges their segment."""
        return self.searcher.doc_freq(field, term)

    def phrase_frequency(self, parts: list[str]) -> int:
        if len(self._phrases) > MAX_CACHED_WORDS:
            self._phrases.clear()
        if (key := tuple(parts)) not in self._phrases:
            self._phrases[key] = self.count([q.required(q.in_order("body", parts))])
        return self._phrases[key]

    def rarity(self, documents: int, among: int | None = None) -> float:
        """BM25's inverse document frequency."""
        return math.log(1 + (max((among or self.size) - documents, 0) + 0.5) / (documents + 0.5))

    def terms(self, field: str, prefix: str) -> list[tuple[str, int]]:
        """The terms that start with the prefix, and their frequencies, the commonest first."""
        return self.searcher.terms_with_prefix(field, prefix)

    def forms(self, token: str) -> list[Form]:
        """The indexed forms of a word, the closest first."""
        if len(self._forms) > MAX_CACHED_WORDS:
            self._forms.clear()
        if token not in self._forms:
            self._forms[token] = forms_of(
                token, partial(self.frequency, "body"), cache(partial(self.terms, "body"))
            )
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

    def short_only(self) -> list[q.Clause]:
        """Leaves out pieces, and the notes that are kept in pieces."""
        return [(Occur.MustNot, q.keyed(key)) for key in ("piece", "long")] if self.has_pieces else []

    def has_piece(self, id: str) -> bool:
        return self.frequency("piece", id) > 0 and self.count([q.required(q.one_of("piece", [id]))]) > 0

    def pieces_of(self, versions: list[q.Clause]) -> set[str]:
        """The ids of the pieces that these versions have."""
        query = q.combined([q.required(q.keyed("long")), *versions])
        owners = set(self._values("owner", query, self.frequency("key", "long")))
        # Each look-up runs the query, so for many paths one look at all ids is faster.
        prefixes = map(piece_prefix, owners) if len(owners) < 8 else [""]
        return {
            id for prefix in prefixes for id, _ in self.searcher.terms_with_prefix("pieces", prefix, query)
        }

    def piece_scores(self, query: Query, position: int) -> PieceScores:
        """All matching pieces of the long notes at that position, whatever else the scope says."""
        if not self.has_pieces:
            return {}
        matching = q.combined([(Occur.Must, query), q.required(self._pieces_at(position))])
        hits = self.searcher.search(matching, self._room(self.frequency("key", "piece")), False).hits
        addresses = [address for _, address in hits]
        owners, numbers = (self._integers(field, addresses) for field in ("owner", "number"))
        found: PieceScores = {}
        for (score, _), owner, number in zip(hits, owners, numbers, strict=True):
            found.setdefault(owner, {})[number] = score
        return found

    def versions_of(self, owners: set[int], position: int) -> dict[int, int]:
        """By owner, the version of each of these long notes at that position."""
        clauses = [q.required(q.keyed("long")), q.required(q.one_of("owner", owners))]
        query = q.combined([*clauses, *self.visible(Scope(position))])
        hits = self.searcher.search(query, self._room(len(owners)), False).hits
        found = self._integers("owner", [address for _, address in hits])
        return dict(zip(found, self._versions(hits), strict=True))

    def long_scores(
        self, query: Query, pieces: PieceScores, allowed: list[q.Clause], must: bool = False
    ) -> Scores:
        """Each matching long note's own score plus that of its best piece. Unless the note itself `must`
        match, a piece is enough. Looking at all of them is faster than a clause that names the owners."""
        if not self.has_pieces:
            return {}
        clauses = [q.required(q.keyed("long")), (Occur.Must if must else Occur.Should, query), *allowed]
        hits = self.searcher.search(
            q.combined(clauses), self._room(self.frequency("key", "long")), False
        ).hits
        owners = self._integers("owner", [address for _, address in hits])
        return {
            version: round(score + next(iter(pieces[owner].values())) if owner in pieces else score, 4)
            for (score, _), version, owner in zip(hits, self._versions(hits), owners, strict=True)
            if must or score or owner in pieces
        }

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
            among = clauses if len(tied) == count else [q.required(q.one_of("version", tied))]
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
        return self._integers("version", [address for _, address in hits])

    def _integers(self, field: str, addresses: list[DocAddress]) -> list[int]:
        return self.searcher.fast_field_values(field, addresses)  # type: ignore[return-value]

    def _pieces_at(self, position: int) -> Query:
        if position == NOW:
            return q.keyed("present piece")
        if not self._past_pieces or self._past_pieces[0] != position:
            self._past_pieces = position, q.one_of("piece", self.pieces_of(self.visible(Scope(position))))
        return self._past_pieces[1]

    @cached_property
    def is_multilingual(self) -> bool:
        """Whether a part of the vault worth telling apart is in other languages than English."""
        return self.frequency("key", "foreign") > self.frequency("key", "english") / 4

    @cached_property
    def has_pieces(self) -> bool:
        return self.has("piece")

    @cached_property
    def _latest_start(self) -> float:
        return float(max(self._values("valid_from", q.EVERYTHING, 1, Order.Desc), default=-math.inf))

    @cached_property
    def _earliest_end(self) -> float:
        return float(min(self._values("valid_to", q.EVERYTHING, 1), default=math.inf))
