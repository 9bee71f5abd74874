"""What both languages do to lists and texts."""

from collections.abc import Callable

from vaultkit.features.query.limits import DEEPEST_VALUE, LARGEST_VALUE, over_limit
from vaultkit.features.query.run import Run
from vaultkit.notes.comparisons import identity, sort_key
from vaultkit.notes.values import Value


def flat(values: list[Value], depth: int = DEEPEST_VALUE) -> list[Value]:
    found = []
    for value in values:
        if isinstance(value, list) and depth > 0:
            found += flat(value, depth - 1)
            if len(found) > LARGEST_VALUE:
                raise over_limit("The query makes a list that is too long")
        else:
            found.append(value)
    return found


def unique(values: list[Value]) -> list[Value]:
    firsts: dict[object, Value] = {}
    for value in values:
        firsts.setdefault(identity(value), value)
    return list(firsts.values())


def ordered(
    run: Run, values: list[Value], key: Callable[[Value], Value] = lambda value: value
) -> list[Value]:
    return sorted(values, key=lambda value: sort_key(run.budget.charge(key(value)), run.zone))


def joined(run: Run, values: list[Value], separator: str, text: Callable[[Value], str]) -> str:
    run.budget.require_room(len(values) * len(separator))
    return separator.join(map(text, values))


def replaced(run: Run, text: str, old: str, new: str) -> str:
    run.budget.require_room(text.count(old) * len(new))
    return text.replace(old, new)
