"""Which words of a query a short text has, by the same tokens as the index."""

from vaultkit.index.text.snippets import Sought
from vaultkit.index.text.spellings import indexed_tokens, other_spellings
from vaultkit.index.text.words import tokens

Counts = dict[int, float]  # by the word's place among the sought; another form of it counts less than 1
_BORDER = "0border0"


class Mentions:
    def __init__(self, sought: list[Sought]) -> None:
        self.weights = [each.weight for each in sought]
        self._tokens: dict[str, list[tuple[int, float]]] = {}
        self._phrases: list[tuple[str, int, float]] = []
        self._misspelt = [(which, each) for which, each in enumerate(sought) if each.typos]
        for which, each in enumerate(sought):
            for form, closeness in each.forms.items():
                if each.whole and " " not in form:
                    self._tokens.setdefault(form, []).append((which, closeness))
                else:
                    self._phrases.append((f" {form} " if each.whole else f" {form}", which, closeness))

    def in_text(self, text: str) -> Counts:
        return self._among(indexed_tokens(text))

    def in_each(self, texts: list[str]) -> list[Counts]:
        """As `in_text`, but most of the work is done once for all."""
        whole = f" {_BORDER} ".join(texts)
        words = tokens(whole)
        if words.count(_BORDER) != len(texts) - 1 or self._among(tokens(other_spellings(whole))):
            return [self.in_text(text) for text in texts]
        found, start = [], 0
        words.append(_BORDER)
        for _ in texts:
            end = words.index(_BORDER, start)
            found.append(self._among(words[start:end]))
            start = end + 1
        return found

    def _among(self, words: list[str]) -> Counts:
        counts: Counts = {}
        for token in self._tokens.keys() & words:
            for which, closeness in self._tokens[token]:
                counts[which] = counts.get(which, 0) + closeness * words.count(token)
        joined = f" {' '.join(words)} " if self._phrases else ""
        for phrase, which, closeness in self._phrases:
            if phrase in joined:
                counts[which] = counts.get(which, 0) + closeness * joined.count(phrase)
        for which, each in self._misspelt:
            if near := each.near_forms(words):
                counts[which] = len(near)
        return counts

    def coverage(self, *counts: Counts) -> float:
        """The share of the query's weight that these texts have between them."""
        return sum(self.weights[which] for which in set[int]().union(*counts)) / (sum(self.weights) or 1)
