"""Recall: a newcomer's briefing."""

from functools import partial

from vaultkit.core.view import View
from vaultkit.declare.declaration import verb
from vaultkit.features.briefing.sections import Briefing, Packer, Section, as_handoff, as_pin
from vaultkit.features.briefing.shelves import HANDOFF, LOADED, RULE, shelf
from vaultkit.features.tasks import Task, as_task, foremost
from vaultkit.features.thinking import as_review, under_review
from vaultkit.index.read.edges import incoming, is_live, outgoing
from vaultkit.index.read.folders import Folder, folders_in
from vaultkit.index.read.initiatives import initiative_names
from vaultkit.index.read.links import most_linked
from vaultkit.index.read.names import type_counts
from vaultkit.index.read.node import Node
from vaultkit.index.read.reader import at_least
from vaultkit.index.read.where import marked, one_of
from vaultkit.results import Item
from vaultkit.showing.entries import Entry, entry, opening

_SIZE = 7500  # bytes; it fits one reply
_MOST = 60
_PARTS_NAMED = 6
_LINKERS = 10_000  # the latest notes, whose links say which are central


class Topic(Entry, frozen=True, kw_only=True):
    """A note that stands for others: its sources, and its parts."""

    parts: list[str]
    parts_total: int

    def _text(self) -> str:
        more = [f"{self.parts_total - len(self.parts)} more"] if self.parts_total > len(self.parts) else []
        return "\n  - ".join((super()._text(), *self.parts, *more))


class Branch(Folder, frozen=True, kw_only=True):
    folders: list[Folder]  # its fullest

    def _text(self) -> str:
        inner = ", ".join(
            f"{each.path.rpartition('/')[2]}/ ({at_least(each.notes)})" for each in self.folders
        )
        return f"{super()._text()}: {inner}" if inner else super()._text()


class Described(Item, frozen=True, kw_only=True):
    name: str
    text: str


class Overview(Briefing, frozen=True, kw_only=True):
    _ADVICE = "at reads a note, drill gives its neighbours, find lists a type or folder."
    _SECTIONS = {
        "types": Section("Notes", inline=True),
        "about": Section("What this is"),
        "initiatives": Section("Initiatives"),
        "handoffs": Section("Where work stands"),
        "start": Section("Start here"),
        "rules": Section("Rules"),
        "settled": Section("Settled"),
        "hypotheses": Section("Open hypotheses"),
        "reviews": Section("Under review"),
        "tasks": Section("Open tasks"),
        "topics": Section("Summaries and what they draw on"),
        "central": Section("Most linked to"),
        "folders": Section("Folders"),
    }

    types: list[str]  # such as "12 episode"
    about: list[Entry]
    initiatives: list[Described]
    handoffs: list[Entry]
    start: list[Entry]
    rules: list[Entry]
    settled: list[Topic]
    hypotheses: list[Entry]
    reviews: list[Entry]
    tasks: list[Task]
    topics: list[Topic]
    central: list[Entry]
    folders: list[Branch]


@verb(cost="moderate")
def overview(view: View) -> Overview:
    """A map for a newcomer: what this is, where to start, what is settled and what is open."""
    hub = view.hub(view.initiative) if view.initiative else None
    core, outcome = one_of("layer", "core"), one_of("type", "outcome")
    decided = one_of("status", "supported", "refuted")
    hypothesis, archival = one_of("type", "hypothesis"), one_of("tier", "archival")
    shelves = {
        "handoffs": shelf(view, _MOST, HANDOFF & LOADED),
        "start": shelf(view, _MOST, core & ~RULE & ~HANDOFF, marked("pinned") & ~core & ~RULE),
        "rules": shelf(view, _MOST, RULE),
        "settled": shelf(
            view, _MOST, outcome & archival, archival & ~outcome & ~RULE, hypothesis & decided & ~archival
        ),
        "hypotheses": shelf(view, _MOST, hypothesis & ~decided),
        "topics": shelf(view, _MOST, one_of("type", "summary", "chain", "concept", "roadmap") & ~archival),
    }
    nodes = {name: each.nodes for name, each in shelves.items()}
    names = [] if view.initiative else initiative_names(view)
    reviews, folders = under_review(view), folders_in(view)
    totals = {name: each.total for name, each in shelves.items()} | {
        "initiatives": len(names),
        "reviews": len(reviews),
        "tasks": view.open_todos(),
        "folders": len(folders),
    }
    pack = Packer(view, Overview, _SIZE, totals)

    def gist(node: Node) -> Entry:
        return entry(view, node, Entry)

    pack.add("types", _types(view), str, 0.04)
    pack.add("about", [hub] if hub else [], gist)
    pack.lengthen("about", [hub] if hub else [], 0.12)
    for share in (0.06, 0.08, 0.2):
        pack.add("initiatives", names, partial(_described, view), share)
        pack.add("handoffs", nodes["handoffs"], partial(as_handoff, view), share)
        pack.add("start", nodes["start"], partial(as_pin, view), share)
        pack.add("rules", nodes["rules"], gist, share)
        pack.add("settled", nodes["settled"], partial(_topic, view), 2 * share)
        pack.add("hypotheses", nodes["hypotheses"], gist, share)
        pack.add("reviews", reviews, partial(as_review, view), share)
        pack.add("tasks", foremost(view), partial(as_task, view), share)
        pack.add("topics", nodes["topics"], partial(_topic, view), 2 * share)
        pack.add("central", _central(view), lambda each: entry(view, each[0], Entry, remark=each[1]), share)
        pack.add("folders", folders, partial(_branch, view), share)
    pack.lengthen("handoffs", nodes["handoffs"], 0.15)
    return Overview(**pack.fields())


def _types(view: View) -> list[str]:
    counts = view.remember_here("types", lambda: type_counts(view))
    return [f"{count} {name}" for name, count in sorted(counts.items(), key=lambda each: -each[1])]


def _described(view: View, name: str) -> Described:
    hub = view.hub(name)
    return Described(name=name, text=opening(view, hub, 120) if hub else "")


def _topic(view: View, node: Node) -> Topic:
    def parts() -> list[Node]:
        sources = ("derived_from", "refers_to") if node.type == "chain" else ("derived_from",)
        drawn_on = [
            edge.target for edge in outgoing(view, node) if edge.type in sources and is_live(view, edge)
        ]
        kinds = ("part_of", "verifies", "falsifies")
        within = [edge.source for edge in incoming(view, node) if edge.type in kinds and is_live(view, edge)]
        return list(dict.fromkeys(drawn_on + within))

    found = view.remember_here(("parts", node.version), parts)
    named = [view.handle(part) for part in found[:_PARTS_NAMED]]
    return entry(view, node, Topic, parts=named, parts_total=len(found))


def _branch(view: View, folder: Folder) -> Branch:
    return Branch(path=folder.path, notes=folder.notes, folders=folders_in(view, folder.path)[:_PARTS_NAMED])


def _central(view: View) -> list[tuple[Node, str]]:
    """The valid notes that most of the initiative's notes link to."""

    def found() -> list[tuple[Node, str]]:
        return [
            (node, f"{count} notes link to this name")
            for node, count in most_linked(view, _LINKERS, _MOST)
            if node.kind == "note" and view.is_valid(node)
        ][:10]

    return view.remember_here("central", found)
