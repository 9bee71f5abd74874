"""Graph: a path saved as a note."""

import re
from collections.abc import Iterator
from typing import Annotated

from vaultkit.core.lookup import resolve
from vaultkit.core.transaction import Transaction
from vaultkit.core.view import View
from vaultkit.declare.declaration import NoteName, Text, verb
from vaultkit.editing.capture import Capture
from vaultkit.editing.linking import new_link
from vaultkit.editing.new_notes import create_note
from vaultkit.errors import VaultError
from vaultkit.features.graph.chain_steps import LIST_ITEM, chains_through, members_of, saved_as, steps_of
from vaultkit.features.graph.hops import Hop, hops_along
from vaultkit.index.read.graph import Graph
from vaultkit.index.read.node import Node, name_of
from vaultkit.index.read.page import Page
from vaultkit.notes.note import DEFAULT_WEIGHT
from vaultkit.results import Listing, Written, counted
from vaultkit.showing.entries import Entry, entry, shortened

_STEP_BYTES = 1200


class Trail(Listing[Hop], frozen=True, kw_only=True):
    path: str
    summary: str

    def _lines(self) -> Iterator[str]:
        yield from filter(None, (self.path, self.summary))
        yield from super()._lines()

    def _fitted(self, size: int) -> str:
        head = shortened(f"{self.path}\n{self.summary}".rstrip(), size // 4)
        return f"{head}\n{super()._fitted(size - len(head.encode()) - 1)}"


@verb(cost="moderate")
def chain(
    tx: Transaction,
    capture: Capture,
    from_: NoteName,
    to: NoteName,
    name: str | None = None,
    summary: Annotated[Text | None, "Why the trail matters"] = None,
) -> Written:
    """Save the strongest path between two notes as a note. The same path is never saved twice."""
    view = tx.view
    start, end = resolve(view, from_), resolve(view, to)
    nodes = _path_between(view, start, end)
    if saved := saved_as(view, nodes):
        tx.notices.append(f'That path is saved already, as "{view.handle(saved)}".')
        return tx.commit(f"chain: {saved.name}", saved.path)
    # As a quotation, a list in the summary is not taken for steps.
    quoted = "".join(f"> {line}\n" for line in (summary or "").strip().splitlines())
    title = name or f"From {start.name[:50]} to {end.name[:50]}"
    path = create_note(
        tx, title, quoted, capture, type="chain", automatic=not name, made_from=[node.path for node in nodes]
    )
    steps = "".join(f"{line}\n" for line in _written_steps(tx, nodes, path))
    tx.write(path, tx.text(path) + ("\n" if quoted else "") + steps)
    return tx.commit(f"chain: {name_of(path)}", path)


@verb
def chains(view: View, page: Page, name: NoteName) -> Listing[Entry]:
    """The saved chains that a note is a step of."""
    found = chains_through(view, resolve(view, name))
    valid = [each for each in found if view.is_valid(each)]
    items = [
        entry(view, each, Entry, remark=counted(len(steps_of(view, each)), "step"))
        for each in page.cut(valid)
    ]
    return Listing(items=items, total=len(valid), not_valid=len(found) - len(valid), offset=page.offset)


@verb
def read_chain(view: View, page: Page, name: NoteName) -> Trail:
    """Read a chain: each step in order, with its text and the edge that leads to it."""
    saved = _chain_named(view, name)
    steps, members = steps_of(view, saved), members_of(view, saved)
    notices = [f'The step "{step.target}" leads to no note.' for step in steps if not step.node]
    if notices or not Graph(view).is_joined(members):
        notices.append("Not every step is joined to the next. rechain refreshes the chain.")
    above = "\n".join(view.text(saved).split("\n")[: steps[0].line - 1])[view.note(saved).body_start :]
    return Trail(
        path=saved.path,
        summary="\n".join(line.removeprefix("> ") for line in above.strip().splitlines()),
        items=list(page.cut(hops_along(view, members, _STEP_BYTES))),
        total=len(members),
        offset=page.offset,
        notices=tuple(notices),
    )


@verb(cost="moderate")
def rechain(
    tx: Transaction, chain: NoteName, to: Annotated[NoteName | None, "Extend it to this note"] = None
) -> Written:
    """Refresh a chain to the strongest path between its ends, or extend it."""
    view = tx.view
    saved = _chain_named(view, chain)
    members = members_of(view, saved)
    if len(members) < (2 if to is None else 1):
        raise VaultError("not_found", f"Too few steps of {saved.name} still lead to a note. Forget it.")
    if to is None:
        nodes = _path_between(view, members[0], members[-1])
    else:
        nodes = _extended(view, members, resolve(view, to))
    if nodes != [step.node for step in steps_of(view, saved)]:
        if (twin := saved_as(view, nodes)) and twin != saved:
            raise VaultError("exists", f"That path is saved already, as {twin.path}. Forget one of the two.")
        lines, spans = tx.text(saved.path).split("\n"), _step_lines(view, saved)
        old = {index for span in spans for index in span}
        rest = [line for index, line in enumerate(lines) if index > spans[0].start and index not in old]
        steps = _written_steps(tx, nodes, saved.path)
        tx.write(saved.path, "\n".join((*lines[: spans[0].start], *steps, *rest)))
    return tx.commit(f"rechain: {saved.name}", saved.path)


def _chain_named(view: View, name: str) -> Node:
    node = resolve(view, name)
    if node.type != "chain":
        raise VaultError("usage", f"{node.path} is not a chain. `chains` lists those that it is a step of.")
    if not steps_of(view, node):
        raise VaultError("format", f"{node.path} has no steps. Write them as a list of links.")
    return node


def _path_between(view: View, start: Node, end: Node) -> list[Node]:
    if start == end:
        raise VaultError("usage", f"A chain needs two ends, and both are {start.name}.")
    if nodes := Graph(view).strongest_path(start, end):
        return nodes
    raise VaultError("not_found", f"No edges lead from {start.name} to {end.name}. Use link to join them.")


def _extended(view: View, members: list[Node], end: Node) -> list[Node]:
    """Where the way on runs back over the chain, the detour is left out."""
    if end in members:
        return members
    onward = _path_between(view, members[-1], end)
    fork = next(node for node in reversed(onward) if node in members)
    return members[: members.index(fork)] + onward[onward.index(fork) :]


def _written_steps(tx: Transaction, nodes: list[Node], path: str) -> list[str]:
    """The lines of the list. A hop that the chain has already keeps what a person wrote beside it."""
    saved = tx.view.file(path)
    kept = _written_hops(tx.view, saved) if saved else {}
    graph, lines = Graph(tx.view), []
    for number, (before, node) in enumerate(zip([None, *nodes], nodes, strict=False), 1):
        item = new_link(tx, node.path, path)
        if before and (arc := graph.hop(before, node)):
            edge = arc.type.replace("_", " ")
            if arc.weight != DEFAULT_WEIGHT:
                edge += f", {arc.weight:g}"
            item += f" ({'↓' if arc.outgoing else '↑'} {edge})"
        lines.append(f"{number}. {kept.get((before, node), item)}")
    return lines


def _step_lines(view: View, chain: Node) -> list[range]:
    """The indexes of each step's lines: its item, and what is indented below it."""
    lines, spans = view.text(chain).split("\n"), []
    for step in steps_of(view, chain):
        end = step.line
        while end < len(lines) and lines[end].startswith((" ", "\t")):
            end += 1
        spans.append(range(step.line - 1, end))
    return spans


def _written_hops(view: View, chain: Node) -> dict[tuple[Node | None, Node | None], str]:
    lines, nodes = view.text(chain).split("\n"), [step.node for step in steps_of(view, chain)]
    return {
        (before, node): re.sub(f"^{LIST_ITEM}", "", "\n".join(lines[span.start : span.stop]))
        for before, node, span in zip([None, *nodes], nodes, _step_lines(view, chain), strict=False)
    }
