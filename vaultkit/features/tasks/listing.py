"""The result of `tasks`, and its filter by tag."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC

from vaultkit.core.view import View
from vaultkit.features.tasks.todo_list import Task, Todo
from vaultkit.index.read.node import Node
from vaultkit.notes.tags import includes_tag
from vaultkit.notes.task_fields import task_fields
from vaultkit.results import Listing, counted


class TaskList(Listing[Task], frozen=True, kw_only=True):
    overdue: int = 0  # of the total

    def _asides(self) -> list[str]:
        return ([f"{self.overdue} overdue"] if self.overdue else []) + super()._asides()

    def _texts(self) -> Iterator[str]:
        """A run of checkboxes names its note once, and a subtask is indented below its parent."""
        path, above = None, list[int | None]()
        for task in self.items:
            if task.line is None:
                path = None
                yield task.as_text()
                continue
            title = "" if task.path == path else f"In {task.handle}:\n"
            above = (
                above[: above.index(task.parent_line) + 1] if not title and task.parent_line in above else []
            )
            remarks = [f"under {task.parent}"] if task.parent and not above else []
            yield f"{title}{'  ' * len(above)}{task.as_checkbox(*remarks)}"
            path, above = task.path, [*above, task.line]

    def rows(self) -> list[dict[str, str]]:
        return []


def has_tag(view: View, todo: Todo, tag: str) -> bool:
    """Whether the checkbox has it, or its note does other than on a checkbox. Nested tags count too."""
    if not todo.box:
        return True
    tags = view.remember(("tags of a note", todo.node.content), lambda: _own_tags(view, todo.node))
    return includes_tag((*tags, *_tags_in(todo.box.text)), tag)


def _own_tags(view: View, node: Node) -> tuple[str, ...]:
    boxes = {box.line for box in view.note(node).checkboxes}
    lines = enumerate(view.text(node).split("\n"), 1)
    return _tags_in("\n".join("- task" if number in boxes else line for number, line in lines))


def _tags_in(text: str) -> tuple[str, ...]:
    from vaultkit.notes.parse import parse_note

    return parse_note(text, UTC).tags


def unread_deadlines(todos: list[Todo]) -> list[str]:
    """Names fields such as `duedate`, whose tasks a list by deadline would pass over in silence."""
    texts = (todo.box.text for todo in todos if todo.box and todo.due is None)
    names = Counter(name for text in texts for name in task_fields(text) if re.search("due|deadline", name))
    return [
        f"Left out: {counted(count, 'task')} with a `{name[:40]}` that is no due date to the Tasks plugin. "
        "Without due_before they are listed."
        for name, count in names.most_common(3)
    ]
