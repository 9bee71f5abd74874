"""Think: from working notes to settled ones and back, with their provenance."""

from typing import Annotated

from msgspec.structs import replace

from vaultkit.core.lookup import resolve
from vaultkit.core.transaction import Transaction
from vaultkit.declare.declaration import NoteName, Text, Trait, verb
from vaultkit.editing.capture import Capture
from vaultkit.editing.linking import set_edge
from vaultkit.editing.new_notes import create_note
from vaultkit.editing.superseding import create_successor
from vaultkit.errors import VaultError
from vaultkit.index.read.edges import is_live, outgoing
from vaultkit.index.read.node import Node, name_of
from vaultkit.notes import edits
from vaultkit.notes.names import fold
from vaultkit.notes.note import ARCHIVAL_TYPES, DEFAULT_WEIGHT
from vaultkit.results import Written, counted
from vaultkit.showing.entries import prose

NewName = Annotated[str | None, "Make a new note that supersedes the source"]
NewBody = Annotated[Text | None, "Default: the source's"]


@verb
def synthesise(
    tx: Transaction,
    capture: Capture,
    from_: Annotated[list[str], "The notes that it draws on", Trait.NAMES_NOTE],
    name: str,
    body: Text,
    type: str = "summary",
) -> Written:
    """Summarise or merge several notes in a new one, derived_from each of them."""
    if not from_:
        raise VaultError("usage", "from is empty. Name the notes that this one draws on.")
    sources = dict.fromkeys(resolve(tx.view, each).path for each in from_)
    path = create_note(tx, name, body, capture, type=type, made_from=sources)
    for source in sources:
        set_edge(tx, path, source, "derived_from")
    return tx.commit(f"synthesise: {name_of(path)}, from {counted(len(sources), 'note')}", path)


@verb(aliases=("consolidate_out",))
def settle(
    tx: Transaction,
    capture: Capture,
    source: NoteName,
    name: NewName = None,
    body: NewBody = None,
    type: Annotated[str | None, "Default for a new note: outcome"] = None,
) -> Written:
    """Make a decision final: move a working note to the archival tier, where awake shows it as settled."""
    node = resolve(tx.view, source)
    if tx.view.doubts(node):
        tx.notices.append(f"{node.name} is under review.")
    if not type and _is_new(node, name) and node.type not in ARCHIVAL_TYPES:
        type = "outcome"
    return _change_tier(tx, capture, node, "archival", name, body, type)


@verb
def reopen(
    tx: Transaction,
    capture: Capture,
    source: NoteName,
    name: NewName = None,
    body: NewBody = None,
    type: Annotated[str | None, "Default: the source's"] = None,
) -> Written:
    """Bring a settled note back to the operational tier, to work on it again."""
    return _change_tier(tx, capture, resolve(tx.view, source), "operational", name, body, type)


def _is_new(node: Node, name: str | None) -> bool:
    return name is not None and fold(name.strip()) != fold(node.name)


def _change_tier(
    tx: Transaction,
    capture: Capture,
    node: Node,
    tier: str,
    name: str | None,
    body: str | None,
    type: str | None,
) -> Written:
    if capture.tier not in (None, tier):
        raise VaultError("usage", f"{tx.verb} makes a note {tier}. Leave out tier.")
    if _is_new(node, name):
        restated = body is None
        body = prose(tx.view, node).rstrip() if body is None else body
        path = create_successor(
            tx, node, name, body, replace(capture, tier=tier), type=type, restated=restated
        )
        set_edge(tx, path, node.path, "derived_from")
        # A superseded note's edges stop being live, so its successor names its sources anew.
        for edge in outgoing(tx.view, node):
            if edge.type == "derived_from" and is_live(tx.view, edge):
                weight = None if edge.weight == DEFAULT_WEIGHT else edge.weight
                set_edge(tx, path, edge.target.path, edge.type, weight=weight)
        return tx.commit(f"{tx.verb}: {node.name} -> {name_of(path)}", path)
    if replace(capture, layer=None, tier=None) != Capture():
        raise VaultError(
            "usage", "Tags, files, validity and visibility are for a new note. Give a name, or use revise."
        )
    if body is not None:
        tx.write(node.path, edits.replace_body(tx.text(node.path), body))
    type = (type or "").strip().lower() or node.type
    changes: dict[str, object] = {"type": type} if type != node.type else {}
    if changes or tier != node.tier:
        changes["tier"] = None if (type in ARCHIVAL_TYPES) == (tier == "archival") else tier
    if capture.layer not in (None, node.layer):
        changes["layer"] = None if capture.layer == "warm" else capture.layer
    tx.set_properties(node.path, changes)
    return tx.commit(f"{tx.verb}: {node.name}", node.path)
