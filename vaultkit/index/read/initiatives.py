"""Initiatives: named by their hub note, and joined by naming it or by being included by it."""

from vaultkit.index.read.conversations import CONVERSATION
from vaultkit.index.read.node import Node
from vaultkit.index.read.page import Page
from vaultkit.index.read.reader import Reader
from vaultkit.index.read.where import NOTES, Where, among, has_term, marked, member_of, one_of, ways_to_belong
from vaultkit.index.scope import initiative_key
from vaultkit.notes.names import fold
from vaultkit.notes.resolution import name_key


def is_known(reader: Reader) -> bool:
    """Whether the reader's initiative has a hub or a member, then or now."""
    name = reader.initiative or ""
    named_by = has_term("initiative", initiative_key(name))
    return reader.remember(
        ("known", name),
        lambda: any(
            each.hub(name) or each.files(named_by, Page(1), "any") for each in (reader, reader.at_present())
        ),
    )


def present_name(reader: Reader, name: str) -> str:
    """What the initiative is called now, if its hub was renamed and nothing has taken the old name."""
    reader = reader.at_present().but(initiative=name)
    if is_known(reader):
        return name

    def followed() -> str:
        former = reader.versions(one_of("key", initiative_key(name)) & NOTES)
        hub = reader.counterpart(former[-1]) if former else None
        return hub.name if hub and hub.name in initiative_names(reader) else name

    return reader.remember(("present name", name), followed)


def initiative_names(reader: Reader) -> list[str]:
    """Every initiative, in order of name."""

    def names() -> list[str]:
        hubs = reader.files(one_of("type", "initiative")) + reader.files(marked("includes"))
        found = {node.key: node.name for node in hubs if node.kind == "note"}
        key = ""
        # Stepping from value to value does not visit every member.
        while key := reader.index.db.one(
            "SELECT min(value) FROM terms WHERE kind = 'initiative' AND value > ?", key
        ):
            if key not in found and (name := _spelling(reader, key)):
                found[key] = name
        return [found[key] for key in sorted(found)]

    return reader.remember("initiatives", names)


def initiatives_of(reader: Reader, node: Node) -> list[str]:
    """Those that the note names, those that include it, and its own if it is a hub."""
    found = {name_key(name): name.rpartition("/")[2] for name in reader.note(node).initiatives}
    for hub in reader.remember("includers", lambda: reader.files(marked("includes") & NOTES)):
        if reader.files(Where("v.id = ?", (node.version,)) & member_of(reader.membership(hub.path))):
            found[hub.key] = hub.name
    if node.name in initiative_names(reader) and reader.hub(node.name) == node:
        found[node.key] = node.name
    return list(found.values())


def initiatives_by_version(reader: Reader) -> dict[int, list[str]]:
    """Of all files: a hub's own first, then those that it names, then those that include it."""
    ranked: dict[int, list[tuple[int, str]]] = {}
    for name in initiative_names(reader):
        for rank, way in enumerate(ways_to_belong(reader.membership(name), few=False)):
            where = reader.visible & way
            for (version,) in reader.index.db.execute(
                f"SELECT id FROM versions v WHERE {where.sql}", where.values
            ):
                ranked.setdefault(version, []).append((rank, name))
    return {
        version: list(dict.fromkeys(name for _, name in sorted(ways, key=lambda way: way[0])))
        for version, ways in ranked.items()
    }


def in_no_initiative(reader: Reader) -> Where:
    def unclaimed() -> Where:
        hubs = among("v.key", map(name_key, initiative_names(reader)))
        where = Where("v.initiative IS NULL") & ~hubs
        for hub in reader.files(marked("includes") & NOTES):
            where &= ~member_of(reader.membership(hub.path))
        return where

    return reader.remember("no initiative", unclaimed)


def is_shareable(reader: Reader, node: Node) -> bool:
    """The first gate: the note is no conversation, has an initiative, and all its initiatives are team."""
    if node.type == CONVERSATION:
        return False
    # A hub that the caller cannot see still has its say.
    reader = reader.but(hide=False)
    hubs = [reader.hub(name) for name in initiatives_of(reader, node)]
    return bool(hubs) and all(hub and reader.note(hub).share_policy == "team" for hub in hubs)


def near_matches(reader: Reader) -> list[str]:
    from difflib import get_close_matches

    by_key = {fold(name): name for name in initiative_names(reader)}
    return [by_key[key] for key in get_close_matches(fold(reader.initiative or "")[:200], by_key, cutoff=0.7)]


def unknown_notice(reader: Reader) -> str:
    near = near_matches(reader)
    hint = (
        f"Did you mean {' or '.join(near)}?" if near else "`initiatives` lists them; a capture creates one."
    )
    return f'There is no initiative "{reader.initiative}". {hint}'


def _spelling(reader: Reader, key: str) -> str | None:
    for member in reader.files(has_term("initiative", key) & NOTES, Page(1), "any"):
        hub = reader.hub(key)
        written = next(name for name in reader.note(member).initiatives if name_key(name) == key)
        return hub.name if hub else written.rpartition("/")[2]
    return None
