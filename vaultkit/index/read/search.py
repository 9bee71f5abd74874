"""The text index, as one reader sees it."""

from collections.abc import Callable

from vaultkit.index.read.node import Node
from vaultkit.index.read.reader import Reader
from vaultkit.index.read.where import with_versions
from vaultkit.index.text.keywords import Filters, KeywordSearch, sharing_words
from vaultkit.index.text.syntax import Parsed
from vaultkit.notes.drawings import without_drawing_data
from vaultkit.notes.note import Note


def keyword_search(reader: Reader, query: Parsed, filters: Filters) -> KeywordSearch:
    text_index = reader.index.text_index().reader
    return KeywordSearch(text_index, query, reader.scope, filters, reader.zone, exclusion(reader))


def exclusion(reader: Reader) -> Callable[[str], bool] | None:
    """The test of whether a path ranks last, if any does. It must ignore case."""
    settings = reader.config.obsidian
    return settings.excludes if settings.excluded else None


def searched_text(reader: Reader, node: Node) -> tuple[Note, str]:
    """What the text index was told of a version. Snippets and passages are cut from this."""
    return without_drawing_data(reader.note(node), reader.text(node))


def notes_sharing_words(reader: Reader, words: set[str], limit: int) -> list[Node]:
    """The valid notes that have most of these words, in any order."""
    versions = sharing_words(reader.index.text_index().reader, words, reader.scope, limit)
    return reader.notes(with_versions(versions), order="any")
