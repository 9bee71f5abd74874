"""Work: notes of type task, and checkboxes in any note."""

from typing import Annotated, Literal

from vaultkit.core.lookup import resolve
from vaultkit.core.transaction import Transaction
from vaultkit.core.view import View
from vaultkit.declare.declaration import NoteName, Text, verb
from vaultkit.editing.capture import Capture
from vaultkit.editing.new_notes import create_note
from vaultkit.editing.templates import note_to_append_to
from vaultkit.errors import VaultError
from vaultkit.features.tasks.todo_list import Task, as_task, todos
from vaultkit.index.read.node import name_of
from vaultkit.index.read.page import Page
from vaultkit.notes import edits
from vaultkit.notes.names import fold
from vaultkit.notes.note import Checkbox
from vaultkit.notes.times import write_time
from vaultkit.results import Listing, Written


@verb
def task(
    tx: Transaction,
    capture: Capture,
    body: Text,
    due: Annotated[str | None, "A date, or 3d for in 3 days"] = None,
    into: Annotated[NoteName | None, "Append a checkbox to this note, such as @today"] = None,
) -> Written:
    """Add a todo, or a reminder with a deadline: a note of its own, or a checkbox in another note."""
    due = due and write_time(due, tx.view.zone, tx.view.moment, ahead=True)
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
    line = f"- [ ] {' '.join(body.split())}" + (f" [due:: {due}]" if due else "")
    tx.write(path, edits.append(tx.text(path), line))
    if len(tx.note(path).checkboxes) == boxes:
        raise VaultError("format", f"{path} leaves a code block open, which would hide the task. Close it.")
    return tx.commit(f"task: in {name_of(path)}", path)


@verb
def done(
    tx: Transaction, name: NoteName, item: Annotated[str | None, "Tick the checkbox with this text"] = None
) -> Written:
    """Complete a todo: finish a task, or tick one checkbox of a note."""
    node = resolve(tx.view, name)
    boxes = tx.note(node.path).checkboxes
    if item is not None:
        tx.write(node.path, edits.tick(tx.text(node.path), _holding(boxes, item, node.path).line))
    elif node.type != "task" and not node.status and boxes:
        raise VaultError("usage", f"{node.path} is not a task. Give item to tick one of: {_listed(boxes)}")
    elif node.status != "done":
        tx.set_properties(node.path, {"status": "done"})
    return tx.commit(f"done: {node.name}", node.path)


@verb(cost="moderate")
def tasks(view: View, page: Page, status: Literal["open", "done"] = "open") -> Listing[Task]:
    """The todo list: open to-dos, checkboxes included, overdue first and then by deadline."""
    found = todos(view, done=status == "done")
    not_valid = len(todos(view.but(valid_at=None), done=status == "done")) - len(found)
    items = [as_task(view, todo, 500) for todo in page.cut(found)]
    return Listing(items=items, total=len(found), not_valid=not_valid, offset=page.offset)


def _holding(boxes: tuple[Checkbox, ...], item: str, path: str) -> Checkbox:
    wanted = fold(" ".join(item.split()))
    texts = {box: fold(" ".join(box.text.split())) for box in boxes}
    # The whole text comes before a part of it, and an open box before a ticked one.
    fitting = [box for box in boxes if texts[box] == wanted] or [
        box for box in boxes if wanted and wanted in texts[box]
    ]
    if not fitting:
        raise VaultError("not_found", f'No checkbox in {path} holds "{item[:80]}". It has: {_listed(boxes)}')
    unticked = tuple(box for box in fitting if not box.done)
    if len({texts[box] for box in unticked}) > 1:
        message = f'{len(unticked)} checkboxes hold "{item[:80]}". Give more of one: {_listed(unticked)}'
        raise VaultError("ambiguous", message)
    return (unticked or fitting)[0]


def _listed(boxes: tuple[Checkbox, ...]) -> str:
    open_first = sorted(boxes, key=lambda box: box.done)
    shown = "; ".join(box.text[:80] for box in open_first[:10]) or "none"
    return f"{shown}; …" if len(boxes) > 10 else shown
