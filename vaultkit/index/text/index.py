"""The Tantivy index on disk: opening it, and changing it."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import msgspec
from tantivy import Index, IndexWriter

from vaultkit.index.text.documents import Entry, TextDoc, documents_of, entry_of, schema
from vaultkit.index.text.queries import keyed, one_of
from vaultkit.index.text.reader import TextReader
from vaultkit.index.text.words import ANALYZER, STEMMING_ANALYZER

# Each commit makes a segment, and at eight Tantivy merges all that hold under 10,000 notes: most vaults
# would be rewritten whole every few writes. So the latest few entries stay "loose": they are stored, and
# now and then deleted and added again together, which leaves one segment in place of several.
MAX_LOOSE_SEGMENTS = 3
MAX_LOOSE_ENTRIES = 200
MAX_LOOSE_CHARACTERS = 150_000
HEAP_PER_THREAD, LEAST_HEAP = 64_000_000, 15_000_000


class TextIndex:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._index = Index(schema(), str(folder))
        self._index.config_reader("manual")
        self._index.register_tokenizer("words", ANALYZER)
        self._index.register_tokenizer("stems", STEMMING_ANALYZER)
        self.reader = TextReader(self._index.searcher())

    def reload(self) -> None:
        """See what has been committed since, by any process."""
        self._index.reload()
        self.reader = TextReader(self._index.searcher())

    def update(self, remove: Iterable[int], add: Iterable[TextDoc]) -> None:
        """Remove versions, then add, in one commit. The caller holds the lock between processes."""
        removed, rest = set(remove), map(entry_of, add)
        entries = _until_too_many(rest)
        if not removed and not entries:
            return
        many = _too_many(entries)
        self.reload()
        regrouped = [entry for entry in self._loose_entries(many) if entry.version not in removed]
        entries += regrouped
        loose = not _too_many(entries)

        # One core is left to the thread that feeds them. Each makes a segment, which every search pays for.
        threads = min(max((os.cpu_count() or 1) - 1, 1), 4) if many else 1
        writer = self._index.writer(HEAP_PER_THREAD * threads if many else LEAST_HEAP, threads)
        try:
            if gone := [*removed, *(entry.version for entry in regrouped)]:
                writer.delete_documents_by_query(one_of("version", gone))
            for entry in chain(entries, rest):
                _add(writer, entry, loose)
            writer.commit()
        finally:
            writer.wait_merging_threads()
        self.reload()

    def _loose_entries(self, regardless: bool) -> list[Entry]:
        """The loose entries, if it is time to put them together."""
        searcher = self.reader.searcher
        query = keyed("loose")
        addresses = [at for _, at in searcher.search(query, MAX_LOOSE_ENTRIES * MAX_LOOSE_SEGMENTS).hits]
        if not regardless and len({at.segment_ord for at in addresses}) < MAX_LOOSE_SEGMENTS:
            return []
        return [msgspec.msgpack.decode(searcher.doc(at)["entry"][0], type=Entry) for at in addresses]


def _add(writer: IndexWriter, entry: Entry, loose: bool) -> None:
    documents = documents_of(entry)
    if loose:
        documents[0].add_text("key", "loose")
        documents[0].add_bytes("entry", msgspec.msgpack.encode(entry))
    for document in documents:
        writer.add_document(document)


def _until_too_many(entries: Iterator[Entry]) -> list[Entry]:
    taken: list[Entry] = []
    for entry in entries:
        taken.append(entry)
        if _too_many(taken):
            break
    return taken


def _too_many(entries: list[Entry]) -> bool:
    return len(entries) > MAX_LOOSE_ENTRIES or sum(len(e.body) for e in entries) > MAX_LOOSE_CHARACTERS
