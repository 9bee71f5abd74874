"""A document that Tantivy has yet to commit, held so that a query can be tried on it."""

from collections import Counter
from typing import Any

from tantivy import Document

from vaultkit.index.text.words import analyzer, stemming_analyzer


class Pending:
    def __init__(self, document: Document) -> None:
        # By field: its tokens in order, or its values.
        self.terms: dict[str, list[Any]] = document.to_dict()
        for field, splitter in (("body", analyzer()), ("title", stemming_analyzer())):
            self.terms[field] = [token for text in self.values(field) for token in splitter.analyze(text)]
        self.counts = {field: Counter(terms) for field, terms in self.terms.items()}
        self.version: int = self.terms["version"][0]

    def values(self, field: str) -> list[Any]:
        return self.terms.get(field, [])

    def runs(self, field: str, words: list[str], *, open_ended: bool = False) -> int:
        """How often the words stand in a row. With `open_ended`, the last may go on."""
        *leading, last = words
        if not self.counts[field][words[0]]:
            return 0
        terms, size = self.terms[field], len(leading)
        return sum(
            (term.startswith(last) if open_ended else term == last) and terms[start : start + size] == leading
            for start, term in enumerate(terms[size:])
        )
