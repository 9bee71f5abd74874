"""Whether a short statement repeats or updates another. In doubt it does not."""

import re
from difflib import SequenceMatcher
from typing import Literal

from vaultkit.notes.statement_words import ENGLISH, Language

Relation = Literal["repeat", "update"]

_LONGEST_SUBJECT = 8  # words
_PAST = re.compile(r"[a-z]{2,}[^e]ed")
_OPPOSING = re.compile(r"^(?:un|in|dis|de|en)(?=\w{4})")


class Statement:
    def __init__(self, words: list[str], language: Language) -> None:
        self.words, self.language = words, language
        untelling = (
            language.fillers
            | language.prepositions
            | language.copulas
            | language.negations
            | language.changes
        )
        self._places = [place for place, word in enumerate(words) if word not in untelling]
        self.telling = [self._stem(words[place]) for place in self._places]
        self.verb = self._verb_place()

    def has(self, some: frozenset[str]) -> bool:
        return not some.isdisjoint(self.words)

    def is_value(self, word: str) -> bool:
        return word[0].isdigit() or word in self.language.values

    @property
    def is_event(self) -> bool:
        language = self.language
        first = next((word for word in self.words if word not in language.speakers), "")
        verbs = [first] if self.has(language.exclusive | language.additive) else self.words[:4]
        verbs = [] if self.has(language.copulas) else verbs
        return (language is ENGLISH and any(map(_PAST.fullmatch, verbs))) or self.has(language.events)

    @property
    def subject_length(self) -> int:
        """In telling words. "Room 12 has a screen" and "Room 14 has a screen" differ within it."""
        if self.verb is not None:
            return sum(place < self.verb for place in self._places)
        # Without a known verb, a small number straight after the first word labels it, unless little follows.
        first = self._places[0] if self._places else 0
        is_labelled = len(self.words) > first + 4 and re.fullmatch(r"\d{1,3}", self.words[first + 1])
        return 2 if is_labelled else 1

    def words_before(self, start: int) -> list[str]:
        """Those before this telling word, but for fillers."""
        return [word for word in self.words[: self._places[start]] if word not in self.language.fillers]

    def is_one_phrase(self, start: int, length: int) -> bool:
        return self._places[start + length - 1] - self._places[start] == length - 1

    def _stem(self, word: str) -> str:
        is_inflected = self.language is ENGLISH and len(word) > 3 and not self.is_value(word)
        return "have" if word == "has" else word.removesuffix("s") if is_inflected else word

    def _verb_place(self) -> int | None:
        language, words = self.language, self.words
        if words[0] in language.speakers and len(words) > 1:
            return 1
        places = range(1, min(len(words), _LONGEST_SUBJECT))
        # "Open" or "works" may be part of a subject; "is" may not.
        for verbs in (language.copulas, language.exclusive | language.additive):
            for place in places:
                if words[place] in verbs and words[place - 1] not in language.fillers - {"s", "ne", "se"}:
                    return place
        for place in places if language is ENGLISH else ():
            word, before = words[place], words[place - 1]
            if re.fullmatch(r"[a-z]{2,}[^su]s", word) and not (self.is_value(word) or self.is_value(before)):
                return place
        return None


def relation_of_statements(old: Statement, new: Statement) -> Relation | None:
    language, before, after = old.language, old.telling, new.telling
    is_negated = old.has(language.negations) != new.has(language.negations)
    says_so = not language.changes.isdisjoint({*new.words} - {*old.words})
    if before == after and len(before) + old.has(language.copulas) > 1:
        return "update" if is_negated else "repeat"
    changes = [
        (start, before[start:end], after[new_start:new_end])
        for kind, start, end, new_start, new_end in SequenceMatcher(None, before, after, False).get_opcodes()
        if kind != "equal"
    ]
    if not changes or changes[0][0] < max(old.subject_length, 1):
        return None
    shared = {*before} & {*after}
    worded = [change for change in changes if not all(map(old.is_value, change[1] + change[2]))]
    replaced = [change for change in worded if change[1] and change[2]]
    is_additive = new.has(language.additive)
    if is_negated:
        # "Does not eat fish" says nothing of "eats meat".
        return "update" if len(shared) >= max(0.75 * len({*before}), 2) and not replaced else None
    if says_so:
        is_about_it = len(shared) >= max(len({*before}) / 2, 2) or (
            old.has(language.exclusive) and len(after) == 2
        )
        return "update" if is_about_it and not old.is_event else None
    if old.is_event or new.is_event:
        return None
    if not worded:
        return "update" if len(shared) > 1 or old.verb is not None else None
    if len(worded) > 1 + len(before) // 12:
        return None
    start, gone, come = worded[0]
    if not (gone and come):
        return "update" if len(shared) >= 3 and len(gone + come) < len(shared) and not gone else None
    if len(gone) == len(come) == 1 and _OPPOSING.sub("", gone[0]) == _OPPOSING.sub("", come[0]):
        return "update"  # enabled, disabled
    if all(map(old.is_value, [*gone, come[0]])):
        return "update" if len(come) <= len(shared) else None
    if is_additive or max(len(gone), len(come)) > (2 if len(gone[0]) > 1 else 4):
        return None
    return "update" if _is_its_one_object(old, start, len(gone)) and len(changes) == len(worded) else None


def _is_its_one_object(old: Statement, start: int, length: int) -> bool:
    """Whether these telling words fill a place that holds one thing at a time."""
    language = old.language
    *_, earlier, before = "", *old.words_before(start)
    if not old.is_one_phrase(start, length):
        return False
    if before in language.copulas:
        # A car may be red and insured, but a favourite colour or a default branch is one thing.
        is_an_attribute = old.subject_length > 1 or old.words[0] in ("my", "our")
        return is_an_attribute and old.telling[start] not in language.exclusive
    if before in language.prepositions and old.is_one_phrase(start, len(old.telling) - start):
        is_placed = earlier in language.copulas or earlier.endswith(("ed", "en"))
        return old.has(language.exclusive) or (is_placed and old.has(language.copulas))
    return before in language.exclusive
