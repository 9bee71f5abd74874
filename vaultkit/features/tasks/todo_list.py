"""To-dos: notes of type task, and checkboxes in any note."""

from collections import Counter
from math import inf

from msgspec import Struct
from msgspec.structs import replace

from vaultkit.core.view import View
from vaultkit.index.read.node import Node
from vaultkit.index.read.page import Page
from vaultkit.index.read.where import EVERYTHING, HAS_OPEN_TODOS, Where, marked, one_of
from vaultkit.notes.note import Checkbox
from vaultkit.notes.times import short_time
from vaultkit.showing.entries import GIST_BYTES, Entry, entry, shortened

_DAY = 86400
_FOREMOST, _FOREMOST_OF_A_NOTE = 15, 3
_HAS_DONE_TODOS = (one_of("type", "task") & one_of("status", "done")) | marked("done_checkbox")


class Todo(Struct, frozen=True, gc=False):
    node: Node
    due: float | None
    box: Checkbox | None = None


class Task(Entry, frozen=True, kw_only=True):
    due: str | None = None
    overdue: bool = False
    line: int | None = None  # of a checkbox, whose text and status these are

    def _marks(self) -> list[str]:
        due = [f"{'OVERDUE since' if self.overdue else 'due'} {self.due[:10]}"] if self.due else []
        return [mark for mark in super()._marks() if mark not in ("task", "open")] + due

    def _text(self) -> str:
        if self.line is None:
            return super()._text()
        box = "[x]" if self.status == "done" else "[ ]"
        marks = (mark for mark in self._marks() if mark != "done")
        return " · ".join((f"{box} {self.text}", f"in {self.handle}", *marks))


def todos(view: View, *, done: bool = False) -> list[Todo]:
    """The soonest due first, then the most recently changed."""

    def found() -> list[Todo]:
        holders = (
            view.notes(_HAS_DONE_TODOS, order="recent") if done else view.notes(HAS_OPEN_TODOS, order="due")
        )
        return _held(view, holders, done)

    return view.remember_here(("todos", done), found)


def foremost(view: View, where: Where = EVERYTHING) -> list[Todo]:
    """The open ones that a briefing shows. One long checklist does not crowd out the rest."""

    def found() -> list[Todo]:
        shown = Counter[str]()
        chosen = []
        # Each of these notes gives at least one, so no later note can give any.
        for todo in _held(view, view.notes(HAS_OPEN_TODOS & where, Page(_FOREMOST), "due"), done=False):
            shown[todo.node.path] += todo.due is None
            if shown[todo.node.path] <= _FOREMOST_OF_A_NOTE:
                chosen.append(todo)
        return chosen[:_FOREMOST]

    return view.remember_here(("foremost", where), found)


def is_overdue(view: View, todo: Todo) -> bool:
    """What is due on a date has all of that day."""
    if todo.due is None or (todo.box.done if todo.box else todo.node.status == "done"):
        return False
    return (todo.due if "T" in short_time(todo.due, view.zone) else todo.due + _DAY) <= view.moment


def as_task(view: View, todo: Todo, size: int = GIST_BYTES) -> Task:
    node, box = todo.node, todo.box
    task = entry(
        view, node, Task, 0 if box else size, due=view.time(todo.due), overdue=is_overdue(view, todo)
    )
    if not box:
        return replace(task, status=node.status or "open")
    return replace(task, text=shortened(box.text, size), status="done" if box.done else "open", line=box.line)


def _held(view: View, nodes: list[Node], done: bool) -> list[Todo]:
    """The catalog's `open_todos` and `due` count by the same rule."""
    found = []
    for node in nodes:
        note = view.note(node)
        if node.type == "task" and (node.status == "done") == done:
            found.append(Todo(node, note.due))
        found += [Todo(node, box.due, box) for box in note.checkboxes if box.done == done]
    return sorted(
        found, key=lambda todo: (inf if todo.due is None else todo.due, -todo.node.first, todo.node.path)
    )
