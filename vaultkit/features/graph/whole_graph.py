"""Graph: every note and edge in one read."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from vaultkit.core.view import View
from vaultkit.declare.declaration import verb
from vaultkit.index.read.initiatives import initiative_names, membership
from vaultkit.index.read.node import Node, holds
from vaultkit.index.read.page import Page
from vaultkit.index.read.where import member_of
from vaultkit.index.schema import CHECKED
from vaultkit.notes.note import NOT_EDGES
from vaultkit.notes.resolution import resolve_link
from vaultkit.results import Item, Listing

# Where links with one name key lead, by their text and their folder.
_Leads = dict[tuple[str, str], str | None]


class GraphNote(Item, frozen=True, kw_only=True):
    number: int  # its place in the whole list, whatever the offset
    path: str
    name: str
    type: str
    layer: str
    valid: bool
    under_review: bool
    grounded: str | None
    initiatives: list[str]
    edges: dict[str, list[int]]  # by edge type, the numbers of the notes that it points at

    def _cells(self) -> dict[str, str]:
        marks = [self.type] * (self.type != "note") + [self.layer] * (self.layer != "warm")
        marks += ["NOT VALID"] * (not self.valid) + ["UNDER REVIEW"] * self.under_review
        marks += ["check FAILS"] * (self.grounded == "fails")
        edges = (f"{kind} {' '.join(f'#{to}' for to in targets)}" for kind, targets in self.edges.items())
        return {"note": f"#{self.number} {self.path}", "about": " · ".join(marks), "edges": "; ".join(edges)}


@verb(cost="moderate")
def graph(view: View, page: Page) -> Listing[GraphNote]:
    """Every note, numbered, with its initiatives and its live edges to the others by number.

    For the surroundings of one note, drill and walk cost less.
    """
    found = view.select()
    number_of = {node.path: number for number, node in enumerate(found.nodes)}
    shown = page.cut(found.nodes)
    initiatives = _initiatives(view)
    now = view if view.valid_at is not None else view.but(valid_at=view.moment)
    items = [
        GraphNote(
            number=number_of[node.path],
            path=node.path,
            name=node.name,
            type=node.type,
            layer=node.layer,
            valid=now is view or now.is_valid(node),
            under_review=bool(view.doubts(node)),
            grounded=view.ref(node).grounded if node.flags & CHECKED else None,
            initiatives=list(initiatives.get(node.version, ())),
            edges=edges,
        )
        for node, edges in zip(shown, _edges(view, shown, number_of), strict=True)
    ]
    return Listing(items=items, total=found.total, not_valid=found.not_valid, offset=page.offset)


def _edges(view: View, nodes: Sequence[Node], number_of: dict[str, int]) -> Iterator[dict[str, list[int]]]:
    names = _names(view)
    links = "SELECT key, target, type, valid_from, valid_to FROM links WHERE content = ? AND target != ''"
    for node in nodes:
        folder = node.path.rpartition("/")[0]
        targets = defaultdict(set)
        for key, text, kind, start, end in view.db.execute(links, (node.content,)):
            if key not in names or kind in NOT_EDGES or not holds(start, end, view.valid_at):
                continue
            paths, leads = names[key]
            if (place := (text, folder)) not in leads:
                leads[place] = resolve_link(text, node.path, paths)
            if (path := leads[place]) in number_of and path != node.path:
                targets[kind].add(number_of[path])
        yield {kind: sorted(targets[kind]) for kind in sorted(targets)}


def _names(view: View) -> dict[str, tuple[list[str], _Leads]]:
    """By name key, the visible files that have it, and what is known of where its links lead."""
    paths = defaultdict(list)
    listed = f"SELECT v.key, v.path FROM versions v WHERE {view.visible.sql} ORDER BY +v.path"
    for key, path in view.db.execute(listed, view.visible.values):
        paths[key].append(path)
    # Resolving is most of the cost, and its answers hold at any time at which a name has the same files.
    known: dict[str, tuple[list[str], _Leads]] = view.index.caches.setdefault("leads", {})
    for key, files in paths.items():
        if key not in known or known[key][0] != files:
            known[key] = files, {}
    return {key: known[key] for key in paths}


def _initiatives(view: View) -> dict[int, dict[str, None]]:
    """By version: a hub's own first, then those that a note names, then those that include it."""
    members = {name: membership(view, name) for name in initiative_names(view)}
    found: dict[int, dict[str, None]] = defaultdict(dict)
    naming = f"""SELECT v.id FROM terms t CROSS JOIN versions v USING (content)
        WHERE t.kind = 'initiative' AND t.value = ? AND {view.visible.sql}"""
    for name, each in members.items():
        if each.hub and (hub := view.file(each.hub)):
            found[hub.version][name] = None
    for name, each in members.items():
        for (version,) in view.db.execute(naming, (each.key, *view.visible.values)):
            found[version][name] = None
    for name, each in members.items():
        if each.folders or each.tags:
            for node in view.files(member_of(each), order="any"):
                found[node.version][name] = None
    return found
