"""The text index, as one reader sees it."""

from vaultkit.index.read.node import Node
from vaultkit.index.read.reader import Reader
from vaultkit.index.read.where import with_versions
from vaultkit.index.text.keywords import Filters, KeywordSearch, sharing_words
from vaultkit.index.text.syntax import parse


def keyword_search(view: Reader, query: str, filters: Filters) -> KeywordSearch:
    parsed = parse(query)
    return KeywordSearch(view.index.text_index().reader, parsed, view.scope, filters, view.zone)


def notes_sharing_words(view: Reader, words: set[str], limit: int) -> list[Node]:
    """The valid notes that have most of these words, in any order."""
    versions = sharing_words(view.index.text_index().reader, words, view.scope, limit)
    return view.notes(with_versions(versions), order="any")
