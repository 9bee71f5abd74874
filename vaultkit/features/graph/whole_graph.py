"""Graph: every note and edge in one read."""

from collections import defaultdict

from vaultkit.core.view import View
from vaultkit.declare.declaration import verb
from vaultkit.index.read.conversations import CONVERSATIONS
from vaultkit.index.read.edges import live_edges
from vaultkit.index.read.initiatives import initiatives_by_version
from vaultkit.index.read.links import Edge, Links
from vaultkit.index.read.page import Page
from vaultkit.results import Item, Listing


class GraphNote(Item, frozen=True, kw_only=True):
    number: int  # its place in the whole list, whatever the offset
    path: str
    name: str
    type: str
    layer: str
    valid: bool
    under_review: bool
    forked: bool
    grounded: str | None
    initiatives: list[str]
    edges: dict[str, list[int]]  # by edge type, the numbers of the notes that it points at

    def _cells(self) -> dict[str, str]:
        flags = (
            (self.type, self.type != "note"),
            (self.layer, self.layer != "warm"),
            ("NOT VALID", not self.valid),
            ("UNDER REVIEW", self.under_review),
            ("FORK", self.forked),
            ("check FAILS", self.grounded == "fails"),
            ("code CHANGED", self.grounded == "changed"),
            ("code GONE", self.grounded == "gone"),
        )
        marks = [mark for mark, applies in flags if applies]
        edges = (f"{kind} {' '.join(f'#{to}' for to in targets)}" for kind, targets in self.edges.items())
        return {"note": f"#{self.number} {self.path}", "about": " · ".join(marks), "edges": "; ".join(edges)}


@verb(cost="moderate")
def graph(view: View, page: Page) -> Listing[GraphNote]:
    """Every note, numbered, with its initiatives and its live edges to the others by number.

    For the surroundings of one note, drill and walk cost less. Conversations are left out.
    """
    found = view.select(~CONVERSATIONS)
    number_of = {node.path: number for number, node in enumerate(found.nodes)}
    shown = page.cut(found.nodes)
    initiatives = initiatives_by_version(view)
    links = Links(view, whole_vault=True)
    now = view.with_validity()
    items = [
        GraphNote(
            number=number_of[node.path],
            path=node.path,
            name=node.name,
            type=node.type,
            layer=node.layer,
            valid=now is view or now.is_valid(node),
            under_review=bool(view.doubts(node)),
            forked=bool(view.rivals(node)),
            grounded=check.verdict if (check := view.checked(node, explained=False)) else None,
            initiatives=initiatives.get(node.version, []),
            edges=_numbered(live_edges(view, links.leaving(node)), number_of),
        )
        for node in shown
    ]
    return Listing(items=items, total=found.total, not_valid=found.not_valid, offset=page.offset)


def _numbered(edges: list[Edge], number_of: dict[str, int]) -> dict[str, list[int]]:
    targets = defaultdict(set)
    for edge in edges:
        if edge.target.path in number_of:
            targets[edge.type].add(number_of[edge.target.path])
    return {kind: sorted(targets[kind]) for kind in sorted(targets)}
