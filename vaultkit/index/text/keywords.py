"""One query, run against the index within a scope."""

from collections.abc import Collection
from datetime import tzinfo
from itertools import filterfalse
from math import inf, nextafter

from msgspec import Struct
from tantivy import Occur, Query

from vaultkit.index.scope import Scope
from vaultkit.index.text import queries as q
from vaultkit.index.text.dates import spans_in
from vaultkit.index.text.documents import exact_name_key, loose_name_key
from vaultkit.index.text.english import QUESTION_WORDS, STOP_WORDS
from vaultkit.index.text.matching import Matcher, word_tokens
from vaultkit.index.text.reader import Scores, TextReader
from vaultkit.index.text.syntax import AllOf, Parsed, Word
from vaultkit.index.text.words import is_unspaced, pieces_of, tokens
from vaultkit.notes.names import fold

# Added to a note whose name or alias is the query: twice if exactly, once if but for accents and punctuation.
NAMED = 1000.0
EVERYWHERE = 0.2  # the share of notes from which on a word tells little
MOST_SHARED_WORDS = 8
DAYS_AFTER = 7 * 86400  # things are often written down some days after they happen


class Filters(Struct, frozen=True):
    type: str | None = None
    tag: str | None = None
    folder: str | None = None


class Hits(Struct, frozen=True):
    scores: Scores
    total: int
    not_valid: int
    elsewhere: int
    fuzzy: bool = False


class KeywordSearch:
    def __init__(
        self, reader: TextReader, query: Parsed, scope: Scope, filters: Filters, zone: tzinfo
    ) -> None:
        self._reader, self._parsed, self._scope, self._zone = reader, query, scope, zone
        self._matcher = Matcher(reader)
        self.sought = self._matcher.sought

        bare = [part for part in query.tree.parts if isinstance(part, Word) and part.kind == "bare"]
        words = [parts for word in bare if (parts := word_tokens(word))]
        self._words = [parts for parts in words if not STOP_WORDS.issuperset(parts)] or words
        asks = len(words) > 1 and (words[0][0] in QUESTION_WORDS or query.text.rstrip()[-1] in "?？؟")
        self.has_several_words = query.plain and len(words) > 1
        self.is_question = query.plain and (asks or len(words) > 2)
        self._lenient = query.plain or (asks and isinstance(query.tree, AllOf))

        self._visible = [*reader.visible(scope), *_conditions(filters)]
        self._out_of_time = reader.out_of_time(scope)
        self._in_time = _excluding(self._out_of_time)
        self._members = q.member_of(scope.members) if scope.members else None
        self._inside = [q.required(self._members)] if self._members else []
        self._query = self._build()

    def best(self, wanted: int) -> Hits:
        """At least the `wanted` best notes. Only if nothing matches anywhere is the query loosened."""
        hits = self._run(wanted)
        if hits.total or hits.not_valid or hits.elsewhere or not self._parsed.plain:
            return hits
        near = [query for parts in self._words[:8] if (query := self._loosened(parts))]
        if not near:
            return hits
        self._query = q.any_of(near)
        hits = self._run(wanted)
        return Hits(hits.scores, hits.total, hits.not_valid, hits.elsewhere, fuzzy=hits.total > 0)

    def scores_of(self, candidates: Collection[int]) -> Scores:
        """Those of these versions that the scope and the filters allow; 0 for one that does not match."""
        if self._scope.valid_at is not None:
            candidates = list(filterfalse(self._scope.is_masked, candidates))
        if not candidates:
            return {}
        allowed = [*self._visible, *self._in_time, *self._inside]
        clauses = [q.required(q.one_of("version", candidates)), (Occur.Should, self._query), *allowed]
        return self._reader.scores([*clauses, *self._reader.notes_only()], len(candidates))

    def gist(self) -> str:
        """The query without the names that run through the whole vault, which would drown out its topic."""
        reader = self._reader
        most = max(EVERYWHERE * reader.size, 10)

        def is_everywhere(word: str) -> bool:
            parts = word_tokens(Word(word))
            is_one_word = len(parts) == 1 and parts[0] not in STOP_WORDS
            return is_one_word and reader.frequency("body", parts[0]) > most

        kept = [word for word in self._parsed.text.split() if not is_everywhere(word)]
        return self._parsed.text if STOP_WORDS.issuperset(tokens(" ".join(kept))) else " ".join(kept)

    def _run(self, wanted: int) -> Hits:
        reader, matches = self._reader, (Occur.Must, self._query)
        notes = [matches, *reader.notes_only(), *self._visible]
        untimely = 0
        if self._out_of_time:
            untimely = reader.count([*notes, *self._inside, q.required(self._out_of_time)])
        # A filter on times is slow, and mostly has nothing to leave out.
        allowed = [*self._in_time, *self._inside] if untimely else self._inside
        masked = reader.masked(self._scope, notes + allowed)
        scores, total = reader.best(notes + allowed, wanted, masked)
        # With an operator, a section could match although its note does not.
        if total > 1 and self._parsed.plain and reader.has_sections:
            sections = [q.required(q.keyed("section")), matches, *self._visible, *allowed]
            for version, score in reader.scores(sections, 2 * wanted).items():
                if score > scores.get(version, 0) and version not in masked:
                    scores[version] = score
        elsewhere = 0
        if self._members:
            outside = [*notes, *self._in_time, (Occur.MustNot, self._members)]
            elsewhere = reader.count(outside) - len(reader.masked(self._scope, outside))
        return Hits(scores, total, untimely + len(masked), elsewhere)

    def _build(self) -> Query:
        text = self._parsed.text
        names = [exact_name_key(text)]
        if self._parsed.plain and self._words:
            names.append(loose_name_key(text))
        named = [q.worth(q.keyed(key), NAMED) for key in names if self._reader.has(key)]
        if self._parsed.plain:
            found = self._any_word()
        else:
            found = [query] if (query := self._with_operators()) else []
        return q.any_of([*found, *named]) if found or named else q.NOTHING

    def _any_word(self) -> list[Query]:
        words = list(dict.fromkeys(map(tuple, self._words)))
        queries = [query for parts in words for query in self._matcher.alternatives(list(parts))]
        if len(words) == 1:
            return queries
        # Among other words, "well-known" also counts in its pieces, and so does a sentence without spaces.
        pieces = {tuple(piece): None for parts in words if parts[1:] for piece in pieces_of(list(parts))}
        queries += [
            Query.boost_query(self._matcher.word(list(piece)), 0.5)
            for piece in pieces
            if piece not in words and not STOP_WORDS.issuperset(piece)
        ]
        return queries + self._dated() if self.is_question else queries

    def _dated(self) -> list[Query]:
        queries = []
        for start, span_end in spans_in(self._parsed.text, self._zone)[:4]:
            for end in (span_end, span_end + DAYS_AFTER):
                then = q.timed("date", start, nextafter(end, -inf))
                rarity = self._reader.rarity(self._reader.count([q.required(then)]))
                queries.append(q.worth(then, rarity))
        return queries

    def _with_operators(self) -> Query | None:
        tree = self._parsed.tree
        if not self._lenient:
            return self._matcher.strictly(tree)
        # A question keeps its quotes and operators, but need not be answered in every one of its words.
        rest = tuple(part for part in tree.parts if not (isinstance(part, Word) and part.kind == "bare"))
        words = q.any_of(self._any_word())
        if not (conditions := self._matcher.strictly(AllOf(rest))):
            return words
        quoted = any(isinstance(part, Word) for part in rest)
        return q.combined([(Occur.Must, conditions), (Occur.Should if quoted else Occur.Must, words)])

    def _loosened(self, parts: list[str]) -> Query | None:
        if len(parts) == 1:
            return self._matcher.misspelt(parts[0])
        if len(parts) > 2 and any(map(is_unspaced, parts)):
            return q.any_of([self._matcher.word(piece) for piece in pieces_of(parts)])
        return None


def sharing_words(reader: TextReader, words: Collection[str], scope: Scope, limit: int) -> list[int]:
    """The versions in scope that best match the rarest of these words."""
    counts = sorted((count, word) for word in words if (count := reader.frequency("body", word)))
    # A word that thousands of notes have would cost more than the write that asks.
    rare = [word for count, word in counts[:MOST_SHARED_WORDS] if count < 2000]
    if not rare:
        return []
    query = q.any_of([q.in_order("body", [word]) for word in rare])
    clauses = [(Occur.Must, query), *reader.notes_only(), *reader.visible(scope)]
    clauses += _excluding(reader.out_of_time(scope))
    if scope.members:
        clauses.append(q.required(q.member_of(scope.members)))
    masked = reader.masked(scope, clauses)
    worst_first = reader.scores(clauses, limit + len(masked))
    return [version for version in worst_first if version not in masked][-limit:]


def _excluding(query: Query | None) -> list[q.Clause]:
    return [(Occur.MustNot, query)] if query else []


def _conditions(filters: Filters) -> list[q.Clause]:
    queries = [q.keyed("type:" + fold(filters.type).strip())] if filters.type else []
    queries += [q.tagged(filters.tag)] if filters.tag else []
    queries += [q.under(filters.folder)] if filters.folder else []
    return [q.required(query) for query in queries]
