"""The open to-dos that a briefing shows: what is current first, and little of the rest."""

from collections import Counter

from vaultkit.core.view import View
from vaultkit.features.tasks.todo_list import Todo, todos_in
from vaultkit.index.read.activity import AS_ADOPTED
from vaultkit.index.read.commits import recorded_at
from vaultkit.index.read.open_todos import likely_current
from vaultkit.index.read.where import EVERYTHING, Where, with_versions
from vaultkit.notes.times import day_in_name, read_time

_MOST, _MOST_OF_A_NOTE, _MOST_NOT_CURRENT = 15, 3, 5
_DAY = 86400
_SOON, _LONG_AGO = 14 * _DAY, 90 * _DAY
_PRESSING, _RECENT, _LATER, _OF_UNKNOWN_AGE, _OLD = range(5)


def foremost(view: View, where: Where = EVERYTHING) -> list[Todo]:
    def found() -> list[Todo]:
        nodes = likely_current(view, where, view.moment - _LONG_AGO, _MOST)
        among = with_versions(node.version for node in nodes)
        adopted = {node.version for node in view.files(among & AS_ADOPTED, order="any")}
        changed = {
            node.version: None if node.version in adopted else recorded_at(view, node.first) for node in nodes
        }
        placed = [
            (_place(view, todo, changed[todo.node.version]), todo) for todo in todos_in(view, nodes, "open")
        ]
        shown, chosen = Counter[str](), list[Todo]()
        for (rank, _), todo in sorted(placed, key=lambda each: each[0]):
            if len(chosen) >= (_MOST if rank < _OF_UNKNOWN_AGE else _MOST_NOT_CURRENT):
                break
            # One long checklist does not crowd out the rest.
            shown[todo.node.path] += rank != _PRESSING
            if shown[todo.node.path] <= _MOST_OF_A_NOTE:
                chosen.append(todo)
        return chosen

    return view.remember_here(("foremost", where, view.moment // _DAY), found)


def _place(view: View, todo: Todo, changed: float | None) -> tuple[int, float]:
    """Its rank, and its place in that. `changed` is None for a note that is as `init` found it."""
    long_ago = view.moment - _LONG_AGO
    if todo.due is not None:
        # An edit of a task's own note shows that it is alive; an edit near a checkbox does not.
        is_tended = not todo.box and changed is not None and changed >= long_ago
        if todo.due < long_ago and not is_tended:
            return _OLD, -todo.due
        return _PRESSING if todo.due < view.moment + _SOON else _LATER, todo.due
    day = day_in_name(todo.node.name)
    dates = (view.note(todo.node).due, read_time(day, view.zone) if day else None, changed)
    if (date := next((each for each in dates if each is not None), None)) is None:
        return _OF_UNKNOWN_AGE, 0
    if date > view.moment + _SOON:
        return _LATER, date
    return _RECENT if date >= long_ago else _OLD, -date
