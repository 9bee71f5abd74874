"""Upkeep that is due: stale chains, near-duplicates, overdue tasks and notes ready to settle."""

from collections.abc import Iterator

from vaultkit.core.view import View
from vaultkit.features.graph import members_of, saved_as, steps_of
from vaultkit.features.lint.findings import Choice, Flaw, Run, look_at
from vaultkit.features.search import MEANT_TO_REPEAT, content_of, repeated_by
from vaultkit.features.tasks import is_overdue, item_for, todos
from vaultkit.index.read.edges import incoming, outgoing
from vaultkit.index.read.graph import Graph
from vaultkit.index.read.node import Node
from vaultkit.index.read.page import Page
from vaultkit.index.read.where import one_of
from vaultkit.notes.times import short_time

COMPARED_NOTES = 200  # the latest; each is compared with the whole initiative


def due_upkeep(view: View) -> Iterator[Flaw]:
    # From the last line up, since ticking a recurring task adds a line.
    for todo in sorted(todos(view), key=lambda todo: -todo.box.line if todo.box else 0):
        if todo.due is not None and is_overdue(view, todo):
            node, box = todo.node, todo.box
            what = f'"{box.text[:100]}" ' if box else ""
            item = {"item": item_for(box, view.note(node).checkboxes)} if box else {}
            choice = Choice("it is finished", Run("done", {"name": node.path, **item}))
            detail = f"{what}was due {short_time(todo.due, view.zone)}"
            yield Flaw("overdue_task", node, detail, look_at(node), box.line if box else None, choice)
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
        choice = Choice("it is of no more use", Run("expire", {"name": chain.path}))
        yield Flaw("stale_chain", chain, detail, look_at(chain), choice=choice)
    elif way != [step.node for step in steps]:
        choice = Choice("its steps may be rewritten", Run("rechain", {"chain": chain.path}))
        yield Flaw("stale_chain", chain, why, look_at(chain), choice=choice)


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
    reported = set[Node]()
    for node in view.notes(~one_of("type", *MEANT_TO_REPEAT), Page(COMPARED_NOTES), "recent"):
        if node in reported:
            continue
        for other in repeated_by(view, content_of(view, node), node.path, view.note(node).initiatives):
            older, newer = sorted((node, other), key=lambda each: (view.changed_at(each), each.name))
            if older not in reported and newer not in reported:
                reported.add(older)
                resolve = Run("resolve", {"question": older.path, "by": newer.path})
                choice = Choice("that one replaces it", resolve)
                yield Flaw(
                    "near_duplicate", older, f"is much like {newer.path}", look_at(older), choice=choice
                )
