"""Think: a claim, an experiment that targets it, and a verdict."""

from typing import Annotated

from vaultkit.core.lookup import resolve
from vaultkit.core.transaction import Transaction
from vaultkit.declare.declaration import NoteName, Text, verb
from vaultkit.editing.capture import Capture
from vaultkit.editing.linking import drop_edges, set_edge
from vaultkit.editing.new_notes import create_note
from vaultkit.index.read.edges import incoming, is_live
from vaultkit.index.read.node import name_of
from vaultkit.results import Written

Evidence = Annotated[NoteName, "The note that is the evidence"]


@verb
def claim(tx: Transaction, capture: Capture, body: Text, about: NoteName | None = None) -> Written:
    """State a hypothesis: a guess that is open until it is confirmed or refuted."""
    about_paths = [] if about is None else [resolve(tx.view, about).path]
    state = {"status": "open"}
    path = create_note(
        tx, None, body, capture, type="hypothesis", properties=state, once=True, made_from=about_paths
    )
    for subject in about_paths:
        set_edge(tx, path, subject, "refers_to")
    return tx.commit(f"claim: {name_of(path)}", path)


@verb
def test(tx: Transaction, capture: Capture, hypothesis: NoteName, method: Text) -> Written:
    """Record an experiment that targets a hypothesis."""
    claimed = resolve(tx.view, hypothesis)
    path = create_note(tx, None, method, capture, type="experiment", made_from=[claimed.path])
    set_edge(tx, path, claimed.path, "targets")
    return tx.commit(f"test: {claimed.name}", path)


@verb
def confirm(tx: Transaction, hypothesis: NoteName, by: Evidence) -> Written:
    """Mark a hypothesis as supported, and link the evidence that verifies it."""
    return _verdict(tx, hypothesis, by, "supported", "verifies", "falsifies")


@verb
def refute(tx: Transaction, hypothesis: NoteName, by: Evidence) -> Written:
    """Mark a hypothesis as refuted, and link the evidence that falsifies it."""
    return _verdict(tx, hypothesis, by, "refuted", "falsifies", "verifies")


def _verdict(
    tx: Transaction, hypothesis: str, by: str, status: str, edge_type: str, opposite: str
) -> Written:
    view = tx.view
    claimed, evidence = resolve(view, hypothesis), resolve(view, by)
    drop_edges(tx, evidence.path, claimed.path, opposite)
    set_edge(tx, evidence.path, claimed.path, edge_type)
    if claimed.type != "hypothesis":
        tx.notices.append(f"{claimed.name} is not a hypothesis. If the two names were swapped, use undo.")
    if claimed.status != status:
        tx.set_properties(claimed.path, {"status": status})
    for edge in incoming(view, claimed):
        if edge.type == opposite and edge.source != evidence and is_live(view, edge):
            tx.notices.append(
                f'"{view.handle(edge.source)}" still {opposite} it. '
                "If the evidence conflicts, set status to inconclusive with revise."
            )
    return tx.commit(f"{tx.verb}: {claimed.name}, by {evidence.name}", claimed.path)
