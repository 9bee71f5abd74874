"""Think: a note is put under review, and the review ends, without the note being changed."""

from typing import Annotated

from vaultkit.core.lookup import resolve as named
from vaultkit.core.transaction import Transaction
from vaultkit.declare.declaration import NoteName, Text, verb
from vaultkit.editing.capture import Capture
from vaultkit.editing.linking import add_signpost, drop_edges, set_edge
from vaultkit.editing.new_notes import create_note
from vaultkit.errors import VaultError
from vaultkit.index.read.edges import incoming, is_live, outgoing
from vaultkit.index.read.links import Edge
from vaultkit.notes.times import format_time, read_time, short_time
from vaultkit.results import Written


@verb
def flag(tx: Transaction, capture: Capture, target: NoteName, reason: Text) -> Written:
    """Doubt a note that may be wrong: put it under review without changing it."""
    doubted = named(tx.view, target)
    doubt = create_note(tx, None, reason, capture, type="episode", made_from=[doubted.path])
    set_edge(tx, doubt, doubted.path, "contradicts")
    return tx.commit(f"flag: {doubted.name}", doubt)


@verb
def resolve(
    tx: Transaction, question: NoteName, by: Annotated[NoteName, "The note that answers it"]
) -> Written:
    """An existing note answers a question or replaces a doubted note: it supersedes that from now."""
    view = tx.view
    asked, answer = named(view, question), named(view, by)
    edges = outgoing(view, answer)
    if not any(edge.type == "supersedes" and edge.target == asked and is_live(view, edge) for edge in edges):
        set_edge(tx, answer.path, asked.path, "supersedes", valid_from=format_time(view.moment, view.zone))
        add_signpost(tx, asked.path, answer.path)
    if not view.is_valid(answer):
        tx.notices.append(f"{answer.name} is not valid now. It takes over only for the time that it covers.")
    return tx.commit(f"resolve: {asked.name} -> {answer.name}", answer.path)


@verb
def close_review(
    tx: Transaction,
    capture: Capture,
    target: NoteName,
    resolution: Annotated[Text | None, "What was found; kept as a note"] = None,
) -> Written:
    """End a note's review and let it stand. Each contradicts edge ends now, and stays for the past."""
    view = tx.view
    doubted = named(view, target)
    doubts = [edge for edge in incoming(view, doubted) if edge.type == "contradicts" and is_live(view, edge)]
    if not doubts:
        tx.notices.append(f"{doubted.name} is not under review.")
        return tx.commit(f"close_review: {doubted.name}", doubted.path)
    for edge in doubts:
        _end(tx, edge)
    with tx.pending() as pending:
        lasting = pending.doubts(doubted)
    if lasting:
        message = (
            f"In {lasting[0].path} the contradicts link stands inside a sentence. Use edit to remove it."
        )
        raise VaultError("conflict", message)
    path = doubts[0].source.path
    if resolution and resolution.strip():
        path = create_note(tx, None, resolution, capture, type="episode", made_from=[doubted.path])
        for node in (doubted, *(edge.source for edge in doubts)):
            set_edge(tx, path, node.path, "refers_to")
    return tx.commit(f"close_review: {doubted.name}", path)


def _end(tx: Transaction, edge: Edge) -> None:
    zone, source, target = tx.view.zone, edge.source.path, edge.target.path
    now = format_time(tx.view.moment, zone)
    if edge.valid_from is None:
        set_edge(tx, source, target, edge.type, valid_to=now)
    elif edge.valid_from < read_time(now, zone):
        set_edge(tx, source, target, edge.type, valid_from=short_time(edge.valid_from, zone), valid_to=now)
    else:
        # It began in this very second, so there is no span to keep.
        drop_edges(tx, source, target, edge.type)
