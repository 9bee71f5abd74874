"""One query, run against the index within a scope."""

from collections.abc import Callable, Collection
from datetime import tzinfo
from itertools import filterfalse

from msgspec import Struct
from tantivy import Occur, Query

from vaultkit.index.scope import Scope
from vaultkit.index.text import queries as q
from vaultkit.index.text.across_cuts import TextOf
from vaultkit.index.text.documents import exact_name_key, loose_name_key
from vaultkit.index.text.english import STOP_WORDS
from vaultkit.index.text.loose_words import LooseWords
from vaultkit.index.text.matching import word_tokens
from vaultkit.index.text.pieces import number_of
from vaultkit.index.text.reader import PieceScores, Scores, TextReader
from vaultkit.index.text.syntax import AllOf, Parsed, Word
from vaultkit.index.text.words import tokens
from vaultkit.notes.names import fold

# Added to a note whose name or alias is the query: twice if exactly, once if but for accents and punctuation.
NAMED = 1000.0
EVERYWHERE = 0.2  # the share of notes from which on a word tells little
MOST_SHARED_WORDS = 8


class Filters(Struct, frozen=True):
    type: str | None = None
    tag: str | None = None
    folder: str | None = None
    or_core: bool = False  # core notes count as members of the initiative


class Hits(Struct, frozen=True):
    scores: Scores
    total: int
    not_valid: int
    elsewhere: int
    fuzzy: bool = False


class KeywordSearch:
    def __init__(
        self,
        reader: TextReader,
        query: Parsed,
        scope: Scope,
        filters: Filters,
        zone: tzinfo,
        is_excluded: Callable[[str], bool] | None = None,
        text_of: TextOf = lambda _version: "",
    ) -> None:
        """`is_excluded` tells the paths that the caller will rank last."""
        self._reader, self._parsed, self._scope = reader, query, scope
        self._words = words = LooseWords(reader, query, scope.position, zone, text_of)
        self._matcher, self.sought, self.times = words.matcher, words.matcher.sought, words.times
        self.has_several_words, self.is_question = query.plain and words.are_several, words.is_question
        self.asks = words.asks

        self._visible = [*reader.visible(scope), *_conditions(filters)]
        self._out_of_time = reader.out_of_time(scope)
        self._in_time = _excluding(self._out_of_time)
        self._members = q.member_of(scope.members) if scope.members else None
        if self._members and filters.or_core:
            self._members = q.any_of([self._members, q.keyed("core")])
        self._inside = [q.required(self._members)] if self._members else []
        self._ranks = _ranks(reader, is_excluded)
        self.has_ranks = len(self._ranks) > 1
        self._pieces: PieceScores = {}
        self._long: Scores = {}
        self._query = self._build()

    def best(self, wanted: int) -> Hits:
        """At least the `wanted` best notes of each rank. Only if nothing matches is the query loosened."""
        hits = self._run(wanted)
        if hits.total or hits.not_valid or hits.elsewhere or not self._parsed.plain:
            return hits
        if not (near := self._words.loosened()):
            return hits
        self._query, self._pieces = near, self._reader.piece_scores(near, self._scope.position)
        hits = self._run(wanted)
        return Hits(hits.scores, hits.total, hits.not_valid, hits.elsewhere, fuzzy=hits.total > 0)

    def scores_of(self, candidates: Collection[int]) -> Scores:
        """Those of these versions that the scope and the filters allow; 0 for one that does not match."""
        if not (candidates := self._unmasked(candidates)):
            return {}
        allowed = [*self._visible, *self._in_time, *self._inside]
        clauses = [q.required(q.one_of("version", candidates)), (Occur.Should, self._query), *allowed]
        scores = self._reader.scores(clauses, len(candidates))
        return {version: self._long.get(version, score) for version, score in scores.items()}

    def pieces_of(self, path: str) -> dict[int, float]:
        """The scores of a long note's matching pieces, by their numbers, the best first."""
        return self._pieces.get(number_of(path), {})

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
        reader, untimely = self._reader, 0
        if self._out_of_time:
            late = [*self._inside, q.required(self._out_of_time)]
            untimely = reader.count(self._short(late)) + len(self._long_matches(late))
        # A filter on times is slow, and mostly has nothing to leave out.
        allowed = [*self._in_time, *self._inside] if untimely else self._inside
        self._long = self._long_matches(allowed)
        scores = {version: self._long[version] for version in self._unmasked(self._long)}
        total, not_valid = len(scores), untimely + len(self._long) - len(scores)
        for rank in self._ranks:
            short = self._short(allowed + rank)
            masked = reader.masked(self._scope, short)
            best, count = reader.best(short, wanted, masked)
            scores |= best
            total, not_valid = total + count, not_valid + len(masked)
        elsewhere = 0
        if self._members:
            outside = [*self._in_time, (Occur.MustNot, self._members)]
            short = self._short(outside)
            elsewhere = reader.count(short) - len(reader.masked(self._scope, short))
            elsewhere += len(self._unmasked(self._long_matches(outside)))
        return Hits(scores, total, not_valid, elsewhere)

    def _short(self, conditions: list[q.Clause]) -> list[q.Clause]:
        """For the matching notes that hold their own text."""
        return [(Occur.Must, self._query), *self._reader.short_only(), *self._visible, *conditions]

    def _long_matches(self, conditions: list[q.Clause]) -> Scores:
        # A query with operators has looked into the pieces word by word, and decides alone.
        is_strict = not self._parsed.plain
        return self._reader.long_scores(self._query, self._pieces, [*self._visible, *conditions], is_strict)

    def _unmasked(self, versions: Collection[int]) -> Collection[int]:
        return (
            versions if self._scope.valid_at is None else list(filterfalse(self._scope.is_masked, versions))
        )

    def _build(self) -> Query:
        text = self._parsed.text
        names = [exact_name_key(text)]
        if self._parsed.plain and self._words.telling:
            names.append(loose_name_key(text))
        named = [q.worth(q.keyed(key), NAMED) for key in names if self._reader.has(key)]
        if self._parsed.plain:
            words = self._words.any_word()
            self._pieces = self._reader.piece_scores(words, self._scope.position)
            return q.any_of([words, *named])
        found = [query] if (query := self._with_operators()) else []
        if wanted := self._matcher.wanted:
            self._pieces = self._reader.piece_scores(q.any_of(wanted), self._scope.position)
        return q.any_of([*found, *named]) if found or named else q.NOTHING

    def _with_operators(self) -> Query | None:
        tree = self._parsed.tree
        if not (self._words.asks and isinstance(tree, AllOf)):
            return self._matcher.strictly(tree)
        # A question keeps its quotes and operators, but need not be answered in every one of its words.
        rest = tuple(part for part in tree.parts if not (isinstance(part, Word) and part.kind == "bare"))
        self._matcher.wanted.append(any_word := self._words.any_word())
        words = self._matcher.in_any_piece(any_word)
        if not (conditions := self._matcher.strictly(AllOf(rest))):
            return words
        quoted = any(isinstance(part, Word) for part in rest)
        return q.combined([(Occur.Must, conditions), (Occur.Should if quoted else Occur.Must, words)])


def sharing_words(reader: TextReader, words: Collection[str], scope: Scope, limit: int) -> list[int]:
    """The notes in scope that best match the rarest of these words."""
    counts = sorted((count, word) for word in words if (count := reader.frequency("body", word)))
    # A word that thousands of notes have would cost more than the write that asks.
    rare = [word for count, word in counts[:MOST_SHARED_WORDS] if count < 2000]
    if not rare:
        return []
    query = q.any_of([q.in_order("body", [word]) for word in rare])
    allowed = [*reader.visible(scope), *_excluding(reader.out_of_time(scope)), *_excluding(q.keyed("file"))]
    if scope.members:
        allowed.append(q.required(q.member_of(scope.members)))
    clauses = [(Occur.Must, query), *reader.short_only(), *allowed]
    scores = reader.scores(clauses, limit + len(reader.masked(scope, clauses)))
    scores |= reader.long_scores(query, reader.piece_scores(query, scope.position), allowed)
    valid = scores if scope.valid_at is None else filterfalse(scope.is_masked, scores)
    return sorted(valid, key=scores.__getitem__)[-limit:]


def _ranks(reader: TextReader, is_excluded: Callable[[str], bool] | None) -> list[list[q.Clause]]:
    """Conditions that split the notes into those that rank as they score, and each kind that ranks lower."""
    lower = [q.keyed(key) for key in ("type:conversation", "name only") if reader.has(key)]
    if is_excluded:
        paths = [key for key, _ in reader.terms("key", "path:") if is_excluded(key.removeprefix("path:"))]
        lower.insert(0, q.one_of("key", paths))
    others = [(Occur.MustNot, query) for query in lower]
    return [others, *([q.required(query), *others[:before]] for before, query in enumerate(lower))]


def _excluding(query: Query | None) -> list[q.Clause]:
    return [(Occur.MustNot, query)] if query else []


def _conditions(filters: Filters) -> list[q.Clause]:
    queries = [q.keyed("type:" + fold(filters.type).strip())] if filters.type else []
    queries += [q.tagged(filters.tag)] if filters.tag else []
    queries += [q.under(filters.folder)] if filters.folder else []
    return [q.required(query) for query in queries]
