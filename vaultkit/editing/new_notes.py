"""Stages a new note: its name, its place, its properties and, if need be, its initiative's hub."""

import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from itertools import count
from uuid import UUID

from vaultkit.core.transaction import Transaction
from vaultkit.editing.capture import Capture
from vaultkit.editing.linking import link_to
from vaultkit.editing.places import checked_folder, require_findable
from vaultkit.errors import VaultError
from vaultkit.index.read.initiatives import initiative_names, initiatives_of, is_known, near_matches
from vaultkit.index.read.node import name_of
from vaultkit.index.scope import initiative_key, initiative_name
from vaultkit.notes import edits
from vaultkit.notes.identity import id_property
from vaultkit.notes.names import fold, legal_name, title_from
from vaultkit.notes.note import ARCHIVAL_TYPES
from vaultkit.notes.parse import parse_note
from vaultkit.notes.properties import compose, set_properties
from vaultkit.notes.resolution import name_key
from vaultkit.notes.tags import checked_tags, require_tags
from vaultkit.notes.times import read_time, write_time

_REPEAT_SECONDS = 600
_PLAIN_CAPTURES = ("episode", "cite", "note")


def create_note(
    tx: Transaction,
    name: str | None,
    body: str,
    capture: Capture | None = None,
    *,
    type: str | None = None,
    properties: Mapping[str, object] | None = None,
    folder: str | None = None,
    initiatives: Sequence[str] | None = None,
    template: str = "",
    automatic: bool = False,
    once: bool = False,
    made_from: Iterable[str] = (),
) -> str:
    """Gives its path.

    Without a `name` it is named from its first words. That name, or an `automatic` one, gets a suffix if
    it is taken. `initiatives` default to the call's. With `once`, the same note made in the last ten
    minutes stands in for it. It is as restricted as the notes at the paths `made_from`.
    """
    capture, view = capture or Capture(), tx.view
    require_tags(properties or {})
    if name is None and not body.strip():
        raise VaultError("usage", "The body is empty. Say what to remember.")
    if folder is not None:
        folder = checked_folder(tx, folder)
    if initiatives is None:
        initiatives = [view.initiative] if view.initiative else []
    hubs = [ensure_hub(tx, each) for each in initiatives]
    type = (type or "").strip().lower() or None
    usual_tier = "archival" if type in ARCHIVAL_TYPES else "operational"
    if folder is None:
        home = initiative_name(initiatives[0]) if initiatives else "inbox"
        home = legal_name(name_of(hubs[0])) if hubs and hubs[0] else home
        folder = checked_folder(tx, f"{view.config.folders.memory}/{home}")
        if (capture.tier or usual_tier) == "operational":
            folder += f"/{datetime.fromtimestamp(view.moment, view.zone):%Y-%m}"
    title = title_from(body) if name is None else name.strip()
    automatic = automatic or name is None
    stem = legal_name(title) if automatic else free_name(tx, title, initiatives)
    given = {**parse_note(template or "", view.zone).properties, **(properties or {})}
    written: dict[str, object] = {
        id_property(given): new_id(view.moment),
        "type": None if type == "note" else type,
        "initiatives": [
            link_to(tx, hub, f"{folder}/{stem}.md") if hub else f"[[{each}]]"
            for each, hub in zip(initiatives, hubs, strict=True)
        ],
        "aliases": [title] if not automatic and title != stem else None,
        "tier": None if capture.tier == usual_tier else capture.tier,
        "layer": None if capture.layer == "warm" else capture.layer,
        "tags": checked_tags(capture.tags),
        **interval(tx, capture.valid_from, capture.valid_to),
        **(tx.grounding().pins(view, capture.files) if capture.files and tx.grounding else {}),
    }
    written = {key: value for key, value in written.items() if value}
    text = _text(template, _merged(written, properties or {}), body, tx)
    for number in count(1):
        numbered = stem if number == 1 else f"{stem} ({number})"
        holders = _holders(tx, numbered)
        if not holders:
            break
        if once and (repeat := next((path for path in holders if _is_repeat(tx, path, text)), None)):
            return repeat
    path = f"{folder}/{numbered}.md".lstrip("/")
    require_findable(tx, path)
    if body.startswith("---\n") and parse_note(body, view.zone).properties:
        tx.notices.append("The body starts with frontmatter, which was kept as text. revise sets properties.")
    if tx.read(path) is not None:
        raise VaultError(
            "forbidden" if view.hide else "exists", f"{path} cannot be written. Choose another name."
        )
    tx.write(path, text)
    for source in made_from:
        tx.derive(path, source)
    return path


def ensure_hub(tx: Transaction, name: str) -> str | None:
    """The path of the initiative's hub, which is created if the initiative is new. Plain names have none."""
    view = tx.view.but(initiative=name)
    if hub := view.hub(name):
        if hub.type != "initiative" and hub.name not in initiative_names(view):
            tx.notices.append(f"{hub.path} is now the hub of an initiative.")
        return hub.path
    stem = initiative_name(name)
    if staged := _holders(tx, stem):
        return next((path for path in staged if view.index.rules.kind(path) == "note"), None)
    if is_known(view):
        return None
    path = checked_folder(tx, f"{view.config.folders.memory}/{stem}") + f"/{stem}.md"
    aliases = {"aliases": [name]} if name != stem else {}
    tx.write(path, compose({"id": new_id(view.moment), "type": "initiative", **aliases}, ""))
    near = "".join(f' "{each}" is close: did you mean that?' for each in near_matches(view)[:1])
    tx.notices.append(f'Created the initiative "{stem}".{near}')
    return path


def free_name(tx: Transaction, title: str, initiatives: Sequence[str], own_path: str | None = None) -> str:
    """The file name for a chosen title, which no other note may have."""
    stem = legal_name(title[:-3] if title.lower().endswith(".md") else title)
    holders = [path for path in _holders(tx, stem) if path != own_path]
    if holders and initiatives and all(_is_elsewhere(tx, path, initiatives) for path in holders):
        stem = legal_name(f"{stem} ({initiatives[0]})")
        holders = [path for path in _holders(tx, stem) if path != own_path]
    if holders and not tx.view.file(holders[0]):
        raise VaultError("exists", f'"{stem}" is needed for {holders[0]}. Choose another name.')
    if holders:
        more = ", or edit or supersede that note" if tx.verb in _PLAIN_CAPTURES else ""
        raise VaultError("exists", f'The name "{stem}" is taken by {holders[0]}. Choose another name{more}.')
    return stem


def interval(tx: Transaction, valid_from: str | None, valid_to: str | None) -> dict[str, str | None]:
    """Two time literals as they are written in a note."""
    zone = tx.view.zone
    start, end = (write_time(each, zone, tx.view.moment) if each else None for each in (valid_from, valid_to))
    if start and end and read_time(start, zone) >= read_time(end, zone):
        raise VaultError("usage", f"valid_to ({end}) must come after valid_from ({start}).")
    return {"valid_from": start, "valid_to": end}


def new_id(moment: float) -> str:
    """A UUIDv7, which the standard library has only from Python 3.14."""
    bits = int(moment * 1000) << 80 | int.from_bytes(os.urandom(10))
    return str(UUID(int=bits & ~(0xF << 76 | 0x3 << 62) | 0x7 << 76 | 0x2 << 62))


def _holders(tx: Transaction, stem: str) -> list[str]:
    """A hidden note does not hold a name against an agent: a refusal would give it away."""
    key, everything = name_key(f"{stem}.md"), tx.view.but(hide=False)
    unseen = everything.named(key).keys() - tx.view.named(key).keys()
    return [path for path in tx.paths_named(key) if path not in unseen]


def _is_elsewhere(tx: Transaction, path: str, initiatives: Sequence[str]) -> bool:
    node = tx.view.file(path)
    theirs = {initiative_key(name) for name in initiatives_of(tx.view, node)} if node else set()
    return bool(theirs) and theirs.isdisjoint(map(initiative_key, initiatives))


def _is_repeat(tx: Transaction, path: str, text: str) -> bool:
    node = tx.view.file(path)
    made = (UUID(node.id).int >> 80) / 1000 if node and node.id else 0
    if tx.view.moment - made > _REPEAT_SECONDS:
        return False
    old, new = tx.note(path), parse_note(text, tx.view.zone)
    # A time given as "now" or "3d" has moved on since.
    moved = [
        name
        for name in ("valid_from", "valid_to")
        if 0 < (getattr(new, name) or 0) - (getattr(old, name) or 0) <= tx.view.moment - made + 1
    ]
    apart = dict.fromkeys((id_property(new.properties), *moved))
    return set_properties(tx.text(path), apart) == set_properties(text, apart)


def _merged(ours: Mapping[str, object], theirs: Mapping[str, object]) -> dict[str, object]:
    """Lists add up; any other value of `theirs` replaces ours."""
    merged = dict(ours)
    for name, value in theirs.items():
        held = merged.get(key := fold(name) if fold(name) in merged else name)
        if isinstance(held, list) and value is not None:
            value = held + [
                each for each in (value if isinstance(value, list) else [value]) if each not in held
            ]
        merged[key] = value
    return merged


def _text(template: str, properties: Mapping[str, object], body: str, tx: Transaction) -> str:
    if not template:
        return compose({key: value for key, value in properties.items() if value is not None}, body)
    held = parse_note(template, tx.view.zone).properties
    lists = {key: value for key, value in held.items() if isinstance(value, list)}
    changes = {key: value for key, value in _merged(lists, properties).items() if value != lists.get(key, ())}
    text = set_properties(template, changes)
    return edits.append(text, body) if body.strip() else text
