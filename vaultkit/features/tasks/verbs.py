"""Work: notes of type task, and checkboxes in any note."""

import re
from datetime import datetime, timedelta
from typing import Annotated, Literal

from msgspec.structs import replace

from vaultkit.core.lookup import resolve
from vaultkit.core.transaction import Transaction
from vaultkit.core.view import View
from vaultkit.declare.declaration import NoteName, Text, verb
from vaultkit.editing.capture import Capture
from vaultkit.editing.new_notes import create_note
from vaultkit.editing.templates import note_to_append_to
from vaultkit.errors import VaultError
from vaultkit.features.tasks.checkboxes import choose, close, listed, new_checkbox
from vaultkit.features.tasks.listing import TaskList, has_tag, unread_deadlines
from vaultkit.features.tasks.todo_list import Todo, as_task, is_due_before, is_overdue, todos
from vaultkit.index.read.node import name_of
from vaultkit.index.read.page import Page
from vaultkit.index.read.where import EVERYTHING, Where, in_folder, tagged, with_versions
from vaultkit.notes import edits
from vaultkit.notes.task_status import note_status
from vaultkit.notes.times import parse_time, write_time
from vaultkit.obsidian import TaskStatus
from vaultkit.results import Written

_AGENTS_PAGE = 250
_CLOSED: dict[bool, TaskStatus] = {False: "done", True: "cancelled"}


@verb
def task(
    tx: Transaction,
    capture: Capture,
    body: Text,
    due: Annotated[str | None, "A date, friday, or 3d for in 3 days"] = None,
    into: Annotated[NoteName | None, "Append a checkbox to this note, such as @today"] = None,
) -> Written:
    """Add a todo, or a reminder with a deadline: a note of its own, or a checkbox in another note."""
    due = due and _deadline(tx, due, whole_day=into is not None)
    if into is None:
        properties = {"status": "open", "due": due or None}
        path = create_note(tx, None, body, capture, type="task", properties=properties, once=True)
        return tx.commit(f"task: {name_of(path)}", path)
    if not body.strip():
        raise VaultError("usage", "The body is empty. Say what is to be done.")
    if capture != Capture():
        raise VaultError(
            "usage", "A checkbox has no layer, tier, tags or validity. Leave out those, or into."
        )
    path = note_to_append_to(tx, into)
    boxes = len(tx.note(path).checkboxes)
    line = new_checkbox(tx, path, body, due)
    tx.write(path, edits.append(tx.text(path), line))
    if len(tx.note(path).checkboxes) == boxes:
        raise VaultError("format", f"{path} leaves a code block open, which would hide the task. Close it.")
    if (initiative := tx.view.initiative) and not _is_in_initiative(tx.view, path):
        tx.notices.append(
            f'This note is outside "{initiative}", so tasks lists it with name or initiative=*.'
        )
    return tx.commit(f"task: in {name_of(path)}", path)


def _is_in_initiative(view: View, path: str) -> bool:
    node = view.file(path)
    return bool(node and view.files(with_versions([node.version]) & view.in_initiative))


@verb
def done(
    tx: Transaction,
    name: NoteName,
    item: Annotated[str | None, "Tick the checkbox with this text, or on `line 7`"] = None,
    cancel: Annotated[bool, "Mark it as cancelled instead"] = False,
) -> Written:
    """Complete a todo: finish a task, or tick one checkbox of a note. A recurring one gets its next."""
    node, status = resolve(tx.view, name), _CLOSED[cancel]
    boxes = tx.note(node.path).checkboxes
    if item is not None:
        close(tx, node.path, choose(tx, node.path, item, status), status)
    elif node.type != "task" and not node.status and boxes:
        message = f"{node.path} is not a task. Give item to tick one of: {listed(tx, node.path, boxes)}"
        raise VaultError("usage", message)
    elif note_status(node.status) != status:
        tx.set_properties(node.path, {"status": status})
    return tx.commit(f"{status}: {node.name}", node.path)


@verb(everyday=True, cost="moderate")
def tasks(
    view: View,
    page: Page,
    status: Annotated[Literal["open", "done", "cancelled", "all"], "Which to list"] = "open",
    folder: Annotated[str | None, "Only in this folder"] = None,
    tag: Annotated[str | None, "On the task or its note"] = None,
    name: Annotated[str | None, "Only in this note"] = None,
    due_before: Annotated[str | None, "A date, or 7d; today lists the overdue"] = None,
) -> TaskList:
    """The todo list: task notes and checkboxes, overdue first and then by deadline."""
    where = _in_folder(view, folder) if folder else EVERYTHING
    if tag := (tag or "").strip():
        where &= tagged(tag)
    if name:
        where &= with_versions([resolve(view, name).version])
        view = view.but(initiative=None)
    wanted = None if status == "all" else status
    limit = parse_time(due_before, view.zone, view.moment, ahead=True) if due_before else None

    def selected(view: View) -> list[Todo]:
        return [
            todo
            for todo in todos(view, wanted, where)
            if (limit is None or is_due_before(view, todo, limit)) and (not tag or has_tag(view, todo, tag))
        ]

    # The lines are short, so more than a usual page of them fit in a reply.
    page = replace(page, default=page.default and _AGENTS_PAGE)
    found = selected(view)
    notices = [] if limit is None else unread_deadlines(todos(view, wanted, where))
    if needed := view.config.obsidian.tasks.global_filter:
        notices.append(f'By the Tasks plugin\'s filter, only checkboxes with "{needed}" count.')
    return TaskList(
        items=[as_task(view, todo, 500) for todo in page.cut(found)],
        total=len(found),
        not_valid=len(selected(view.but(valid_at=None))) - len(found),
        offset=page.offset,
        overdue=sum(is_overdue(view, todo) for todo in found),
        notices=tuple(notices),
    )


def _in_folder(view: View, folder: str) -> Where:
    if not view.files(where := in_folder(folder), Page(1)):
        raise VaultError("not_found", f'No note is in "{folder[:200]}". overview lists the folders.')
    return where


def _deadline(tx: Transaction, due: str, *, whole_day: bool) -> str:
    """Days and weeks from now give a date. A checkbox takes nothing finer, since Tasks could not read it."""
    view = tx.view
    if span := re.fullmatch(r"\+?(\d{1,5}) ?([dw])", due.strip().lower()):
        today = datetime.fromtimestamp(view.moment, view.zone).date()
        return str(today + timedelta(int(span[1]) * (7 if span[2] == "w" else 1)))
    written = write_time(due, view.zone, view.moment, ahead=True)
    if whole_day and "T" in written:
        tx.notices.append(f"A checkbox has a day but no time, so it is due on {written[:10]}.")
    elif due.strip().lower().startswith("next"):  # People differ on which week that means.
        tx.notices.append(f"It is due on {written}, the first such day after today.")
    return written[:10] if whole_day else written
