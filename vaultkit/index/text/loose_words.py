"""The words of a query that stand outside quotes and operators. A note needs only one of them."""

from datetime import tzinfo
from itertools import pairwise
from math import inf, nextafter

from tantivy import Occur, Query

from vaultkit.index.text import queries as q
from vaultkit.index.text.across_cuts import TextOf
from vaultkit.index.text.dates import spans_in
from vaultkit.index.text.english import QUESTION_WORDS, STOP_WORDS
from vaultkit.index.text.forms import is_english
from vaultkit.index.text.matching import Matcher, word_tokens
from vaultkit.index.text.question_words import language_signs, question_words
from vaultkit.index.text.reader import TextReader
from vaultkit.index.text.spellings import symbols, with_tones
from vaultkit.index.text.syntax import Parsed, Word
from vaultkit.index.text.words import is_ideograph, is_sentence, is_unspaced, likely_words

# Beside a word's weight of 1:
PART_WEIGHT = 0.5  # "well" and "known" when the query says "well-known", and the like in an unspaced sentence
PAIR_WEIGHT = 0.4  # more for two words that stand near each other, as they do in the question
TONE_WEIGHT = 0.5  # more for a Vietnamese word that has the tone that was typed
SMALL_WORD_WEIGHT = 0.3
LEAST_LANGUAGE, MOST_LANGUAGES = 100, 30  # notes of one language, and languages in a vault
SENTENCE = 5  # words
MOST_PAIRS = 16
DAYS_AFTER = 7 * 86400  # things are often written down some days after they happen

Weights = dict[tuple[str, ...], float]  # by the tokens of a word


class LooseWords:
    def __init__(
        self, reader: TextReader, query: Parsed, position: int, zone: tzinfo, text_of: TextOf
    ) -> None:
        self._reader, self._text, self._zone = reader, query.text, zone
        bare = [part for part in query.tree.parts if isinstance(part, Word) and part.kind == "bare"]
        self._typed = {tuple(parts): word.text for word in bare if (parts := word_tokens(word))}
        words = [list(parts) for parts in self._typed]
        count = len(words) + 2 * sum(map(is_sentence, words))
        self.are_several = count > 1
        self.asks = count > 1 and (words[0][0] in QUESTION_WORDS or query.text.rstrip()[-1] in "?？؟")
        self.is_question = query.plain and (self.asks or count > 2)
        self._is_english = self.is_question and is_english([part for parts in words for part in parts])
        small = STOP_WORDS | question_words() if self.asks and not self._is_english else STOP_WORDS
        self.telling = [parts for parts in words if not small.issuperset(parts)] or words
        self.matcher = Matcher(reader, position, zone, text_of, english=self._is_english)
        self.times: list[tuple[float, float, float]] = []  # that the question names: start, end and weight

    def any_word(self) -> Query:
        self.matcher.language_size, self.matcher.names = self._language_size(), self._names()
        queries = [
            query
            for parts, weight in self._weights().items()
            for query in self.matcher.word(list(parts), self._typed.get(parts, ""), weight)
        ]
        if self.is_question:
            queries += self._pairs() + self._dated()
        return self._own_language_first(q.any_of(queries)) if queries else q.NOTHING

    def loosened(self) -> Query | None:
        """Near spellings, and the parts of words without spaces."""
        queries = []
        for parts in self.telling[:8]:
            if len(parts) == 1 and (query := self.matcher.misspelt(parts[0])):
                queries.append(query)
            elif len(parts) > 2 and any(map(is_unspaced, parts)):
                queries += [query for word in likely_words(parts) for query in self.matcher.word(word)]
        return q.any_of(queries) if queries else None

    def _language_size(self) -> int | None:
        """The commonest word of a sentence is in most notes of its language. Not so with keywords."""
        reader, typed = self._reader, [token for parts in self._typed for token in parts]
        if not (self.is_question and (self.asks or len(typed) >= SENTENCE) and reader.is_multilingual):
            return None
        commonest = max(reader.frequency("body", token) for token in typed)
        return max(commonest, LEAST_LANGUAGE, reader.size // MOST_LANGUAGES)

    def _names(self) -> set[str]:
        """Numbers, and words in Latin letters that have a capital though they do not start the query."""
        later = list(self._typed.items())[1:]
        return {
            part
            for parts, typed in later
            if not typed.islower() and "".join(parts).isascii()
            for part in parts
        }

    def _weights(self) -> Weights:
        weights = {tuple(parts): 1.0 for parts in self.telling if not is_sentence(parts)}
        for parts in self.telling:
            weights |= {(each,): 1.0 for each in symbols(self._typed[tuple(parts)]) if each not in parts}
            if len(parts) > 1 and (len(self.telling) > 1 or is_sentence(parts)):
                weights = _parts_of(parts) | weights
        return weights | {(token,): TONE_WEIGHT for token in with_tones(self._text)}

    def _own_language_first(self, query: Query) -> Query:
        """A question that is mostly names matches a note's translations as well as the note."""
        if not ((self._is_english or self.asks) and self._reader.is_multilingual):
            return query
        small = [parts[0] for parts in self._typed if list(parts) not in self.telling]
        signs = ["the", *small] if self._is_english else language_signs(small)
        if not signs:
            return query
        bonus = q.any_of([q.in_order("body", [word]) for word in dict.fromkeys(signs)])
        return q.combined([(Occur.Must, query), (Occur.Should, Query.boost_query(bonus, SMALL_WORD_WEIGHT))])

    def _pairs(self) -> list[Query]:
        words = [parts[0] for parts in self._typed if len(parts) == 1]
        pairs = [list(pair) for pair in pairwise(words) if STOP_WORDS.isdisjoint(pair)]
        return [self.matcher.pair(pair, PAIR_WEIGHT) for pair in pairs[:MOST_PAIRS]]

    def _dated(self) -> list[Query]:
        queries = []
        for start, span_end in spans_in(self._text, self._zone)[:4]:
            for end in (span_end, span_end + DAYS_AFTER):
                then = q.timed("date", start, nextafter(end, -inf))
                rarity = self._reader.rarity(self._reader.count([q.required(then)]))
                queries.append(q.worth(then, rarity))
                self.times.append((start, end, rarity))
        return queries


def _parts_of(parts: list[str]) -> Weights:
    words = [[part] for part in parts if is_ideograph(part)] + likely_words(parts)
    return {tuple(word): PART_WEIGHT for word in words if not STOP_WORDS.issuperset(word)}
