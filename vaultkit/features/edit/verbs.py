"""Edit: verbs that change a note that exists."""

from typing import Annotated, Any

from vaultkit.core.linked_part import name_and_part
from vaultkit.core.lookup import ANY_FILE, resolve
from vaultkit.core.transaction import Transaction
from vaultkit.declare.declaration import Also, NoteName, Text, Time, verb
from vaultkit.editing.anchors import rewrite_note
from vaultkit.editing.linking import drop_edges, set_edge
from vaultkit.editing.new_notes import interval
from vaultkit.editing.superseding import end_fact
from vaultkit.editing.templates import note_to_append_to
from vaultkit.errors import VaultError
from vaultkit.features.edit.revising import EDITABLE, editable, relocate, require_whole_note, revise_note
from vaultkit.features.query import write_base
from vaultkit.index.kinds import ending_of
from vaultkit.index.read.conversations import later_parts
from vaultkit.index.read.edges import links_to
from vaultkit.index.read.node import name_of
from vaultkit.notes import edits
from vaultkit.notes.properties import as_lines
from vaultkit.results import Written, counted

EdgeType = Annotated[str, "derived_from, causal, part_of, blocks, or any word"]


@verb(everyday=True, destructive=True)
def edit(
    tx: Transaction,
    name: NoteName,
    old: Annotated[str | None, "Exact text that occurs once"] = None,
    new: Annotated[Text | None, "Its replacement"] = None,
    append: Text | None = None,
    heading: Annotated[str | None, "Only this section"] = None,
) -> Written:
    """Replace one piece of a note's body, or append to it."""
    if (old is None) != (new is None) or (old is None) == (append is None):
        raise VaultError("usage", "edit takes either old and new, or append.")
    name, heading = name_and_part(tx.view, name, heading)
    is_daily = append is not None and name.strip().startswith("@")
    path = note_to_append_to(tx, name) if is_daily else editable(tx, name).path
    if ending_of(path) == ".base":
        text = tx.text(path)
        changed = (
            as_lines(text) + append if append else edits.replace_once(text, old or "", new or "", heading)
        )
        write_base(tx, path, changed)
    elif append is None:
        rewrite_note(tx, path, edits.replace_once(tx.text(path), old or "", new or "", heading))
    else:
        tx.write(path, edits.append(tx.text(path), append, heading))
    if (node := tx.view.file(path)) and not tx.view.is_valid(node):
        tx.notices.append("This note is not valid now, so lists and searches leave it out.")
    return tx.commit(f"edit: {name_of(path)}", path)


@verb(everyday=True, destructive=True)
def revise(
    tx: Transaction,
    name: NoteName,
    body: Text | None = None,
    rename: Annotated[str | None, Also("new_name")] = None,
    folder: Annotated[str | None, "Move it here"] = None,
    properties: Annotated[dict[str, Any] | None, "To set; null removes one"] = None,
    add_tags: list[str] | None = None,
    remove_tags: list[str] | None = None,
) -> Written:
    """Rewrite a note, set its properties or tags, or rename or move any file. Links to it are repaired."""
    changes_text = any(each is not None for each in (body, properties, add_tags, remove_tags))
    if not changes_text and rename is None and folder is None:
        raise VaultError("usage", "revise needs a body, rename, folder, properties, add_tags or remove_tags.")
    node = editable(tx, name) if changes_text else resolve(tx.view, name, ANY_FILE)
    if node.kind in EDITABLE and changes_text:
        require_whole_note(tx, name, body)
        revise_note(tx, node.path, body, properties or {}, add_tags or [], remove_tags or [])
    elif properties or add_tags or remove_tags:
        raise VaultError("usage", f"{node.path} is a base, which has no properties or tags. Give a body.")
    elif body is not None:
        write_base(tx, node.path, body)
    path = relocate(tx, node, rename, folder)
    renamed = f" -> {name_of(path)}" if name_of(path) != node.name else ""
    return tx.commit(f"revise: {node.name}{renamed}", path)


@verb(everyday=True)
def expire(
    tx: Transaction, name: NoteName, valid_to: Annotated[Time | None, "Default: now"] = None
) -> Written:
    """A fact stops being true, with no successor."""
    node = resolve(tx.view, name)
    end_fact(tx, node, valid_to)
    return tx.commit(f"expire: {node.name}", node.path)


@verb(destructive=True)
def forget(tx: Transaction, name: NoteName) -> Written:
    """Delete a note: remove its file. Reads of the past still see it."""
    node = editable(tx, name)
    gone = {each.path: each for each in (node, *later_parts(tx.view, node)) if each.is_present}
    for path in gone:
        tx.write(path, None)
    linking = {edge.source.path for each in gone.values() for edge in links_to(tx.view, each)}
    if sources := sorted(linking - gone.keys()):
        more = ", …" if len(sources) > 20 else ""
        tx.notices.append(
            f"Links to it now dangle in {counted(len(sources), 'file')}: {', '.join(sources[:20])}{more}"
        )
    if tx.view.succession(node).predecessors.get(node.version):
        tx.notices.append("What it superseded may be valid again; expire ends that.")
    return tx.commit(f"forget: {node.name}", node.path)


@verb(everyday=True, unlisted=("strong", "if_hash"))
def link(
    tx: Transaction,
    from_: NoteName,
    to: NoteName,
    edge_type: EdgeType = "refers_to",
    weight: Annotated[float | None, "0 to 1; default 0.5"] = None,
    strong: Annotated[bool, "Weight 1"] = False,
    valid_from: Time | None = None,
    valid_to: Time | None = None,
) -> Written:
    """Join two notes with a typed edge, written in the first."""
    if strong and weight not in (None, 1):
        raise VaultError("usage", "strong means weight 1. Give one of the two.")
    source, target = resolve(tx.view, from_), resolve(tx.view, to)
    span = interval(tx, valid_from, valid_to)
    set_edge(tx, source.path, target.path, edge_type, weight=1 if strong else weight, **span)
    return tx.commit(f"link: {source.name} -{edge_type}-> {target.name}", source.path)


@verb(destructive=True)
def unlink(tx: Transaction, from_: NoteName, to: NoteName, edge_type: EdgeType | None = None) -> Written:
    """Remove the edges from one note to another: of one type, or all. A link in prose stays."""
    source, target = resolve(tx.view, from_), resolve(tx.view, to)
    for left in drop_edges(tx, source.path, target.path, edge_type):
        tx.notices.append(
            f"A link stands in the prose, on line {left.line}, and stays. Use edit to remove it."
        )
    return tx.commit(f"unlink: {source.name} -/-> {target.name}", source.path)
