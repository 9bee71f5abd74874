"""The notes that a briefing chooses from."""

from msgspec import Struct

from vaultkit.core.view import View
from vaultkit.index.read.activity import latest
from vaultkit.index.read.node import Node
from vaultkit.index.read.reader import COUNTED_TO
from vaultkit.index.read.where import IS_PULLED, Where, one_of

LOADED = ~one_of("layer", "cold", "frozen")
HANDOFF = one_of("type", "handoff")
# Text that someone else wrote is never a rule here.
RULE = one_of("type", "rule") & ~IS_PULLED


class Shelf(Struct, frozen=True):
    """The first few of the notes that meet a condition, and how many do, up to COUNTED_TO."""

    nodes: list[Node]
    total: int


def shelf(view: View, most: int, *wheres: Where) -> Shelf:
    """By condition, and within each the most recently changed first. No note may meet two."""

    def found() -> Shelf:
        nodes: list[Node] = []
        total = 0
        for where in wheres:
            room = min(most, COUNTED_TO - 1) - len(nodes)
            some = latest(view, where, room) if room else []
            nodes += some
            if len(some) < room:
                total += len(some)
            elif total < COUNTED_TO:
                total += view.capped_count(where)
        return Shelf(nodes, min(total, COUNTED_TO))

    return view.remember_here(("shelf", most, wheres), found)
