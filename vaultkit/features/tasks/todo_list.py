"""To-dos: notes of type task, and checkboxes in any note."""

import re
from math import inf

from msgspec import Struct
from msgspec.structs import replace

from vaultkit.core.view import View
from vaultkit.index.read.node import Node
from vaultkit.index.read.records import details
from vaultkit.index.read.where import EVERYTHING, HAS_OPEN_TODOS, Where, marked, one_of
from vaultkit.notes.note import Checkbox, ListItem
from vaultkit.notes.task_fields import description, task_fields
from vaultkit.notes.task_status import todos_of
from vaultkit.notes.times import parse_time, short_time
from vaultkit.obsidian import TaskStatus
from vaultkit.showing.entries import GIST_BYTES, Entry, entry, shortened

_MAY_HOLD_TODOS = one_of("type", "task") | marked("checkbox")
_PARENT_BYTES = 60


class Todo(Struct, frozen=True, gc=False):
    node: Node
    status: TaskStatus
    due: float | None
    box: Checkbox | None = None


class Task(Entry, frozen=True, kw_only=True):
    due: str | None = None
    overdue: bool = False
    # The rest is a checkbox's, and then so are `text` and `status`.
    line: int | None = None
    mark: str | None = None
    heading: str | None = None
    parent_line: int | None = None  # of the list item that it is nested in
    parent: str | None = None  # that item's text
    fields: dict[str, str] = {}  # its dates, priority and recurrence, by Dataview's names

    def _marks(self) -> list[str]:
        due = [f"{'OVERDUE since' if self.overdue else 'due'} {self.due[:10]}"] if self.due else []
        return [mark for mark in super()._marks() if mark not in ("task", "open")] + due

    def _text(self) -> str:
        return super()._text() if self.line is None else self.as_checkbox(f"in {self.handle}")

    def as_checkbox(self, *remarks: str) -> str:
        """It repeats nothing that the mark or the text says."""
        marks = [mark for mark in self._marks() if (mark, self.mark) != ("done", "x")]
        if self.due and self.due[:10] in self.text:
            marks[-1:] = ["OVERDUE"] if self.overdue else []
        return " · ".join((f"[{self.mark}] {self.text}", *remarks, *marks))


def todos(view: View, status: TaskStatus | None = "open", where: Where = EVERYTHING) -> list[Todo]:
    """The soonest due first, then the most recently changed. None is any status."""

    def found() -> list[Todo]:
        if status == "open":
            return todos_in(view, view.notes(HAS_OPEN_TODOS & where, order="due"), status)
        return todos_in(view, view.notes(_MAY_HOLD_TODOS & where, order="recent"), status)

    return view.remember_here(("todos", status, where), found)


def is_overdue(view: View, todo: Todo) -> bool:
    return todo.status == "open" and is_due_before(view, todo, view.moment)


def is_due_before(view: View, todo: Todo, moment: float) -> bool:
    """What is due on a date has all of that day."""
    if todo.due is None:
        return False
    due = short_time(todo.due, view.zone)
    return (todo.due if "T" in due else parse_time(due, view.zone, moment, day_end=True)) < moment


def as_task(view: View, todo: Todo, size: int = GIST_BYTES) -> Task:
    node, box = todo.node, todo.box
    task = entry(
        view, node, Task, 0 if box else size, due=view.time(todo.due), overdue=is_overdue(view, todo)
    )
    if not box:
        return replace(task, status=node.status or "open")
    items = _items_by_line(view, node)
    item = items.get(box.line) or ListItem(box.text, box.line, None, None)
    parent = re.sub(r"^\[.\] ", "", items[item.parent].text).partition("\n")[0] if item.parent else None
    return replace(
        task,
        text=shortened(box.text, size),
        status=todo.status,
        line=box.line,
        mark=box.mark,
        heading=item.heading,
        parent_line=item.parent,
        parent=parent and shortened(description(parent), _PARENT_BYTES),
        fields={name: field.value for name, field in task_fields(box.text).items()},
    )


def _items_by_line(view: View, node: Node) -> dict[int, ListItem]:
    return view.remember(
        ("list items", node.content), lambda: {item.line: item for item in details(view, node).items}
    )


def todos_in(view: View, nodes: list[Node], status: TaskStatus | None) -> list[Todo]:
    found = [
        Todo(node, *todo)
        for node in nodes
        for todo in todos_of(view.note(node), view.config.obsidian.tasks)
        if status in (None, todo[0])
    ]
    return sorted(
        found, key=lambda todo: (inf if todo.due is None else todo.due, -todo.node.first, todo.node.path)
    )
