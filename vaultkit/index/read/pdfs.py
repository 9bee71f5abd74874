"""The PDFs that a reader may see: their text, and which of them could not be read."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from vaultkit.index.build.pdf import table
from vaultkit.index.build.pdf.extract import Extract, is_pdf
from vaultkit.index.failures import Outdated
from vaultkit.index.read.node import Node
from vaultkit.index.read.reader import Reader
from vaultkit.index.read.where import Where, one_of
from vaultkit.notes.note import Problem

# How long a call reads PDFs before it answers. A server's background work goes on with the rest,
# so there a call waits only for a few, such as one that was just saved.
_SECONDS_ALONE, _SECONDS_SERVED, _FEW = 10, 2, 3
_KEPT_IN_MEMORY = 4
_WAITING = "pdfs INDEXED BY pdfs_waiting WHERE pages IS NULL"
_FAILED = "pdfs INDEXED BY pdfs_failed WHERE problem IS NOT NULL"


def is_extracted(node: Node) -> bool:
    return node.kind == "attachment" and is_pdf(node.path)


def waiting_pdfs(reader: Reader) -> list[Node]:
    return _among(reader, _WAITING)


def read_some_pdfs(reader: Reader, *, served: bool) -> None:
    """Reads those that wait, for a few seconds."""
    blobs = [node.blob for node in waiting_pdfs(reader)]
    if blobs and not (served and len(blobs) > _FEW):
        reader.index.pdfs.read(blobs, _SECONDS_SERVED if served else _SECONDS_ALONE, whole=not served)


def read_all_pdfs(reader: Reader, nodes: list[Node]) -> None:
    def blobs() -> Iterator[str]:
        for done, node in enumerate(nodes):
            reader.index.progress("Reading PDFs", done, len(nodes))
            yield node.blob

    reader.index.pdfs.read(blobs())


def failed_pdfs(reader: Reader) -> list[tuple[Node, Problem]]:
    db, sql = reader.index.db, "SELECT problem, detail FROM pdfs WHERE blob = ?"
    return [(node, Problem(*db.execute(sql, (node.blob,)).fetchone())) for node in _among(reader, _FAILED)]


def pdfs_holding(reader: Reader, test: Callable[[str], bool]) -> list[str]:
    """The paths at which a version of any time has such a page. It first reads all that wait."""
    nodes = list(filter(is_extracted, reader.versions(one_of("kind", "attachment"))))
    read_all_pdfs(reader, nodes)
    return sorted({node.path for node in nodes if any(map(test, extract_so_far(reader, node).pages))})


def extract_so_far(reader: Reader, node: Node) -> Extract:
    """Empty while it waits."""
    index = reader.index
    if table.is_waiting(index.db, node.blob):
        return Extract()
    if "pdfs" not in index.caches:
        index.caches["pdfs"] = lru_cache(_KEPT_IN_MEMORY)(partial(table.load, index.db))
    load: Callable[[str], Extract | None] = index.caches["pdfs"]
    return load(node.blob) or Extract()


def whole_extract(reader: Reader, node: Node) -> Extract:
    if table.is_waiting(reader.index.db, node.blob):
        reader.index.pdfs.read([node.blob])
        if table.is_waiting(reader.index.db, node.blob):
            raise Outdated(node.path)
    return extract_so_far(reader, node)


def _among(reader: Reader, rows: str) -> list[Node]:
    if not reader.index.db.one(f"SELECT 1 FROM {rows}"):
        return []
    having = f"""v.id IN (SELECT id FROM versions INDEXED BY versions_attached
        WHERE kind = 'attachment' AND blob IN (SELECT blob FROM {rows}))"""
    return list(filter(is_extracted, reader.files(Where(having))))
