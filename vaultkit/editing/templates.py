"""The vault's Obsidian templates, filled in for a new note."""

from datetime import datetime

from vaultkit.config import obsidian_settings
from vaultkit.core.lookup import daily_path, lookup, resolve
from vaultkit.core.transaction import Transaction
from vaultkit.core.view import View
from vaultkit.errors import VaultError
from vaultkit.index.read.node import Node, name_of
from vaultkit.index.read.where import one_of
from vaultkit.notes.names import fold
from vaultkit.notes.templates import fill_template


def find_template(view: View, name: str) -> Node | None:
    wanted = fold(name.strip()).removesuffix(".md")
    templates = view.files(one_of("kind", "template"))
    for ending in (f"/{wanted}.md", f"/{wanted} template.md"):
        if found := [node for node in templates if f"/{fold(node.path)}".endswith(ending)]:
            return min(found, key=lambda node: len(node.path))
    return None


def named_template(view: View, name: str) -> Node:
    if template := find_template(view, name):
        return template
    names = ", ".join(node.name for node in view.files(one_of("kind", "template"))[:60]) or "none"
    raise VaultError(
        "not_found", f'{view.config.folders.templates}/ has no template "{name}". It has: {names}.'
    )


def filled(view: View, template: Node, title: str, day: datetime | None = None) -> str:
    settings = obsidian_settings(view.workspace.root, "templates")
    now = datetime.fromtimestamp(view.moment, view.zone)
    return fill_template(
        view.text(template),
        title,
        datetime.combine(day.date(), now.timetz()) if day else now,
        str(settings.get("dateFormat") or "YYYY-MM-DD"),
        str(settings.get("timeFormat") or "HH:mm"),
    )


def note_to_append_to(tx: Transaction, name: str) -> str:
    """The named note's path. A daily note that is not there yet is staged from its template."""
    view = tx.view
    daily = daily_path(view, name.strip())
    if not daily or lookup(view, name):
        return resolve(view, name).path
    path, day = daily
    if tx.read(path) is None:
        setting = str(obsidian_settings(view.workspace.root, "daily-notes").get("template") or "")
        template = view.follow(setting, "") if setting else None
        tx.write(path, filled(view, template, name_of(path), day) if template else "")
    return path
