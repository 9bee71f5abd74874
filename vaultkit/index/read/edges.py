"""Edges between notes: the edge table's link texts, resolved against the names of a view."""

from msgspec import Struct

from vaultkit.index.read.node import COLUMNS, Node, holds
from vaultkit.index.read.reader import Reader
from vaultkit.index.read.succession import reachable
from vaultkit.notes.note import NOT_EDGES
from vaultkit.notes.resolution import resolve_link

_LINK = "l.target, l.type, l.weight, l.valid_from, l.valid_to"


class Edge(Struct, frozen=True, gc=False):
    source: Node
    target: Node
    type: str
    weight: float
    valid_from: float | None
    valid_to: float | None


def is_live(view: Reader, edge: Edge) -> bool:
    return holds(edge.valid_from, edge.valid_to, view.valid_at) and view.is_valid(edge.source)


def outgoing(view: Reader, node: Node) -> list[Edge]:
    """Live or not, by type and then path."""

    def edges() -> list[Edge]:
        rows = view.index.db.execute(f"SELECT {_LINK} FROM links l WHERE content = ?", (node.content,))
        found = (
            Edge(node, target, *link) for text, *link in rows if (target := view.follow(text, node.path))
        )
        return sorted(_proper(list(found)), key=lambda edge: (edge.type, edge.target.path))

    return view.remember(("outgoing", node.version), edges)


def incoming(view: Reader, node: Node) -> list[Edge]:
    """Live or not, by type and then path."""
    return view.remember(
        ("incoming", node.version),
        lambda: sorted(_proper(links_to(view, node)), key=lambda edge: (edge.type, edge.source.path)),
    )


def inherited(view: Reader, node: Node) -> list[Edge]:
    """The incoming edges of the notes that this one supersedes, from outside their line."""
    succession = view.succession(node)
    earlier = reachable(node.version, succession.predecessors) - {node.version}
    line = succession.line_of(node.version)
    edges = [
        edge
        for version in earlier
        if (predecessor := view.version(version))
        for edge in incoming(view, predecessor)
        if edge.source.version not in line
    ]
    return sorted(edges, key=lambda edge: (edge.type, edge.source.path, edge.target.path))


def doubts(view: Reader, node: Node) -> list[Node]:
    """The notes whose live `contradicts` edge puts this one under review, by path."""
    keys = "SELECT key FROM links INDEXED BY links_contradicts WHERE type = 'contradicts'"
    if node.key not in view.remember("doubted", lambda: {key for (key,) in view.index.db.execute(keys)}):
        return []
    # Lifting validity shows more notes; it does not reopen closed reviews.
    valid = view.with_validity()
    live = (edge for edge in incoming(view, node) if edge.type == "contradicts" and is_live(valid, edge))
    return list(dict.fromkeys(edge.source for edge in live))


def links_to(view: Reader, node: Node) -> list[Edge]:
    """Every link that leads to a file, those of templates, canvases and `initiatives` included."""
    paths = list(view.named(node.key))
    rows = view.index.db.execute(
        f"""SELECT v.id, v.path, {_LINK} FROM links l CROSS JOIN versions v USING (content)
        WHERE l.key = ? AND {view.visible.sql}""",
        (node.key, *view.visible.values),
    )
    # Where a link leads depends on its text and its folder alone.
    leads_here: dict[tuple[str, str], bool] = {}
    links = []
    for version, path, target, *link in rows:
        if (place := (target, path.rpartition("/")[0])) not in leads_here:
            leads_here[place] = resolve_link(target, path, paths) == node.path
        if leads_here[place]:
            links.append((version, link))
    if not links:
        return []
    rows = view.index.db.execute(
        f"SELECT {COLUMNS} FROM json_each(?) CROSS JOIN versions v ON v.id = value",
        (str([version for version, _ in links]),),
    )
    sources = {row[0]: Node(*row) for row in rows}
    return [Edge(sources[version], node, *link) for version, link in links]


def _proper(links: list[Edge]) -> list[Edge]:
    return [
        edge
        for edge in dict.fromkeys(links)
        if edge.source.kind == edge.target.kind == "note"
        and edge.type not in NOT_EDGES
        and edge.source.version != edge.target.version
    ]
