"""Stages edges between notes, named by path."""

from collections.abc import Callable

from vaultkit.core.transaction import Transaction
from vaultkit.editing.membership import written_list
from vaultkit.errors import VaultError
from vaultkit.index.read.initiatives import initiatives_of
from vaultkit.notes.edges import add_edge, remove_edges
from vaultkit.notes.links import written_link
from vaultkit.notes.names import edge_name
from vaultkit.notes.note import DEFAULT_WEIGHT, NOT_EDGES, Link
from vaultkit.notes.resolution import link_text, name_key, relative_text, resolve_link
from vaultkit.notes.times import read_time, short_time

# Links of these types are names, whatever Obsidian's settings say: they must also hold in a team's
# folders, and after a move that no program saw.
BY_NAME = ("supersedes", *NOT_EDGES)


def link_to(tx: Transaction, target: str, source: str) -> str:
    """`[[Name]]`, or the full path if the name would not surely lead there."""
    text = link_text(target, source, tx.paths_named(name_key(target)))
    if not set(text).isdisjoint("#|[]"):
        raise VaultError(
            "usage", f"No link can lead to {target}, as it holds one of # | [ ]. Rename it first."
        )
    return f"[[{text}]]"


def new_link(tx: Transaction, target: str, source: str) -> str:
    """As Obsidian's settings for new links have it."""
    return written_link(_new_target(tx, target, source), markdown=tx.view.config.obsidian.links.markdown)


def _new_target(tx: Transaction, target: str, source: str) -> str:
    form, candidates = tx.view.config.obsidian.links.format, tx.paths_named(name_key(target))
    text = relative_text(target, source, candidates) if form == "relative" else target.removesuffix(".md")
    if (
        form != "shortest"
        # A path would lead nowhere in a team's vault, and tell it the names of private folders.
        and not _is_for_a_team(tx, source)
        and set(text).isdisjoint("#|[]")
        and resolve_link(text, source, candidates) == target
    ):
        return text
    return link_to(tx, target, source)[2:-2]


def _is_for_a_team(tx: Transaction, path: str) -> bool:
    view = tx.view.but(hide=False)
    names = initiatives_of(view, node) if (node := view.file(path)) else tx.note(path).initiatives
    return any((hub := view.hub(name)) and view.note(hub).share_policy == "team" for name in names)


def set_edge(
    tx: Transaction,
    source: str,
    target: str,
    edge_type: str,
    *,
    weight: float | None = None,
    valid_from: str | None = None,
    valid_to: str | None = None,
) -> None:
    """Adds the edge, or updates the one that is there. Times are given as they are to be written."""
    edge_type, zone = edge_name(edge_type), tx.view.zone
    if edge_type in NOT_EDGES:
        raise VaultError("usage", f"{edge_type} is not an edge. Use attach or supersede.")
    if source == target:
        raise VaultError("usage", f"{source} cannot be linked to itself.")
    start = read_time(valid_from, zone) if valid_from else None
    renewing = weight is None and not valid_from and not valid_to
    joins = _joining(tx, source, target, edge_type)

    def is_same_edge(link: Link) -> bool:
        # An edge that started at another time and has ended is an earlier spell, and stays.
        if renewing and link.valid_to is not None and link.valid_to <= tx.view.moment:
            return False
        return joins(link) and (start is None or link.valid_from == start or link.valid_to is None)

    present = [link for link in tx.note(source).links if is_same_edge(link)]
    if present and renewing:
        return
    if written := [link for link in present if link.origin != "body"]:
        old = written[-1]
        if weight is None and old.weight != DEFAULT_WEIGHT:
            weight = old.weight
        valid_from = valid_from or (None if old.valid_from is None else short_time(old.valid_from, zone))
        valid_to = valid_to or (None if old.valid_to is None else short_time(old.valid_to, zone))
        times = [read_time(each, zone) if each else None for each in (valid_from, valid_to)]
        if times[0] is not None and times[1] is not None and times[0] >= times[1]:
            raise VaultError("usage", f"The edge would end ({valid_to}) before it starts ({valid_from}).")
        same_weight = old.weight == (DEFAULT_WEIGHT if weight is None else weight)
        if same_weight and [old.valid_from, old.valid_to] == times:
            return
        outdated = {link for link in present if link.valid_from == old.valid_from}
        tx.write(source, remove_edges(tx.text(source), lambda link: link in outdated, zone))
    by_name = edge_type in BY_NAME
    text = add_edge(
        tx.text(source),
        edge_type,
        link_to(tx, target, source)[2:-2] if by_name else _new_target(tx, target, source),
        weight=weight,
        link_from=valid_from,
        link_to=valid_to,
        markdown=tx.view.config.obsidian.links.markdown and not by_name,
    )
    tx.write(source, text)


def drop_edges(tx: Transaction, source: str, target: str, edge_type: str | None = None) -> list[Link]:
    """Removes the edges of that type, or of any. Gives the links that stay, since they stand in prose."""
    joins = _joining(tx, source, target, edge_type and edge_name(edge_type))
    tx.write(source, remove_edges(tx.text(source), joins))
    return [link for link in tx.note(source).links if joins(link)]


def add_signpost(tx: Transaction, old: str, successor: str) -> None:
    """Only a courtesy to grep and Obsidian, so a note whose properties cannot be edited goes without."""
    try:
        links, link = written_list(tx, old, "superseded_by"), link_to(tx, successor, old)
        if link not in links:
            tx.set_properties(old, {"superseded_by": [*links, link] if links else link})
    except VaultError as error:
        if error.code not in ("format", "limit", "usage"):
            raise
        tx.notices.append(f"No superseded_by was left in the old note. {error}")


def _joining(tx: Transaction, source: str, target: str, edge_type: str | None) -> Callable[[Link], bool]:
    key = name_key(target)
    candidates = tx.paths_named(key)
    return lambda link: (
        (link.edge_type == edge_type if edge_type else link.edge_type not in NOT_EDGES)
        and name_key(link.target) == key
        and resolve_link(link.target, source, candidates) == target
    )
