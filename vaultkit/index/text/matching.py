"""A parsed query as Tantivy queries, built from tokens: Tantivy's own parser never sees a user's text."""

import operator
import re
from collections.abc import Callable
from typing import Any

from tantivy import Occur, Query

from vaultkit.index.text import english
from vaultkit.index.text import queries as q
from vaultkit.index.text.documents import property_key, schema
from vaultkit.index.text.reader import TextReader
from vaultkit.index.text.snippets import Sought
from vaultkit.index.text.syntax import AllOf, AnyOf, Field, Not, Part, Property, Word
from vaultkit.index.text.words import is_unspaced, tokens
from vaultkit.notes.names import fold

OTHER_FORM_WEIGHT = 0.8  # of "painted" when the query says "painting"
FURTHER_FORMS_WEIGHT = 0.3  # of each form in a note after its best one
MAX_SCORED_COMPLETIONS = 16
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip


class Matcher:
    """Builds the queries of one search, and keeps what a snippet should show."""

    def __init__(self, reader: TextReader) -> None:
        self._reader = reader
        self.sought: list[Sought] = []

    def word(self, parts: list[str]) -> Query:
        """A word in any of its forms. One of several tokens, like "BIN-0427" or "京都", is a phrase."""
        return q.any_of(self.alternatives(parts))

    def alternatives(self, parts: list[str]) -> list[Query]:
        """The alternatives that make up `word`. One flat union of them runs faster than a union of unions."""
        if len(parts) > 1:
            return [self.phrase(parts)]
        body, [stem] = self._any_form(self._reader.forms(parts[0]), parts[0]), english.stems(parts)
        if not self._reader.frequency("title", stem):
            return [body]
        return [body, q.in_order("title", [stem])]

    def phrase(self, parts: list[str]) -> Query:
        rarest = min(self._reader.frequency("body", part) for part in parts[:8])
        self.sought.append(Sought((" ".join(parts),), self._reader.rarity(rarest) * len(parts)))
        exact = q.in_order("body", parts)
        in_title = q.in_order("title", english.stems(parts))
        return q.combined([(Occur.Must, exact), (Occur.Should, in_title)])

    def misspelt(self, token: str) -> Query | None:
        # A number or a code that is one character off is another number or code.
        if len(token) < 5 or not token.isalpha():
            return None
        typos = 1 if len(token) < 9 else 2
        self.sought.append(Sought((token,), 1, typos))
        return Query.fuzzy_term_query(schema(), "body", token, typos)

    def strictly(self, part: Part) -> Query | None:
        """None for a part that asks nothing, such as punctuation."""
        match part:
            case Word(text, kind):
                if not (parts := word_tokens(part)):
                    return None
                if kind == "prefix" and not is_unspaced(text[-1]):
                    return self._prefix(parts)
                return self.word(parts) if kind == "bare" else self.phrase(parts)
            case Field() | Property():
                return q.worth(self._condition(part), 0)
            case AnyOf(branches):
                queries = [query for branch in branches if (query := self.strictly(branch))]
                return q.any_of(queries) if queries else None
            case AllOf(parts_of_all):
                return self._all_of(parts_of_all)
            case Not():
                return self._all_of((part,))

    def _all_of(self, parts: tuple[Part, ...]) -> Query | None:
        clauses: list[q.Clause] = []
        for part in parts:
            if isinstance(part, Not):
                if unwanted := Matcher(self._reader).strictly(part.part):
                    clauses.append((Occur.MustNot, unwanted))
            elif wanted := self.strictly(part):
                clauses.append((Occur.Must, wanted))
        if clauses and all(occur == Occur.MustNot for occur, _ in clauses):
            clauses.append((Occur.Must, q.worth(q.EVERYTHING, 0)))
        return q.combined(clauses) if clauses else None

    def _any_form(self, forms: dict[str, int], typed: str) -> Query:
        if not forms:
            return q.NOTHING
        rarity = self._reader.rarity
        shared = rarity(sum(forms.values()))
        self.sought.append(Sought(tuple(forms), shared))
        # A rare form of a common word is no better a sign than the word.
        queries = [
            q.in_order("body", [form])
            if form == typed
            else Query.boost_query(q.in_order("body", [form]), OTHER_FORM_WEIGHT * shared / rarity(documents))
            for form, documents in forms.items()
        ]
        return queries[0] if len(queries) == 1 else Query.disjunction_max_query(queries, FURTHER_FORMS_WEIGHT)

    def _prefix(self, parts: list[str]) -> Query:
        completions = self._reader.terms("body", parts[-1])
        self.sought.append(Sought((" ".join(parts),), 1, whole=False))
        if len(parts) > 1:
            return Query.phrase_prefix_query(schema(), "body", list(parts))
        scored = Matcher(self._reader)._any_form(dict(completions[:MAX_SCORED_COMPLETIONS]), parts[0])
        others = [term for term, _ in completions[MAX_SCORED_COMPLETIONS:]]
        return q.any_of([scored, q.one_of("body", others)])

    def _condition(self, part: Field | Property) -> Query:
        if isinstance(part, Property):
            tests = [_value_test(value) for value in part.values]
            return self._keys(property_key(part.name), lambda v: not tests or any(test(v) for test in tests))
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
    parts = tokens(word.text)
    possessive = word.kind == "bare" and parts[1:] and re.search(r"['’][sS]\W*$", word.text)
    return parts[:-1] if possessive else parts


def _value_test(wanted: str) -> Callable[[str], bool]:
    """A value matches by whole words, so that `[status:done]` leaves out "undone"."""
    if wanted == "null":
        return lambda value: not value
    if comparison := re.fullmatch(r"([<>]=?)\s*(.+)", wanted):
        return lambda value: _compare(_COMPARISONS[comparison[1]], value, fold(comparison[2]))
    if not (words := " ".join(tokens(wanted))):
        return lambda value: fold(wanted) in value
    if _number(wanted) is not None:
        return lambda value: (
            _compare(operator.eq, value, wanted) or wanted in re.split(r"[\s\[\]]|\b-", value)
        )
    return lambda value: f" {words} " in f" {' '.join(tokens(value))} "


def _compare(holds: Callable[[Any, Any], bool], value: str, bound: str) -> bool:
    """Numbers as numbers; anything else as text, which also orders ISO dates."""
    if (limit := _number(bound)) is None:
        return bool(value) and holds(value, bound)
    return (number := _number(value)) is not None and holds(number, limit)


def _number(text: str) -> float | None:
    return float(text) if re.fullmatch(r"-?\d+(\.\d+)?", text) else None
