"""What a search says of the PDFs whose words it lacks."""

from collections.abc import Iterator

from vaultkit.core.view import View
from vaultkit.index.read.node import Node
from vaultkit.index.read.pdfs import failed_pdfs, waiting_pdfs
from vaultkit.results import clip, counted

_MOST_NAMED, _PATH_BYTES = 3, 80


def pdf_notices(view: View, *, found_any: bool) -> Iterator[str]:
    if waiting := waiting_pdfs(view):
        yield f"Not read yet, so searched by name only: {_listed(waiting)}. A later search will have more."
    if not found_any and (failed := failed_pdfs(view)):
        yield f"Not read, in whole or in part: {_listed([node for node, _ in failed])}. status says why."


def _listed(nodes: list[Node]) -> str:
    paths = ", ".join(clip(node.path, _PATH_BYTES) for node in nodes[:_MOST_NAMED])
    return f"{counted(len(nodes), 'PDF')} ({paths}{', …' if len(nodes) > _MOST_NAMED else ''})"
