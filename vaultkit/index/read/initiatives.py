"""Initiatives: named by their hub note, and joined by naming it or by being included by it."""

from vaultkit.core.view import View
from vaultkit.index.read.node import Node
from vaultkit.index.read.page import Page
from vaultkit.index.read.where import Where, among, has_term, marked, member_of, one_of
from vaultkit.index.schema import NOW
from vaultkit.index.scope import Membership
from vaultkit.notes.names import fold, legal_name
from vaultkit.notes.resolution import name_key


def initiative_name(text: str) -> str:
    """What a caller's spelling is called as a file. Only in a link or a path does "/" end a folder."""
    text = text.strip()
    if text.startswith("[[") or text.lower().endswith(".md"):
        text = text.strip("[]").partition("|")[0].rpartition("/")[2]
    return legal_name(text)


def initiative_key(text: str) -> str:
    return name_key(initiative_name(text))


def hub_of(view: View, name: str) -> Node | None:
    """Among notes of that name, the one at that path, else the one that says it is a hub."""
    wanted = fold(name).removesuffix(".md") + ".md"
    as_spelt = [
        node for node in view.named(name_key(name)).values() if "/" not in name or fold(node.path) == wanted
    ]
    notes = [node for node in as_spelt or view.named(initiative_key(name)).values() if node.kind == "note"]
    return min(
        notes,
        key=lambda node: (node.type != "initiative", len(node.path)),
        default=None,
    )


def membership(view: View, name: str) -> Membership:
    hub = hub_of(view, name)
    if hub is None and view.position != NOW and (today := hub_of(view.but(position=NOW), name)):
        # It may have had another name then.
        hub = next(iter(view.files(Where("v.lineage = ?", (today.lineage,)))), None)
    includes = view.note(hub).includes if hub else ()
    return Membership(
        hub.key if hub else initiative_key(name),
        hub.path if hub else None,
        tuple(fold(each.strip("/")) + "/" for each in includes if not each.startswith("#")),
        tuple(fold(each[1:]) for each in includes if each.startswith("#")),
    )


def is_known(view: View) -> bool:
    """Whether the view's initiative has a hub or a member, then or now."""
    name = view.initiative or ""
    named_by = has_term("initiative", initiative_key(name))
    return any(
        hub_of(each, name) or each.files(named_by, Page(1), "any") for each in (view, view.but(position=NOW))
    )


def initiative_names(view: View) -> list[str]:
    """Every initiative, in order of name."""

    def names() -> list[str]:
        hubs = view.files(one_of("type", "initiative")) + view.files(marked("includes"))
        found = {node.key: node.name for node in hubs if node.kind == "note"}
        key = ""
        # Stepping from value to value does not visit every member.
        while key := view.db.one("SELECT min(value) FROM terms WHERE kind = 'initiative' AND value > ?", key):
            if key not in found and (name := _spelling(view, key)):
                found[key] = name
        return [found[key] for key in sorted(found)]

    return view.remember("initiatives", names)


def initiatives_of(view: View, node: Node) -> list[str]:
    """Those that the note names, those that include it, and its own if it is a hub."""
    found = {name_key(name): name.rpartition("/")[2] for name in view.note(node).initiatives}
    for hub in view.remember("includers", lambda: view.files(marked("includes") & one_of("kind", "note"))):
        if view.files(Where("v.id = ?", (node.version,)) & member_of(membership(view, hub.path))):
            found[hub.key] = hub.name
    if node.name in initiative_names(view) and hub_of(view, node.name) == node:
        found[node.key] = node.name
    return list(found.values())


def in_no_initiative(view: View) -> Where:
    def unclaimed() -> Where:
        hubs = among("v.key", map(name_key, initiative_names(view)))
        where = Where("v.initiative IS NULL") & ~hubs
        for hub in view.files(marked("includes") & one_of("kind", "note")):
            where &= ~member_of(membership(view, hub.path))
        return where

    return view.remember("no initiative", unclaimed)


def is_shareable(view: View, node: Node) -> bool:
    """The first gate: the note has an initiative, and all its initiatives are team."""
    # A hub that the caller cannot see still has its say.
    view = view.but(hide=False)
    hubs = [hub_of(view, name) for name in initiatives_of(view, node)]
    return bool(hubs) and all(hub and view.note(hub).share_policy == "team" for hub in hubs)


def near_matches(view: View) -> list[str]:
    from difflib import get_close_matches

    by_key = {fold(name): name for name in initiative_names(view)}
    return [by_key[key] for key in get_close_matches(fold(view.initiative or "")[:200], by_key, cutoff=0.7)]


def unknown_notice(view: View) -> str:
    near = near_matches(view)
    hint = (
        f"Did you mean {' or '.join(near)}?" if near else "`initiatives` lists them; a capture creates one."
    )
    return f'There is no initiative "{view.initiative}". {hint}'


def _spelling(view: View, key: str) -> str | None:
    for member in view.files(has_term("initiative", key) & one_of("kind", "note"), Page(1), "any"):
        hub = hub_of(view, key)
        written = next(name for name in view.note(member).initiatives if name_key(name) == key)
        return hub.name if hub else written.rpartition("/")[2]
    return None
