"""Upkeep that is due: stale chains, near-duplicates, overdue tasks and notes ready to settle."""

from collections.abc import Iterator

from vaultkit.core.view import View
from vaultkit.features.graph import members_of, saved_as, steps_of
from vaultkit.features.lint.findings import Flaw, Run
from vaultkit.features.search import COMPARED_CHARACTERS, similar
from vaultkit.features.tasks import is_overdue, todos
from vaultkit.index.read.edges import incoming, outgoing
from vaultkit.index.read.graph import Graph
from vaultkit.index.read.node import Node
from vaultkit.index.read.page import Page
from vaultkit.index.read.where import one_of
from vaultkit.notes.times import short_time
from vaultkit.showing.entries import prose

COMPARED_NOTES = 200  # the latest; each is compared with the whole initiative
_NEARLY_THE_SAME = 90  # percent
_LEAST_WORDS = 4
_MEANT_TO_REPEAT = ("handoff", "chain", "initiative", "drift", "conversation")


def due_upkeep(view: View) -> Iterator[Flaw]:
    for todo in todos(view):
        if todo.due is not None and is_overdue(view, todo):
            item = {"item": todo.box.text} if todo.box else {}
            what = f'"{todo.box.text[:100]}" ' if todo.box else ""
            detail = f"{what}was due {short_time(todo.due, view.zone)}"
            yield Flaw("overdue_task", todo.node, detail, Run("done", {"name": todo.node.path, **item}))
    for chain in view.notes(one_of("type", "chain")):
        yield from _stale(view, chain)
    yield from _ready_to_settle(view)
    yield from _near_duplicates(view)


def _stale(view: View, chain: Node) -> Iterator[Flaw]:
    graph, members, steps = Graph(view), members_of(view, chain), steps_of(view, chain)
    if len(members) < len(steps):
        why = "a step leads to no note"
    elif not graph.is_joined(members):
        why = "a step is no longer joined to the next"
    elif ended := next((node for node in members if not view.is_valid(node)), None):
        why = f"its step {ended.name} is no longer valid"
    else:
        return
    way = graph.strongest_path(members[0], members[-1]) if len(members) > 1 else []
    if len(way) < 2 or saved_as(view, way) not in (None, chain):
        detail = f"{why}, and its ends have no other path that is not saved"
        yield Flaw("stale_chain", chain, detail, Run("expire", {"name": chain.path}))
    elif way != [step.node for step in steps]:
        yield Flaw("stale_chain", chain, why, Run("rechain", {"chain": chain.path}))


def _ready_to_settle(view: View) -> Iterator[Flaw]:
    decided = one_of("type", "hypothesis") & one_of("status", "supported", "refuted")
    for node in view.notes((decided | one_of("type", "summary")) & one_of("tier", "operational")):
        has_sources = any(edge.type == "derived_from" for edge in outgoing(view, node))
        drawn_on = any(edge.type == "derived_from" for edge in incoming(view, node))
        if (has_sources or node.type == "hypothesis") and not drawn_on and not view.doubts(node):
            what = f"a {node.status} hypothesis" if node.type == "hypothesis" else "a summary"
            detail = f"is {what} that nothing has built on"
            yield Flaw("ready_to_settle", node, detail, Run("settle", {"source": node.path}))


def _near_duplicates(view: View) -> Iterator[Flaw]:
    from rapidfuzz import fuzz

    reported = set[Node]()
    for node in view.notes(~one_of("type", *_MEANT_TO_REPEAT), Page(COMPARED_NOTES), "recent"):
        text = prose(view, node)[:COMPARED_CHARACTERS]
        if node in reported or len(text.split()) < _LEAST_WORDS:
            continue
        for other in similar(view, node.name, text, 3):
            if other == node or other in reported or other.type in _MEANT_TO_REPEAT:
                continue
            share = fuzz.token_sort_ratio(text.lower(), prose(view, other)[:COMPARED_CHARACTERS].lower())
            older, newer = sorted((node, other), key=lambda each: (view.changed_at(each), each.path))
            if share >= _NEARLY_THE_SAME and older not in reported:
                reported.add(older)
                fix = Run("resolve", {"question": older.path, "by": newer.path})
                yield Flaw("near_duplicate", older, f"is {share:.0f}% the same as {newer.path}", fix)
