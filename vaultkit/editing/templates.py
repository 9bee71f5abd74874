"""The vault's Obsidian templates, filled in for a new note."""

from datetime import datetime

from vaultkit.core.lookup import lookup, resolve
from vaultkit.core.transaction import Transaction
from vaultkit.core.view import View
from vaultkit.errors import VaultError
from vaultkit.index.read.node import Node, name_of
from vaultkit.index.read.periodic_notes import PeriodicNote, calendar_of, period_settings, periodic_note
from vaultkit.index.read.where import one_of
from vaultkit.notes.names import fold
from vaultkit.notes.templater import NewNote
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


def folder_template(view: View, folder: str) -> Node | None:
    """The one that Templater applies in this folder, or else in the nearest above it."""
    inner = fold(f"/{folder.strip('/')}/")
    rules = {
        fold(f"/{each}/").replace("///", "/"): name
        for each, name in view.config.obsidian.templater.by_folder.items()
    }
    nearest = max(filter(inner.startswith, rules), key=len, default=None)
    return view.follow(rules[nearest], "") if nearest else None


def filled(
    tx: Transaction, template: Node, title: str, folder: str | None, periodic: PeriodicNote | None = None
) -> str:
    view = tx.view
    now = datetime.fromtimestamp(view.moment, view.zone)
    day_format = period_settings(view, "day").format.rpartition("/")[2]
    calendar = calendar_of(view, periodic.period if periodic else "day")
    note = NewNote(title, now, folder, periodic.day if periodic else None, day_format, calendar)
    text, left_out = fill_template(view.text(template), note, view.config.obsidian.templates)
    if left_out:
        tx.notices.append(
            f"{template.path} has code that only Templater can run, which was left out: "
            f"{'; '.join(each[:80] for each in left_out[:5])}. Check the note, and add what is missing."
        )
    return text


def note_to_append_to(tx: Transaction, name: str) -> str:
    """The named note's path. A periodic note that is not there yet is staged from its template."""
    view = tx.view
    periodic = periodic_note(view, name.strip())
    if not periodic or lookup(view, name):
        return resolve(view, name).path
    path, folder = periodic.path, periodic.path.rpartition("/")[0]
    if tx.read(path) is None:
        template = view.follow(periodic.template, "") if periodic.template else folder_template(view, folder)
        tx.write(path, filled(tx, template, name_of(path), folder, periodic) if template else "")
    return path
