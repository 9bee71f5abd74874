"""Chains: notes of type chain. Each item of their list starts with a link, and is a step."""

import re
from itertools import groupby

from msgspec import Struct

from vaultkit.core.view import View
from vaultkit.index.read.edges import incoming
from vaultkit.index.read.node import Node
from vaultkit.notes.note import IN_QUERY

LIST_ITEM = r"(?:[-*+]|[0-9]{1,9}[.)])[ \t]+"


class Step(Struct, frozen=True):
    line: int  # from 1
    target: str
    node: Node | None  # None if the link leads nowhere


def steps_of(view: View, chain: Node) -> list[Step]:
    """The numbered items that hold a link; without any, the bulleted ones."""
    from vaultkit.notes.parse import parse_note

    def steps() -> list[Step]:
        text = view.text(chain)
        lines = text.split("\n")
        written = (link for link in parse_note(text, view.zone).links if link.edge_type != IN_QUERY)
        links = (link for link in written if link.origin == "body" and link.target)
        firsts = [next(group) for _, group in groupby(links, lambda link: link.line)]
        items = [link for link in firsts if re.match(LIST_ITEM, lines[link.line - 1])]
        numbered = [link for link in items if lines[link.line - 1][0].isdigit()]
        followed = ((link, view.follow(link.target, chain.path)) for link in numbered or items)
        return [
            Step(link.line, link.target, node if node and node.kind == "note" else None)
            for link, node in followed
        ]

    return view.remember(("steps", chain.version), steps)


def members_of(view: View, chain: Node) -> list[Node]:
    return [step.node for step in steps_of(view, chain) if step.node]


def chains_through(view: View, node: Node) -> list[Node]:
    """Valid or not, in order of path."""
    linking = {edge.source for edge in incoming(view, node) if edge.source.type == "chain"}
    return sorted(
        (chain for chain in linking if node in members_of(view, chain)), key=lambda chain: chain.path
    )


def saved_as(view: View, nodes: list[Node]) -> Node | None:
    """The valid chain that has just these steps."""
    same = (chain for chain in chains_through(view, nodes[0]) if members_of(view, chain) == nodes)
    return next(filter(view.is_valid, same), None)
