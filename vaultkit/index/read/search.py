"""The text index, as one reader sees it."""

from vaultkit.index.read.node import Node
from vaultkit.index.read.reader import Reader
from vaultkit.index.read.where import with_versions
from vaultkit.index.text.keywords import Filters, KeywordSearch, sharing_words
from vaultkit.index.text.syntax import parse


def keyword_search(reader: Reader, query: str, filters: Filters) -> KeywordSearch:
    parsed = parse(query)
    return KeywordSearch(reader.index.text_index().reader, parsed, reader.scope, filters, reader.zone)


def notes_sharing_words(reader: Reader, words: set[str], limit: int) -> list[Node]:
    """The valid notes that have most of these words, in any order."""
    versions = sharing_words(reader.index.text_index().reader, words, reader.scope, limit)
    return reader.notes(with_versions(versions), order="any")
