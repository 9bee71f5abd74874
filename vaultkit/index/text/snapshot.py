"""The index at one moment: its words, and its best hits within a scope."""

import math
from functools import cached_property

from tantivy import Occur, Order

from vaultkit.index.schema import NOW
from vaultkit.index.scope import Membership, Scope
from vaultkit.index.text import english
from vaultkit.index.text.queries import (
    EVERYTHING,
    Clause,
    Query,
    any_of,
    combined,
    keyed,
    one_of,
    positioned,
    required,
    timed,
    worth,
)
from vaultkit.index.text.reader import Reader
from vaultkit.index.text.words import folded

Scores = dict[int, float]  # by version

MAX_CACHED_WORDS = 5000
# Hits fetched beyond those asked for, to see whether the last place is tied.
SPARE_HITS = 8


class Snapshot:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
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

    def has(self, key: str) -> bool:
        return self.reader.frequency("key", key) > 0

    def visible(self, scope: Scope) -> list[Clause]:
        clauses = [(Occur.MustNot, keyed("hidden"))] if scope.hide and self._has_hidden else []
        if scope.position < NOW:
            began, lasted = (
                positioned("first", None, scope.position),
                positioned("last", scope.position, None),
            )
            return [*clauses, required(began), required(lasted)]
        return [*clauses, (Occur.MustNot, keyed("past"))] if self._has_past else clauses

    def out_of_time(self, scope: Scope) -> Query | None:
        """The notes whose own interval does not hold the scope's time. None spares a filter and a count."""
        if (time := scope.valid_at) is None:
            return None
        reasons = []
        if time < self._latest_start:
            reasons.append(timed("valid_from", math.nextafter(time, math.inf), None))
        if time >= self._earliest_end:
            reasons.append(timed("valid_to", None, time))
        return any_of(reasons) if reasons else None

    def masked(self, scope: Scope, among: list[Clause]) -> set[int]:
        """The masked versions `among` these. Callers drop them: in a query each costs microseconds."""
        if scope.valid_at is None or not self._superseded_count:
            return set()
        query = combined([required(keyed("superseded")), *among])
        return set(filter(scope.is_masked, self.reader.values("version", query, self._superseded_count)))

    def notes_only(self) -> list[Clause]:
        return [(Occur.MustNot, keyed("section"))] if self.has_sections else []

    def count(self, clauses: list[Clause]) -> int:
        return self.reader.best(worth(combined(clauses), 0), 1, count=True)[1]

    def scores(self, clauses: list[Clause], limit: int) -> Scores:
        """The best score of each version among the first `limit` documents."""
        return dict(reversed(self.reader.best(combined(clauses), limit, count=False)[0]))

    def best(self, clauses: list[Clause], wanted: int, unwanted: set[int]) -> tuple[Scores, int]:
        """The `wanted` best notes or a few more, and the count of all. Paths settle a tie for last place.

        `unwanted` are versions that match the clauses and are to be left out.
        """
        query, limit = combined(clauses), wanted + SPARE_HITS + min(len(unwanted), wanted)
        while True:
            fetched, count = self.reader.best(query, limit, count=True)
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
            among = clauses if len(tied) == count else [required(one_of("version", tied)), *self.notes_only()]
            tied = self.reader.first_by_path(combined(among), wanted - len(best))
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
        return self.reader.frequency("key", "superseded")

    def _extreme(self, field: str, order: Order, default: float) -> float:
        return float(next(iter(self.reader.values(field, EVERYTHING, 1, order)), default))

    def _look_up_forms(self, token: str) -> dict[str, int]:
        forms = {token: self.reader.frequency("body", token)}
        if token.isascii() and token.isalpha():
            [stem] = english.stems([token])
            if irregular := english.irregular_forms(token, stem):
                forms |= {form: self.reader.frequency("body", form) for form in irregular}
                [stem] = english.stems(irregular[:1])
            for beginning in english.beginnings(stem) if len(stem) > 2 else ():
                if near := dict(self.reader.terms("body", beginning)):
                    pairs = zip(near, english.stems(list(near)), strict=True)
                    forms |= {form: near[form] for form, its_stem in pairs if its_stem == stem}
        return {form: documents for form, documents in forms.items() if documents}


def tagged(tag: str) -> Query:
    return keyed("tag:" + folded(tag).strip().strip("#/"))


def under(folder: str) -> Query:
    inner = folded(folder).replace("\\", "/").removeprefix("./").strip("/")
    return keyed(f"folder:{inner}/") if inner not in ("", ".") else EVERYTHING


def member_of(members: Membership) -> Query:
    hub = [keyed("path:" + folded(members.hub))] if members.hub else []
    named = keyed(f"initiative:{members.key}")
    return any_of([named, *hub, *map(under, members.folders), *map(tagged, members.tags)])
