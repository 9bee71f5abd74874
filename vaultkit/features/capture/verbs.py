"""Capture: verbs that make a new note."""

from typing import Annotated, Any

from vaultkit.core.lookup import resolve
from vaultkit.core.transaction import Transaction
from vaultkit.declare.declaration import NoteName, Text, verb
from vaultkit.editing.capture import Capture
from vaultkit.editing.new_notes import create_note
from vaultkit.editing.superseding import create_successor
from vaultkit.editing.templates import filled, find_template, folder_template, named_template
from vaultkit.errors import VaultError
from vaultkit.features.capture.hints import supersede_hints
from vaultkit.features.query import create_base
from vaultkit.index.kinds import ending_of
from vaultkit.index.read.node import name_of
from vaultkit.results import Written


@verb(everyday=True)
def jot(tx: Transaction, capture: Capture, body: Text) -> Written:
    """Remember something quickly: an episode, named from its first words.

    The same call again within ten minutes returns the existing note.
    """
    return _captured(tx, create_note(tx, None, body, capture, type="episode", once=True), body)


@verb(everyday=True)
def episode(tx: Transaction, capture: Capture, name: str, body: Text) -> Written:
    """Record a named observation."""
    return _captured(tx, create_note(tx, name, body, capture, type="episode"), body)


@verb(everyday=True)
def cite(tx: Transaction, capture: Capture, name: str, body: Text, url: str | None = None) -> Written:
    """Keep a lasting reference: a fact, a source, a person, a settled document."""
    path = create_note(tx, name, body, capture, type="reference", properties={"url": url})
    return _captured(tx, path, body)


@verb(everyday=True)
def note(
    tx: Transaction,
    capture: Capture,
    name: str,
    body: Text,
    type: Annotated[str | None, "idea, outcome, concept, or any word"] = None,
    folder: str | None = None,
    properties: dict[str, Any] | None = None,
    template: Annotated[str | None, "In the templates folder; default: the type's"] = None,
) -> Written:
    """Create any other note, or a base: NAME.base, with its YAML."""
    if ending_of(name.strip()) == ".base":
        if type or properties or template or capture != Capture():
            raise VaultError("usage", "A base has no properties. Give only a name, a body and a folder.")
        path = create_base(tx, name, body, folder)
        return tx.commit(f"note: {name_of(path)}", path)
    view = tx.view
    chosen = named_template(view, template) if template else find_template(view, type) if type else None
    chosen = chosen or (folder_template(view, folder) if folder is not None else None)
    start = filled(tx, chosen, name, folder and folder.strip("/")) if chosen else ""
    # A template that is merely read-only is there to make notes from.
    made_from = [chosen.path] if chosen and chosen.hidden else []
    path = create_note(
        tx,
        name,
        body,
        capture,
        type=type,
        properties=properties,
        folder=folder,
        template=start,
        made_from=made_from,
    )
    tx.notices += [problem.detail for problem in tx.note(path).problems]
    return _captured(tx, path, body)


@verb(everyday=True)
def supersede(
    tx: Transaction,
    capture: Capture,
    old: NoteName,
    body: Text,
    name: str | None = None,
    type: str | None = None,
) -> Written:
    """A new fact takes over from an old one, from now or valid_from. The old one stays, for the past.

    The new note inherits the type, the layer and the initiatives.
    """
    outdated = resolve(tx.view, old)
    path = create_successor(tx, outdated, name, body, capture, type=type)
    return tx.commit(f"supersede: {outdated.name} -> {name_of(path)}", path)


def _captured(tx: Transaction, path: str, body: str) -> Written:
    # The text index knows nothing of the earlier writes of a list.
    if path in tx.changes and not tx.view.index.supposed:
        tx.notices += supersede_hints(tx, path, body)
    return tx.commit(f"{tx.verb}: {name_of(path)}", path)
