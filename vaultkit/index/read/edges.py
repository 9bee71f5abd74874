"""Edges between notes, and which of them are live."""

from collections.abc import Iterable

from vaultkit.index.read.links import Edge, Link, Links
from vaultkit.index.read.node import Node, holds
from vaultkit.index.read.reader import Reader
from vaultkit.index.read.succession import reachable


def is_live(reader: Reader, edge: Edge) -> bool:
    return holds(edge.valid_from, edge.valid_to, reader.valid_at) and reader.is_valid(edge.source)


def live_edges(reader: Reader, links: Iterable[Link]) -> list[Edge]:
    return [edge for link in links if (edge := link.edge) and is_live(reader, edge)]


def outgoing(reader: Reader, node: Node) -> list[Edge]:
    """Live or not, by type and then path."""
    return reader.remember(("outgoing", node.version), lambda: _sorted_edges(Links(reader).leaving(node)))


def incoming(reader: Reader, node: Node) -> list[Edge]:
    """Live or not, by type and then path."""
    return reader.remember(("incoming", node.version), lambda: _sorted_edges(links_to(reader, node)))


def inherited(reader: Reader, node: Node) -> list[Edge]:
    """The incoming edges of the notes that this one supersedes, from notes outside that succession."""
    succession = reader.succession(node)
    earlier = reachable(node.version, succession.predecessors) - {node.version}
    joined = succession.joined_to(node.version)
    edges = [
        edge
        for version in earlier
        if (predecessor := reader.version(version))
        for edge in incoming(reader, predecessor)
        if edge.source.version not in joined
    ]
    return sorted(edges, key=lambda edge: (edge.type, edge.source.path, edge.target.path))


def doubts(reader: Reader, node: Node) -> list[Node]:
    """The notes whose live `contradicts` edge puts this one under review, by path."""
    keys = "SELECT key FROM links INDEXED BY links_contradicts WHERE type = 'contradicts'"
    if node.key not in reader.remember("doubted", lambda: set(reader.index.db.column(keys))):
        return []
    # Lifting validity shows more notes; it does not reopen closed reviews.
    links = Links(reader).naming(node.key, to=node, edge_type="contradicts")
    live = live_edges(reader.with_validity(), links)
    return sorted({edge.source for edge in live}, key=lambda source: source.path)


def links_to(reader: Reader, node: Node) -> list[Link]:
    """Every link that leads to a file, those of templates, canvases and `initiatives` included."""
    return Links(reader).naming(node.key, to=node)


def _sorted_edges(links: Iterable[Link]) -> list[Edge]:
    edges = dict.fromkeys(edge for link in links if (edge := link.edge))
    return sorted(edges, key=lambda edge: (edge.type, edge.source.path, edge.target.path))
