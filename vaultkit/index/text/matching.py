"""A parsed query as Tantivy queries, built from tokens: Tantivy's own parser never sees a user's text."""

import operator
import re
from collections.abc import Callable
from datetime import tzinfo
from typing import Any

from tantivy import Occur, Query

from vaultkit.index.text import queries as q
from vaultkit.index.text.across_cuts import TextOf, owners_across_cuts, rarest_runs
from vaultkit.index.text.documents import property_prefix, schema
from vaultkit.index.text.english import STOP_WORDS
from vaultkit.index.text.forms import SAME_STEM, Form, stems
from vaultkit.index.text.reader import TextReader
from vaultkit.index.text.snippets import Sought
from vaultkit.index.text.spellings import in_parts, symbols, with_digraphs
from vaultkit.index.text.syntax import AllOf, AnyOf, Field, Not, Part, Property, Word
from vaultkit.index.text.words import is_unspaced, tokens, without_kana_ending
from vaultkit.notes.comparisons import compare, equal
from vaultkit.notes.names import fold
from vaultkit.notes.values import as_date, as_number
from vaultkit.notes.values import typed as typed_value

FURTHER_FORMS_WEIGHT = 0.15  # of each form in a note after its best one
PAIR_GAP = 3  # words that may stand between a pair
WITHIN_LANGUAGE = 0.8  # not wholly, since common words also tell which notes are in the language
LONGEST_HALF = 20  # letters
MAX_SCORED_FORMS = 16
UNSCORED_FORM = 0.3  # what any form beyond those is worth
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
_LANGUAGE_CONDITIONS: dict[str, q.Clause | None] = {
    "english": None,
    "unclear": (Occur.MustNot, q.keyed("english")),
    "foreign": q.required(q.keyed("foreign")),
}


class Matcher:
    """Builds the queries of one search, and keeps what a snippet should show."""

    def __init__(
        self, reader: TextReader, position: int, zone: tzinfo, text_of: TextOf, *, english: bool = False
    ) -> None:
        self._text_of = text_of
        self._reader, self._position, self._zone, self._english = reader, position, zone, english
        self.sought: list[Sought] = []
        self.wanted: list[Query] = []  # the words of `strictly` that are not negated
        self.language_size: int | None = None  # about how many notes are in the language of the query
        self.names: set[str] = set()  # its tokens that other languages write alike

    def word(self, parts: list[str], typed: str = "", weight: float = 1) -> list[Query]:
        """Alternatives for a word in any of its forms: a flat union runs faster than a union of unions.

        A word of several tokens, like "BIN-0427" or "京都", is a phrase.
        """
        if len(parts) > 1:
            queries = [self.phrase(parts, weight)]
        else:
            queries = [self._any_form(self._reader.forms(parts[0]), weight, parts[0] in self.names)]
            if self._reader.frequency("title", stem := stems(parts)[0]):
                queries.append(Query.boost_query(q.in_order("title", [stem]), weight))
        for other in self._other_spellings(parts, typed) if typed else ():
            own = self.sought.pop()
            queries += self.word(other, weight=weight * SAME_STEM)
            self.sought.append(own.or_else(self.sought.pop()))
        return queries

    def phrase(self, parts: list[str], weight: float = 1) -> Query:
        reader = self._reader
        documents = reader.phrase_frequency(parts)
        rarity = weight * self._rarity(documents, self.names.issuperset(parts))
        self.sought.append(Sought({" ".join(parts): 1} if documents else {}, rarity))
        if not documents:
            return q.NOTHING
        # Tantivy adds up the rarities of the tokens, but common letters can make a rare word.
        boost = rarity / sum(reader.rarity(reader.frequency("body", part)) for part in parts)
        exact = Query.boost_query(q.in_order("body", parts), boost)
        if not all(reader.frequency("title", stem) for stem in stems(parts)):
            return exact
        in_title = Query.boost_query(q.in_order("title", stems(parts)), weight / len(parts))
        return q.combined([(Occur.Must, exact), (Occur.Should, in_title)])

    def pair(self, words: list[str], weight: float) -> Query:
        """Worth a share of the commoner word."""
        reader = self._reader
        counts = [reader.frequency("body", word) for word in words]
        if not all(counts):
            return q.NOTHING
        boost = weight * self._rarity(max(counts)) / sum(map(reader.rarity, counts))
        return Query.boost_query(Query.phrase_query(schema(), "body", list(words), PAIR_GAP), boost)

    def misspelt(self, token: str) -> Query | None:
        # A number or a code that is one character off is another number or code.
        if len(token) < 5 or not token.isalpha():
            return None
        typos = 1 if len(token) < 9 else 2
        self.sought.append(Sought({token: 1}, 1, typos))
        return Query.fuzzy_term_query(schema(), "body", token, typos)

    def strictly(self, part: Part) -> Query | None:
        """None for a part that asks nothing, such as punctuation."""
        match part:
            case Word(text, kind):
                if not (parts := word_tokens(part)):
                    return None
                if kind == "prefix" and not is_unspaced(text[-1]):
                    word = self._prefix(parts)
                else:
                    word = q.any_of(self.word(parts, text)) if kind == "bare" else self.phrase(parts)
                self.wanted.append(word)
                across = self._across_cuts(parts) if kind == "quoted" else []
                return q.any_of([self.in_any_piece(word), *across])
            case Field() | Property():
                return q.worth(self._condition(part), 0)
            case AnyOf(branches):
                queries = [query for branch in branches if (query := self.strictly(branch))]
                return q.any_of(queries) if queries else None
            case AllOf(parts_of_all):
                return self._all_of(parts_of_all)
            case Not():
                return self._all_of((part,))

    def in_any_piece(self, query: Query) -> Query:
        """Also the long notes that have a matching piece."""
        owners = self._reader.piece_scores(query, self._position)
        return q.any_of([query, q.worth(q.one_of("owner", owners), 0)]) if owners else query

    def _across_cuts(self, parts: list[str]) -> list[Query]:
        """The long notes that have the phrase in no one piece. Its rarest words then score and show it."""
        runs = rarest_runs(self._reader, parts)
        owners = runs and owners_across_cuts(self._reader, parts, runs, self._position, self._text_of)
        if not owners:
            return []
        theirs = q.worth(q.one_of("owner", owners), 0)
        self.wanted.append(q.combined([(Occur.Must, self.phrase(runs[0])), (Occur.Must, theirs)]))
        return [theirs]

    def _afresh(self) -> "Matcher":
        """One whose words no snippet shows."""
        return Matcher(self._reader, self._position, self._zone, self._text_of)

    def _other_spellings(self, parts: list[str], typed: str) -> list[list[str]]:
        """Of a word that was just looked up. People differ on what is one word: "Wi-Fi" and "wifi"."""
        others = [tokens(each) for each in (in_parts(typed), with_digraphs(typed)) if each != typed]
        joined, is_found = "".join(parts), bool(self.sought[-1].forms)
        if any(map(is_unspaced, parts)):
            others += [] if is_found else [without_kana_ending(parts)]
        elif len(parts) > 1:
            # But "1.2" is not "12", nor "U.S." "us", nor "I'll" "ill".
            is_a_word = joined.isalpha() and joined not in STOP_WORDS and not re.search("['’]", typed)
            others += [[joined]] if is_a_word and self._reader.frequency("body", joined) else []
        elif joined.isalpha() and not is_found:
            others += self._in_halves(joined)
        return [list(each) for each in dict.fromkeys(map(tuple, others)) if each and list(each) != parts]

    def _in_halves(self, token: str) -> list[list[str]]:
        """The ways in which the index has it as two words in a row."""
        reader = self._reader
        cuts = ([token[:at], token[at:]] for at in range(1, min(len(token) - 1, LONGEST_HALF)))
        return [
            halves
            for halves in cuts
            if STOP_WORDS.isdisjoint(halves)
            and all(reader.frequency("body", half) for half in halves)
            and reader.phrase_frequency(halves)
        ]

    def _rarity(self, documents: int, is_name: bool = False) -> float:
        """Among notes in many languages, each one's "the" would pass for a rare word."""
        overall = self._reader.rarity(documents)
        if is_name or not self.language_size or self.language_size >= self._reader.size:
            return overall
        return overall + WITHIN_LANGUAGE * (self._reader.rarity(documents, self.language_size) - overall)

    def _all_of(self, parts: tuple[Part, ...]) -> Query | None:
        clauses: list[q.Clause] = []
        for part in parts:
            if isinstance(part, Not):
                if unwanted := self._afresh().strictly(part.part):
                    clauses.append((Occur.MustNot, unwanted))
            elif wanted := self.strictly(part):
                clauses.append((Occur.Must, wanted))
        if clauses and all(occur == Occur.MustNot for occur, _ in clauses):
            clauses.append((Occur.Must, q.worth(q.EVERYTHING, 0)))
        return q.combined(clauses) if clauses else None

    def _any_form(self, forms: list[Form], weight: float, is_name: bool = False) -> Query:
        reader = self._reader
        # Even an English question may ask about a foreign word.
        if self._english and any(form.needs == "english" for form in forms):
            forms = [form for form in forms if form.needs == "english"]
        elif not reader.has("foreign"):
            forms = [form for form in forms if form.needs != "foreign"]
        # A rare form of a common word is no better a sign than the word.
        shared = weight * self._rarity(_documents_with(forms), is_name)
        self.sought.append(Sought({form.token: form.closeness for form in forms}, shared))
        queries = []
        for needs, condition in _LANGUAGE_CONDITIONS.items():
            group = [form for form in forms if form.needs == needs]
            scored = [
                Query.boost_query(
                    q.in_order("body", [form.token]), form.closeness * shared / reader.rarity(form.documents)
                )
                for form in group[:MAX_SCORED_FORMS]
            ]
            if others := [form.token for form in group[MAX_SCORED_FORMS:]]:
                scored.append(q.worth(q.one_of("body", others), UNSCORED_FORM * shared))
            if scored and condition:
                queries.append(q.combined([(Occur.Must, _best_of(scored)), condition]))
            else:
                queries += scored
        return _best_of(queries) if queries else q.NOTHING

    def _prefix(self, parts: list[str]) -> Query:
        self.sought.append(Sought({" ".join(parts): 1}, 1, whole=False))
        if len(parts) > 1:
            return Query.phrase_prefix_query(schema(), "body", list(parts))
        completions = [
            Form(term, documents, 1 if term == parts[0] else SAME_STEM)
            for term, documents in self._reader.terms("body", parts[0])
        ]
        return self._afresh()._any_form(completions, 1)

    def _condition(self, part: Field | Property) -> Query:
        if isinstance(part, Property):
            tests = [_value_test(value, self._zone) for value in part.values]
            return self._keys(
                property_prefix(part.name), lambda v: not tests or any(test(v) for test in tests)
            )
        if part.name == "tag":
            return q.tagged(part.value)
        piece = fold(part.value).replace("\\", "/")
        if part.name == "file":
            return self._keys("path:", lambda path: piece in path.rpartition("/")[2])
        return self._keys("path:", lambda path: piece in path)

    def _keys(self, prefix: str, test: Callable[[str], bool]) -> Query:
        known = self._reader.terms("key", prefix)
        return q.one_of("key", [key for key, _ in known if test(key[len(prefix) :])])


def word_tokens(word: Word) -> list[str]:
    parts = tokens(word.text) or symbols(word.text)
    possessive = word.kind == "bare" and parts[1:] and re.search(r"['’][sS]\W*$", word.text)
    return parts[:-1] if possessive else parts


def _documents_with(forms: list[Form]) -> int:
    """About how many documents hold a word in any form. One that only starts alike counts less."""
    return round(sum(form.documents * min(form.closeness / SAME_STEM, 1) ** 4 for form in forms))


def _best_of(forms: list[Query]) -> Query:
    return forms[0] if len(forms) == 1 else Query.disjunction_max_query(forms, FURTHER_FORMS_WEIGHT)


def _value_test(wanted: str, zone: tzinfo) -> Callable[[str], bool]:
    """A value matches by whole words, so that `[status:done]` leaves out "undone"."""
    if wanted == "null":
        return lambda value: not value
    if comparison := re.fullmatch(r"([<>]=?)\s*(.+)", wanted):
        holds, bound = _COMPARISONS[comparison[1]], fold(comparison[2])

        def is_within(value: str) -> bool:
            order = compare(typed_value(value, zone), bound, zone) if value else None
            return order is not None and holds(order, 0)

        return is_within
    if not (words := " ".join(tokens(wanted))):
        return lambda value: fold(wanted) in value
    if (number := as_number(wanted)) is not None:
        return lambda value: equal(value, number, zone) or wanted in re.split(r"[\s\[\]]|\b-", value)
    is_date = as_date(wanted, zone) is not None
    return lambda value: (
        (is_date and equal(value, wanted, zone)) or f" {words} " in f" {' '.join(tokens(value))} "
    )
