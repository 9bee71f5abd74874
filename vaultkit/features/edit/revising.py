"""What `revise` stages: a body, properties, tags and a new place."""

from typing import Any

from vaultkit.config import CONFIG_FILE, MAX_FILE_BYTES
from vaultkit.core.linked_part import name_and_part
from vaultkit.core.lookup import ANY_FILE, lookup, resolve
from vaultkit.core.transaction import Transaction
from vaultkit.editing.anchors import rewrite_note
from vaultkit.editing.new_notes import free_name
from vaultkit.editing.other_files import file_name
from vaultkit.editing.places import checked_folder, require_findable
from vaultkit.editing.renaming import move_notes
from vaultkit.errors import VaultError
from vaultkit.index.kinds import ending_of
from vaultkit.index.read.initiatives import initiatives_of
from vaultkit.index.read.node import Node
from vaultkit.notes import edits, tag_edits
from vaultkit.notes.field_edits import set_fields
from vaultkit.notes.frontmatter import read_frontmatter
from vaultkit.notes.names import fold
from vaultkit.notes.properties import EMPTY, exact
from vaultkit.notes.property_spellings import spelt_as_in, written_values
from vaultkit.notes.resolution import name_key
from vaultkit.notes.tags import checked_tags, require_tags

EDITABLE = ("note", "template")


def editable(tx: Transaction, name: str) -> Node:
    node = lookup(tx.view, name, ANY_FILE) if ".base" in name.lower() else None
    is_base = node and node.kind == "attachment" and ending_of(node.path) == ".base"
    return node if node and is_base else resolve(tx.view, name, EDITABLE)


def require_whole_note(tx: Transaction, name: str, body: str | None) -> None:
    """`at` gives only that part for such a name, so the body was most likely made from the part alone."""
    if body is not None and (part := name_and_part(tx.view, name, None)[1]):
        raise VaultError("usage", f"A body replaces the whole note, not {part}. Use edit for a part.")


def revise_note(
    tx: Transaction,
    path: str,
    body: str | None,
    properties: dict[str, Any],
    added: list[str],
    removed: list[str],
) -> None:
    known = tx.note(path).problems
    if body is not None:
        _set_body(tx, path, body)
    _set_properties(tx, path, properties)
    _set_tags(tx, path, checked_tags(added), removed)
    tx.notices += [problem.detail for problem in tx.note(path).problems if problem not in known]


def _set_body(tx: Transaction, path: str, body: str) -> None:
    head, rest = edits.split_properties(body)
    given, held = read_frontmatter(head).root.value, tx.note(path).properties
    changes = {
        key: value for key, value in given.items() if key not in held or exact(value) != exact(held[key])
    }
    require_tags(changes)
    if given and not rest.strip():
        tx.notices.append("The body held only properties, so the note's text stays.")
        written = written_values(head)
        text, in_frontmatter = set_fields(tx.text(path), {key: written[key] for key in changes})
        tx.write(path, text)
        changes = {key: changes[key] for key in in_frontmatter}
    else:
        rewrite_note(tx, path, edits.replace_body(tx.text(path), rest))
    before = tx.text(path)
    tx.set_properties(path, {key: EMPTY if value is None else value for key, value in changes.items()})
    tx.write(path, spelt_as_in(head, given, before, tx.text(path), usual_too=True))


def _set_properties(tx: Transaction, path: str, properties: dict[str, Any]) -> None:
    require_tags(properties)
    text, in_frontmatter = set_fields(tx.text(path), properties)
    tx.write(path, text)
    tx.set_properties(path, in_frontmatter)


def _set_tags(tx: Transaction, path: str, added: list[str], removed: list[str]) -> None:
    for tag in removed:
        text = tx.text(path)
        tx.write(path, changed := tag_edits.remove_tags(text, [tag]))
        if changed == text:
            tx.notices.append(f'It had no tag "{tag[:60]}".')
    tx.write(path, tag_edits.add_tags(tx.text(path), added))


def relocate(tx: Transaction, node: Node, rename: str | None, folder: str | None) -> str:
    place = node.path.rpartition("/")[0] if folder is None else checked_folder(tx, folder)
    file = node.path.rpartition("/")[2]
    if node.kind not in EDITABLE:
        _require_movable(tx, node.path)
        file = file if rename is None else file_name(rename, file[len(file) - len(ending_of(file)) :])
    elif rename is not None:
        stem = free_name(tx, rename.strip(), initiatives_of(tx.view, node), node.path)
        if rename.strip() not in (stem, f"{stem}.md"):
            aliases = tx.note(node.path).aliases
            tx.set_properties(node.path, {"aliases": list(dict.fromkeys((*aliases, rename.strip())))})
        file = stem + node.path[-3:]
    path = f"{place}/{file}".lstrip("/")
    if path != node.path:
        for other in tx.view.named(name_key(path)):
            # Some disks ignore case.
            if other != node.path and fold(other) == fold(path):
                raise VaultError("exists", f"{other} exists already. Choose another name.")
        require_findable(tx, path)
        move_notes(tx, {node.path: path})
        tx.notices.append(f"It was {node.path}.")
    return path


def _require_movable(tx: Transaction, path: str) -> None:
    if path == CONFIG_FILE:
        raise VaultError("forbidden", f"{CONFIG_FILE} must stay where it is.")
    if (tx.store.stamp(path) or (0,))[0] > MAX_FILE_BYTES:
        message = f"{path} is over {MAX_FILE_BYTES >> 20} MB, so no commit holds it. Move it in Obsidian."
        raise VaultError("limit", message)
