"""Stages a note's taking over from earlier ones, and a fact's ending."""

from math import inf

from msgspec.structs import replace

from vaultkit.core.transaction import Transaction
from vaultkit.editing.capture import Capture
from vaultkit.editing.linking import add_signpost, set_edge
from vaultkit.editing.new_notes import create_note
from vaultkit.errors import VaultError
from vaultkit.index.read.initiatives import initiatives_of
from vaultkit.index.read.node import Node
from vaultkit.index.read.succession import is_covered, reachable, span_of
from vaultkit.notes.times import parse_time, read_time, short_time, write_time


def create_successor(
    tx: Transaction,
    old: Node,
    name: str | None,
    body: str,
    capture: Capture,
    *,
    type: str | None = None,
    properties: dict[str, object] | None = None,
    automatic: bool = False,
    restated: bool = False,
) -> str:
    """A new note that supersedes `old` and inherits its type, layer and initiatives. Gives its path.

    It is tied to the same files as they are now, unless it is only `restated`, which proves nothing.
    """
    view = tx.view
    joined = view.joined_notes(old)
    capture = _with_span(tx, old, joined, capture)
    if old.has_checks and old.type != "handoff" and tx.grounding and not capture.files:
        check, notices = tx.grounding().inherited(view, old, restated=restated)
        properties = check | (properties or {})
        tx.notices += notices
    new = create_note(
        tx,
        name,
        body,
        replace(capture, layer=capture.layer or old.layer, tier=capture.tier or (None if type else old.tier)),
        type=type or old.type,
        properties=properties,
        initiatives=initiatives_of(view, old) or None,
        automatic=automatic,
        made_from=[old.path],
    )
    written = tx.note(new)
    start, end = span_of(written.valid_from, written.valid_to)
    masks = view.succession(old).masks
    for node in joined:
        own = span_of(node.valid_from, node.valid_to)
        if node == old or not is_covered((max(start, own[0]), min(end, own[1])), masks.get(node.version, ())):
            set_edge(tx, new, node.path, "supersedes")
            add_signpost(tx, node.path, new)
    return new


def end_fact(tx: Transaction, node: Node, valid_to: str | None) -> None:
    """Ends the note and, if it had taken over for good, the notes that would otherwise come back."""
    view = tx.view
    if valid_to is None and node.valid_to is not None and node.valid_to <= view.moment:
        return
    ending = write_time(valid_to or "now", view.zone, view.moment)
    end = read_time(ending, view.zone)
    if node.valid_from is not None and end < node.valid_from:
        start = short_time(node.valid_from, view.zone)
        raise VaultError(
            "usage", f"{node.name} starts at {start}, so it cannot end at {ending}. Forget it instead."
        )
    tx.set_properties(node.path, {"valid_to": ending})
    earlier = reachable(node.version, view.succession(node).predecessors) - {node.version}
    if not earlier:
        return
    with tx.pending() as pending:
        returning = [
            other
            for other in filter(None, map(pending.version, earlier))
            if (span := span_of(other.valid_from, other.valid_to))[0] < end
            and node.valid_to in (None, other.valid_to)  # A bounded correction is meant to give way.
            and not is_covered((end, span[1]), pending.succession(other).masks.get(other.version, ()))
        ]
    for other in sorted(returning, key=lambda each: each.path):
        tx.set_properties(other.path, {"valid_to": ending})
        tx.notices.append(f"{other.name}, which it superseded, ends there too, or it would have come back.")


def _with_span(tx: Transaction, old: Node, joined: list[Node], capture: Capture) -> Capture:
    zone, now = tx.view.zone, tx.view.moment
    old_start, old_end = span_of(old.valid_from, old.valid_to)

    def written(moment: float) -> str | None:
        return None if abs(moment) == inf else short_time(moment, zone)

    if not capture.valid_from and (old_start > now or old_end <= now):
        tx.notices.append(
            f"It takes the span of {old.name}, so it is not valid now. valid_from sets another."
        )
        return replace(capture, valid_from=written(old_start), valid_to=capture.valid_to or written(old_end))
    capture = replace(capture, valid_from=capture.valid_from or "now")
    start = parse_time(capture.valid_from or "", zone, now)
    later = [
        (node.valid_from, node.name)
        for node in joined
        if node != old and node.valid_from and node.valid_from > start
    ]
    if capture.valid_to or not later:
        return capture
    end, name = min(later)
    tx.notices.append(f"It ends at {written(end)}, where {name} starts.")
    return replace(capture, valid_to=written(end))
