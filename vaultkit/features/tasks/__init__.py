"""Notes of type task, and checkboxes in any note."""

from vaultkit.features.tasks.checkboxes import item_for
from vaultkit.features.tasks.current_todos import foremost
from vaultkit.features.tasks.todo_list import Task, as_task, is_overdue, todos

__all__ = ["Task", "as_task", "foremost", "is_overdue", "item_for", "todos"]
