"""The Tantivy index on disk: opening it, and changing it."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import msgspec
from tantivy import Index, IndexWriter, Occur

from vaultkit.index.text.documents import (
    Entry,
    PieceEntry,
    TextDoc,
    document_of,
    entries_of,
    schema,
    searchable,
)
from vaultkit.index.text.pieces import Cutter
from vaultkit.index.text.queries import keyed, one_of, required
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
        from vaultkit.index.workers import map_on_cores

        self.reload()
        removed, cutter, used = list(remove), Cutter(), set[str]()

        def is_new(piece: str) -> bool:
            if piece in used:
                return False
            used.add(piece)
            return not self.reader.has_piece(piece)

        rest = map_on_cores(searchable, (entry for doc in add for entry in entries_of(doc, cutter, is_new)))
        entries = _until_too_many(rest)
        if not removed and not entries:
            return
        many = _too_many(entries)
        regrouped = self._loose_entries(many)
        gone = set(removed)
        entries += [each for each in regrouped if isinstance(each, PieceEntry) or each.version not in gone]
        loose = not _too_many(entries)

        # One core is left to the thread that feeds them. Each makes a segment, which every search pays for.
        threads = min(max((os.cpu_count() or 1) - 1, 1), 4) if many else 1
        writer = self._index.writer(HEAP_PER_THREAD * threads if many else LEAST_HEAP, threads)
        try:
            if removed:
                writer.delete_documents_by_query(one_of("version", removed))
            if regrouped:
                writer.delete_documents_by_query(keyed("loose"))
            for entry in chain(entries, rest):
                _add(writer, entry, loose)
            if unused := self._pieces_only_of(removed, used):
                writer.delete_documents_by_query(one_of("piece", unused))
            writer.commit()
        finally:
            writer.wait_merging_threads()
        self.reload()

    def _pieces_only_of(self, removed: list[int], used: set[str]) -> list[str]:
        """The pieces that no version has once these are gone."""
        if not removed or not self.reader.has_pieces:
            return []
        versions = one_of("version", removed)
        return [
            piece
            for piece in self.reader.pieces_of([required(versions)]) - used
            if not self.reader.count([required(one_of("pieces", [piece])), (Occur.MustNot, versions)])
        ]

    def _loose_entries(self, regardless: bool) -> list[Entry]:
        """The loose entries, if it is time to put them together."""
        searcher = self.reader.searcher
        query = keyed("loose")
        addresses = [at for _, at in searcher.search(query, MAX_LOOSE_ENTRIES * MAX_LOOSE_SEGMENTS).hits]
        if not regardless and len({at.segment_ord for at in addresses}) < MAX_LOOSE_SEGMENTS:
            return []
        return [msgspec.msgpack.decode(searcher.doc(at)["entry"][0], type=Entry) for at in addresses]


def _add(writer: IndexWriter, entry: Entry, loose: bool) -> None:
    document = document_of(entry)
    if loose:
        document.add_text("key", "loose")
        document.add_bytes("entry", msgspec.msgpack.encode(entry))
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
