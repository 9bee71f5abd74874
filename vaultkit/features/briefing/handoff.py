"""Work: where it stands, for whoever comes next."""

from datetime import datetime
from typing import Annotated

from msgspec.structs import replace

from vaultkit.canon import Progress
from vaultkit.core.call import Call
from vaultkit.core.transaction import Transaction
from vaultkit.core.view import View
from vaultkit.declare.declaration import Text, verb
from vaultkit.editing.capture import Capture
from vaultkit.editing.linking import add_signpost, set_edge
from vaultkit.editing.new_notes import create_note
from vaultkit.editing.superseding import create_successor
from vaultkit.errors import VaultError
from vaultkit.features.briefing.shelves import HANDOFF
from vaultkit.features.recall import values_of
from vaultkit.index.read.initiatives import in_no_initiative
from vaultkit.index.read.node import Node, name_of
from vaultkit.notes.names import fold
from vaultkit.results import Written
from vaultkit.showing.entries import prose


@verb(everyday=True, unlisted=("layer", "tags", "valid_from", "valid_to", "visibility"))
def handoff(
    call: Call,
    tx: Transaction,
    capture: Capture,
    body: Text,
    topic: Annotated[str | None, "For parallel lines of work"] = None,
) -> Written:
    """Say where work stands, for whoever comes next. It supersedes this branch's last, and awake shows it."""
    if not body.strip():
        raise VaultError("usage", "The body is empty. Say what is done, what is open and what comes next.")
    view, topic = tx.view, " ".join((topic or "").split()) or None
    progress = Progress(call, view)
    earlier = [
        node for node in _current_handoffs(view, topic) if progress.replaces(view.note(node).properties)
    ]
    properties: dict[str, object] = {"topic": topic, **progress.now()}
    if (
        len(earlier) == 1
        and capture == Capture()
        and prose(view, earlier[0]).strip() == body.strip()
        and view.note(earlier[0]).properties.get("commit") == properties.get("commit")
    ):
        return tx.commit("handoff", earlier[0].path)
    made = f"{datetime.fromtimestamp(view.moment, view.zone):%Y-%m-%d %H.%M}"
    name = " ".join(filter(None, ("Handoff", (view.initiative or "")[:40], (topic or "")[:40], made)))
    if earlier:
        path = create_successor(tx, earlier[0], name, body, capture, properties=properties, automatic=True)
    else:
        # Its age would otherwise be that of its last change, such as an undo or a repaired link.
        if not (capture.valid_from or capture.valid_to):
            capture = replace(capture, valid_from="now")
        path = create_note(tx, name, body, capture, type="handoff", properties=properties, automatic=True)
    for other in earlier[1:]:
        set_edge(tx, path, other.path, "supersedes")
        add_signpost(tx, other.path, path)
    return tx.commit(f"handoff: {name_of(path)}", path)


def _current_handoffs(view: View, topic: str | None) -> list[Node]:
    """One for each branch at most, unless some were written by hand or on another device."""
    return [
        node
        for node in view.notes(HANDOFF if view.initiative else HANDOFF & in_no_initiative(view))
        if fold(str(values_of(view, node).get("topic") or "").strip()) == fold(topic or "")
    ]
