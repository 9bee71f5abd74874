"""Initiatives: named by their hub note, and joined by naming it or by being included by it."""

from vaultkit.index.read.node import Node
from vaultkit.index.read.page import Page
from vaultkit.index.read.reader import Reader
from vaultkit.index.read.where import Where, among, has_term, marked, member_of, one_of, ways_to_belong
from vaultkit.index.scope import Membership
from vaultkit.index.scope import initiative_key as initiative_key
from vaultkit.index.scope import initiative_name as initiative_name
from vaultkit.notes.names import fold
from vaultkit.notes.resolution import name_key


def hub_of(view: Reader, name: str) -> Node | None:
    return view.hub(name)


def membership(view: Reader, name: str) -> Membership:
    return view.membership(name)


def is_known(view: Reader) -> bool:
    """Whether the view's initiative has a hub or a member, then or now."""
    name = view.initiative or ""
    named_by = has_term("initiative", initiative_key(name))
    return view.remember(
        ("known", name),
        lambda: any(
            each.hub(name) or each.files(named_by, Page(1), "any") for each in (view, view.at_present())
        ),
    )


def initiative_names(view: Reader) -> list[str]:
    """Every initiative, in order of name."""

    def names() -> list[str]:
        hubs = view.files(one_of("type", "initiative")) + view.files(marked("includes"))
        found = {node.key: node.name for node in hubs if node.kind == "note"}
        key = ""
        # Stepping from value to value does not visit every member.
        while key := view.index.db.one(
            "SELECT min(value) FROM terms WHERE kind = 'initiative' AND value > ?", key
        ):
            if key not in found and (name := _spelling(view, key)):
                found[key] = name
        return [found[key] for key in sorted(found)]

    return view.remember("initiatives", names)


def initiatives_of(view: Reader, node: Node) -> list[str]:
    """Those that the note names, those that include it, and its own if it is a hub."""
    found = {name_key(name): name.rpartition("/")[2] for name in view.note(node).initiatives}
    for hub in view.remember("includers", lambda: view.files(marked("includes") & one_of("kind", "note"))):
        if view.files(Where("v.id = ?", (node.version,)) & member_of(membership(view, hub.path))):
            found[hub.key] = hub.name
    if node.name in initiative_names(view) and hub_of(view, node.name) == node:
        found[node.key] = node.name
    return list(found.values())


def initiatives_by_version(view: Reader) -> dict[int, list[str]]:
    """Of all files: a hub's own first, then those that it names, then those that include it."""
    ranked: dict[int, list[tuple[int, str]]] = {}
    for name in initiative_names(view):
        for rank, way in enumerate(ways_to_belong(view.membership(name), few=False)):
            where = view.visible & way
            for (version,) in view.index.db.execute(
                f"SELECT id FROM versions v WHERE {where.sql}", where.values
            ):
                ranked.setdefault(version, []).append((rank, name))
    return {
        version: list(dict.fromkeys(name for _, name in sorted(ways, key=lambda way: way[0])))
        for version, ways in ranked.items()
    }


def in_no_initiative(view: Reader) -> Where:
    def unclaimed() -> Where:
        hubs = among("v.key", map(name_key, initiative_names(view)))
        where = Where("v.initiative IS NULL") & ~hubs
        for hub in view.files(marked("includes") & one_of("kind", "note")):
            where &= ~member_of(membership(view, hub.path))
        return where

    return view.remember("no initiative", unclaimed)


def is_shareable(view: Reader, node: Node) -> bool:
    """The first gate: the note has an initiative, and all its initiatives are team."""
    # A hub that the caller cannot see still has its say.
    view = view.but(hide=False)
    hubs = [hub_of(view, name) for name in initiatives_of(view, node)]
    return bool(hubs) and all(hub and view.note(hub).share_policy == "team" for hub in hubs)


def near_matches(view: Reader) -> list[str]:
    from difflib import get_close_matches

    by_key = {fold(name): name for name in initiative_names(view)}
    return [by_key[key] for key in get_close_matches(fold(view.initiative or "")[:200], by_key, cutoff=0.7)]


def unknown_notice(view: Reader) -> str:
    near = near_matches(view)
    hint = (
        f"Did you mean {' or '.join(near)}?" if near else "`initiatives` lists them; a capture creates one."
    )
    return f'There is no initiative "{view.initiative}". {hint}'


def _spelling(view: Reader, key: str) -> str | None:
    for member in view.files(has_term("initiative", key) & one_of("kind", "note"), Page(1), "any"):
        hub = hub_of(view, key)
        written = next(name for name in view.note(member).initiatives if name_key(name) == key)
        return hub.name if hub else written.rpartition("/")[2]
    return None
