"""The text index, as one reader sees it."""

from collections.abc import Callable

from vaultkit.index.build.unflushed import shown_words
from vaultkit.index.read.node import Node
from vaultkit.index.read.pdfs import extract_so_far, is_extracted
from vaultkit.index.read.reader import Reader
from vaultkit.index.read.where import with_versions
from vaultkit.index.text.keywords import Filters, KeywordSearch, sharing_words
from vaultkit.index.text.reader import TextReader
from vaultkit.index.text.syntax import Parsed
from vaultkit.notes.note import Note

# A flush takes longer than a write, so a run of writes does not wait for one each time.
_MOST_UNFLUSHED = 8


def keyword_search(reader: Reader, query: Parsed, filters: Filters) -> KeywordSearch:
    def text_of(version: int) -> str:
        return searched_text(reader, node)[1] if (node := reader.version(version)) else ""

    return KeywordSearch(
        _text_reader(reader), query, reader.scope, filters, reader.zone, exclusion(reader), text_of
    )


def exclusion(reader: Reader) -> Callable[[str], bool] | None:
    """The test of whether a path ranks last, if any does. It must ignore case."""
    settings = reader.config.obsidian
    return settings.excludes if settings.excluded else None


def searched_text(reader: Reader, node: Node) -> tuple[Note, str]:
    """What the text index was told of a version. Snippets and passages are cut from this."""
    if node.kind == "attachment":
        return extract_so_far(reader, node).for_search() if is_extracted(node) else (Note(), "")
    return shown_words(node.kind, reader.note(node), reader.text(node))


def notes_sharing_words(reader: Reader, words: set[str], limit: int) -> list[Node]:
    """The valid notes that have most of these words, and the few newest whatever they say, in any order."""
    versions = sharing_words(_text_reader(reader, _MOST_UNFLUSHED), words, reader.scope, limit)
    versions += reader.index.db.column("SELECT version FROM unflushed LIMIT ?", _MOST_UNFLUSHED)
    return reader.notes(with_versions(versions), order="any")


def _text_reader(reader: Reader, lagging: int = 0) -> TextReader:
    text_index = reader.index.text_index(lagging)
    # A flush also shows what other processes have abridged meanwhile.
    while reader.index.restore_at(reader.position):
        text_index = reader.index.text_index()
    return text_index.reader
