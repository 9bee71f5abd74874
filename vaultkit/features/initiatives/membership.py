"""Initiatives: which notes belong to one, and its own name and end."""

from typing import Annotated

from vaultkit.core.lookup import resolve
from vaultkit.core.transaction import Transaction
from vaultkit.core.view import View
from vaultkit.declare.declaration import NoteName, Trait, verb
from vaultkit.editing.linking import link_to
from vaultkit.editing.membership import replace_initiative, written_list
from vaultkit.editing.new_notes import ensure_hub, free_name
from vaultkit.editing.renaming import move_notes
from vaultkit.errors import VaultError
from vaultkit.features.team import Clouds, change_team_wide
from vaultkit.index.read.initiatives import initiatives_of, is_known, unknown_notice
from vaultkit.index.read.node import Node, name_of
from vaultkit.index.read.where import has_term, in_folder, marked, one_of
from vaultkit.index.scope import initiative_key
from vaultkit.notes.names import fold, legal_name
from vaultkit.notes.resolution import name_key
from vaultkit.results import Written, counted

Initiative = Annotated[str, "An initiative"]
TeamWide = Annotated[str | None, "For people: do it in this cloud too", Trait.FALSE_OMITS]


@verb
def attach(tx: Transaction, node: NoteName, to: Initiative) -> Written:
    """Add a note to an initiative (a project), which is created if it is new. A note can be in several."""
    member = resolve(tx.view, node)
    if initiative_key(to) not in map(name_key, initiatives_of(tx.view, member)):
        hub = ensure_hub(tx, to.strip())
        link = link_to(tx, hub, member.path) if hub else f"[[{legal_name(to)}]]"
        tx.set_properties(member.path, {"initiatives": [*written_list(tx, member.path, "initiatives"), link]})
    return tx.commit(f"attach: {member.name} -> {to}", member.path)


@verb(destructive=True)
def detach(tx: Transaction, node: NoteName, from_: Initiative) -> Written:
    """Take a note out of an initiative (a project). The note stays."""
    member = resolve(tx.view, node)
    _require_known(tx.view, from_)
    replace_initiative(tx, member.path, from_, None)
    with tx.pending() as pending:
        after = pending.file(member.path)
        if after and initiative_key(from_) in map(name_key, initiatives_of(pending, after)):
            tx.notices.append(f"It is still in {from_}: it is the hub, or the hub's `includes` takes it in.")
    return tx.commit(f"detach: {member.name} -/-> {from_}", member.path)


@verb(destructive=True, cost="costly")
def rename_initiative(
    tx: Transaction, clouds: Clouds, old: Initiative, new: str, cloud: TeamWide = None
) -> Written:
    """Rename an initiative (a project): its hub, its folder in the memory folder, and every link to it."""
    view = tx.view
    _require_known(view, old)
    hub = view.hub(old)
    if initiative_key(new) != initiative_key(old) and is_known(view.but(initiative=new)):
        raise VaultError("exists", f'"{new}" names an initiative or a note already. Choose another name.')
    stem = free_name(tx, new.strip(), [], hub.path if hub else None)
    before, after = (
        f"{view.config.folders.memory}/{name}/" for name in (hub.name if hub else legal_name(old), stem)
    )
    moves = {node.path: after + node.path[len(before) :] for node in _movable(tx, before)}
    if hub:
        folder = moves.get(hub.path, hub.path).rpartition("/")[0]
        moves[hub.path] = f"{folder}/{stem}.md".lstrip("/")
    move_notes(tx, moves)
    # Without a hub, its name leads nowhere, so no link to it was repaired.
    for member in () if hub else _notes_naming(view, old):
        replace_initiative(tx, moves.get(member.path, member.path), old, f"[[{stem}]]")
    for includer in view.files(marked("includes") & one_of("kind", "note")):
        _follow_folder(tx, moves.get(includer.path, includer.path), before, after)
    if cloud is not None:
        change_team_wide(tx, clouds.named(cloud), hub.name if hub else old, stem)
    return tx.commit(f"rename_initiative: {old} -> {stem}", moves[hub.path] if hub else None)


@verb(destructive=True, cost="costly")
def delete_initiative(tx: Transaction, clouds: Clouds, name: Initiative, cloud: TeamWide = None) -> Written:
    """End an initiative (a project), and forget the notes that belong nowhere else.

    Reads of the past still see them. Notes that its hub took in by folder or tag stay, and so does a hub
    that is a note of another type.
    """
    view, key = tx.view, initiative_key(name)
    _require_known(view, name)
    hub = view.hub(name)
    forgotten, detached = 0, 0
    for member in _notes_naming(view, name):
        if member == hub:
            continue
        if {name_key(each) for each in initiatives_of(view, member)} - {key}:
            replace_initiative(tx, member.path, name, None)
            detached += 1
        else:
            tx.write(member.path, None)
            forgotten += 1
    if hub:
        _retire(tx, hub)
    tx.notices.append(f"Forgot {counted(forgotten, 'note')}, and kept {detached} that belong elsewhere too.")
    if cloud is not None:
        change_team_wide(tx, clouds.named(cloud), name, None)
    return tx.commit(f"delete_initiative: {name}", hub.path if hub else None)


def _require_known(view: View, name: str) -> None:
    if not is_known(view := view.but(initiative=name)):
        raise VaultError("not_found", unknown_notice(view))


def _notes_naming(view: View, initiative: str) -> list[Node]:
    return view.files(has_term("initiative", initiative_key(initiative)) & one_of("kind", "note"))


def _movable(tx: Transaction, folder: str) -> list[Node]:
    """An agent writes notes only, so for one the attachments stay, and the links to them hold."""
    kinds = ("note",) if tx.caller.agent else ("note", "canvas", "attachment")
    inside = tx.view.files(in_folder(folder) & one_of("kind", *kinds))
    ignored = tx.store.ignored({node.path for node in inside})
    return [node for node in inside if node.path not in ignored]


def _follow_folder(tx: Transaction, hub: str, before: str, after: str) -> None:
    def followed(value: object) -> object:
        folder = f"{str(value).strip('/')}/"
        return after + folder[len(before) :] if fold(folder).startswith(fold(before)) else value

    held = written_list(tx, hub, "includes")
    if (wanted := [followed(value) for value in held]) != held:
        tx.set_properties(hub, {"includes": wanted})


def _retire(tx: Transaction, hub: Node) -> None:
    belongs_elsewhere = {name_key(each) for each in initiatives_of(tx.view, hub)} - {hub.key}
    if hub.type == "initiative" and not belongs_elsewhere:
        tx.write(hub.path, None)
        return
    replace_initiative(tx, hub.path, hub.name, None)
    tx.set_properties(hub.path, {"includes": None} | ({"type": None} if hub.type == "initiative" else {}))
    tx.notices.append(f"Its hub stays as an ordinary note: {name_of(hub.path)}.")
