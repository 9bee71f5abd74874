"""Work: what awake loads."""

from vaultkit.core.lookup import resolve
from vaultkit.core.transaction import Transaction
from vaultkit.declare.declaration import Layer, NoteName, verb
from vaultkit.results import Written


@verb
def layer(tx: Transaction, name: NoteName, layer: Layer) -> Written:
    """Set a note's priority: awake loads core always, then hot and warm; cold and frozen never."""
    node = resolve(tx.view, name)
    if node.layer != layer or tx.note(node.path).problems:
        tx.set_properties(node.path, {"layer": None if layer == "warm" else layer})
    return tx.commit(f"layer: {node.name} -> {layer}", node.path)


@verb
def pin(tx: Transaction, name: NoteName, reason: str | None = None) -> Written:
    """Bookmark an important note: awake shows it, whatever its layer."""
    node = resolve(tx.view, name)
    if reason and reason.strip():
        tx.set_properties(node.path, {"pinned": reason.strip()})
    # A reason such as "no" would read as false.
    if not tx.note(node.path).pinned:
        tx.set_properties(node.path, {"pinned": True})
    return tx.commit(f"pin: {node.name}", node.path)


@verb(destructive=True)
def unpin(tx: Transaction, name: NoteName) -> Written:
    """Take a note's pin away."""
    node = resolve(tx.view, name)
    if tx.note(node.path).pinned:
        tx.set_properties(node.path, {"pinned": None})
    return tx.commit(f"unpin: {node.name}", node.path)
