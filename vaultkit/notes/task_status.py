"""Which of a note's to-dos are open, done or cancelled."""

from vaultkit.notes.note import Checkbox, Note
from vaultkit.obsidian import Tasks, TaskStatus

_DONE = ("done", "complete", "completed", "finished", "closed", "resolved", "archived")
_CANCELLED = ("cancelled", "canceled", "dropped", "abandoned", "wontfix", "won't do")


def note_status(status: str | None) -> TaskStatus:
    """What the `status` of a task note means."""
    return "done" if status in _DONE else "cancelled" if status in _CANCELLED else "open"


def todos_of(note: Note, settings: Tasks) -> list[tuple[TaskStatus, float | None, Checkbox | None]]:
    """The status and deadline of the note itself, if it is a task, and of each checkbox that is one."""
    own = [(note_status(note.status), note.due, None)] if note.type == "task" else []
    boxes = [(settings.status(box.mark, box.text), box.due, box) for box in note.checkboxes]
    return [todo for todo in (*own, *boxes) if todo[0] != "none"]
