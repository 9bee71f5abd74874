"""Writes and closes checkboxes as the Tasks plugin does."""

import re
from datetime import date, datetime

from vaultkit.core.transaction import Transaction
from vaultkit.core.view import View
from vaultkit.errors import VaultError
from vaultkit.index.read.page import Page
from vaultkit.index.read.where import HAS_OPEN_TODOS
from vaultkit.notes.body import CHECKBOX_PREFIX
from vaultkit.notes.names import fold
from vaultkit.notes.note import Checkbox
from vaultkit.notes.syntax import without_block_id
from vaultkit.notes.task_fields import (
    DATE_SIGNS,
    description,
    task_fields,
    with_date,
    without_fields,
)
from vaultkit.notes.times import read_time
from vaultkit.obsidian import TaskFormat, TaskStatus

_PREFIX = re.compile(CHECKBOX_PREFIX)
# The first of these that a task has is the one that its rule moves.
_PLANNED = ("due", "scheduled", "start")
_NOTES_SAMPLED = 20


def new_checkbox(tx: Transaction, path: str, body: str, due: str | None) -> str:
    settings, text = tx.view.config.obsidian.tasks, " ".join(body.split())
    if settings.global_filter not in text:
        text = f"{settings.global_filter} {text}"
    dates = {"created": _today(tx.view).isoformat() if settings.created_date else None, "due": due}
    for name, day in dates.items():
        if day:
            text = with_date(text, name, day, _format(tx, path, text))
    return f"- [{settings.mark_for('open') or ' '}] {text}"


def choose(tx: Transaction, path: str, item: str, status: TaskStatus) -> Checkbox:
    """The one checkbox that has this text, or that `line 7` names, and that is to get this status."""
    settings, wanted = tx.view.config.obsidian.tasks, _plain(item)
    boxes = tx.note(path).checkboxes
    # The whole text comes before a part of it, and an open box before a closed one.
    fitting = (
        [box for box in boxes if wanted in (_plain(box.text), _plain(description(box.text)))]
        or [box for box in boxes if wanted == f"line {box.line}"]
        or [box for box in boxes if wanted and wanted in _plain(box.text)]
    )
    if not fitting:
        message = f'No checkbox in {path} holds "{item[:80]}". It has: {listed(tx, path, boxes)}'
        raise VaultError("not_found", message)
    still_open = [box for box in fitting if settings.meaning(box.mark) == "open"]
    # One that has the status already is no guess, since nothing changes.
    candidates = still_open or [box for box in fitting if settings.meaning(box.mark) == status][:1] or fitting
    if len(candidates) > 1:
        raise VaultError(
            "ambiguous",
            f'{len(candidates)} checkboxes hold "{item[:80]}". Give more of one, or its line as the '
            f'item, as in "line {candidates[0].line}": {listed(tx, path, tuple(candidates))}',
        )
    return candidates[0]


def item_for(box: Checkbox, boxes: tuple[Checkbox, ...]) -> str:
    """What `choose` takes for this box alone: its text, which outlasts edits above it, or else its line."""
    wanted = _plain(box.text)
    fitting = [each for each in boxes if wanted in (_plain(each.text), _plain(description(each.text)))]
    return box.text if len(fitting) == 1 and 0 < len(wanted) <= 200 else f"line {box.line}"


def listed(tx: Transaction, path: str, boxes: tuple[Checkbox, ...]) -> str:
    under = {item.line: f", under {item.heading[:40]}" for item in tx.note(path).items if item.heading}
    open_first = sorted(boxes, key=lambda box: tx.view.config.obsidian.tasks.meaning(box.mark) != "open")
    shown = "; ".join(
        f"{box.text[:80]} (line {box.line}{under.get(box.line, '')})" for box in open_first[:10]
    )
    return f"{shown}; …" if len(boxes) > 10 else shown or "none"


def close(tx: Transaction, path: str, box: Checkbox, status: TaskStatus) -> None:
    """Marks it done or cancelled, with the date. A recurring task that is done gets its next one."""
    settings, mark = tx.view.config.obsidian.tasks, tx.view.config.obsidian.tasks.mark_for(status)
    if settings.meaning(box.mark) == status:
        return
    if settings.meaning(box.mark) == "none" or not mark:
        message = (
            f"By the Tasks plugin's statuses, [{box.mark}] cannot become {status}. Use edit to change it."
        )
        raise VaultError("usage", message)
    lines = tx.text(path).split("\n")
    line = lines[box.line - 1]
    prefix = found[0] if (found := _PREFIX.match(line)) else ""
    is_task = settings.status(box.mark, box.text) != "none"
    text = _dated(tx, path, box.text, status) if is_task else box.text
    written = [f"{prefix}[{mark}]{line[len(prefix) + 3 :].replace(box.text, text, 1)}"]
    if is_task and status == "done":
        following = _next_occurrence(tx, path, box.text)
        if _is_deleted_when_done(tx, path, box):
            written = []
            tx.notices.append("Its line is removed, as its text asks for when it is done.")
        if following:
            new = f"{prefix}[{settings.mark_for('open') or ' '}] {following}"
            written.insert(len(written) if settings.next_below else 0, new)
            tx.notices.append(f"Added the next one: {following[:200]}")
    lines[box.line - 1 : box.line] = written
    tx.write(path, "\n".join(lines))


def _dated(tx: Transaction, path: str, text: str, status: TaskStatus) -> str:
    settings = tx.view.config.obsidian.tasks
    name, other = ("completion", "cancelled") if status == "done" else ("cancelled", "completion")
    wanted = settings.done_date if status == "done" else settings.cancelled_date
    if wanted is None:
        # Without the plugin's settings, only a line that is written for the plugin gets a date.
        wanted = any(each.format == "emoji" or each.name == "repeat" for each in task_fields(text).values())
    text = without_fields(text, other)
    return with_date(text, name, _today(tx.view).isoformat(), _format(tx, path, text)) if wanted else text


def _next_occurrence(tx: Transaction, path: str, text: str) -> str | None:
    view, fields = tx.view, task_fields(text)
    settings, today = view.config.obsidian.tasks, _today(view)
    if "repeat" not in fields:
        return None
    from vaultkit.features.tasks.recurrence import next_day

    rule, format = fields["repeat"].value, _format(tx, path, text)
    # The next one is a new task: ids, and the dates of this one's life, stay behind.
    text = without_fields(without_block_id(text), "completion", "cancelled", "id", "dependson")
    text = (
        with_date(text, "created", today.isoformat(), format)
        if settings.created_date
        else without_fields(text, "created")
    )
    planned = [name for name in _PLANNED if name in fields]
    if settings.next_unscheduled and "scheduled" in planned and len(planned) > 1:
        planned.remove("scheduled")
        text = without_fields(text, "scheduled")
    try:
        days = {
            name: datetime.fromtimestamp(read_time(fields[name].value, view.zone), view.zone).date()
            for name in planned
        }
        reference = next(iter(days.values()), today)
        shift = next_day(rule, reference, today) - reference
        for name, day in days.items():
            old, new = fields[name].value, (day + shift).isoformat()
            # A link or a time of day around the date stays.
            text = with_date(text, name, old.replace(str(day), new) if str(day) in old else new, format)
    except (ValueError, OverflowError):
        tx.notices.append(
            f'No next one was added, since "{rule[:80]}" or a date of the task cannot be read. Add it with '
            'task; rules look like "every 2 weeks on Friday" or "every month on the last".'
        )
        return None
    return text


def _is_deleted_when_done(tx: Transaction, path: str, box: Checkbox) -> bool:
    """A line that holds others stays, or they would be left under the wrong one."""
    asked = task_fields(box.text).get("oncompletion")
    if not asked or asked.value.lower() != "delete":
        return False
    return not any(
        item.parent == box.line or (item.line == box.line and len(item.lines) > 1)
        for item in tx.note(path).items
    )


def _format(tx: Transaction, path: str, text: str) -> TaskFormat:
    """The plugin's setting. Without it, that of the task itself, else of its note, else of the vault."""
    view = tx.view.but(initiative=None)
    if format := view.config.obsidian.tasks.format or _usual_format([text]):
        return format
    if format := _usual_format([box.text for box in tx.note(path).checkboxes]):
        return format
    notes = view.notes(HAS_OPEN_TODOS, Page(_NOTES_SAMPLED), "due")
    return _usual_format([box.text for node in notes for box in view.note(node).checkboxes]) or "dataview"


def _usual_format(texts: list[str]) -> TaskFormat | None:
    fields = (field for text in texts for field in task_fields(text).values())
    formats = [field.format for field in fields if field.name in DATE_SIGNS or field.name == "repeat"]
    return max(sorted(set(formats)), key=formats.count, default=None)


def _today(view: View) -> date:
    return datetime.fromtimestamp(view.moment, view.zone).date()


def _plain(text: str) -> str:
    return fold(" ".join(text.split()))
