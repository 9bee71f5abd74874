"""Tests on a note's properties: equals, contains, less, greater, exists."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from vaultkit.core.view import View
from vaultkit.errors import VaultError
from vaultkit.index.read.node import Node
from vaultkit.index.read.property_names import holding
from vaultkit.index.read.where import EVERYTHING, Where
from vaultkit.notes.comparisons import compare, equal
from vaultkit.notes.named_values import held_by_note, look_up
from vaultkit.notes.names import fold
from vaultkit.notes.tags import tag_key, with_parents
from vaultkit.notes.times import parse_time
from vaultkit.notes.values import Value, as_date, as_list, as_number, as_text, is_empty, typed

_SPELLINGS = {"eq": "equals", "=": "equals", "lt": "less", "<": "less", "gt": "greater", ">": "greater"}
_TESTS = ("equals", "contains", "less", "greater", "exists")
# Every note has these, written or not.
DERIVED = ("name", "path", "id", "type", "tier", "layer", "tags")


def values_of(view: View, node: Node) -> dict[str, Any]:
    """By folded name: the properties and inline fields as written, over what the note has by default."""
    note = view.note(node)
    written = {fold(name): value for name, value in held_by_note(note.properties, note.fields).items()}
    defaults = {name: getattr(node, name) for name in ("name", "path", "type", "tier", "layer")}
    return defaults | written | {"tags": list(note.tags)}


def compile_conditions(
    where: Mapping[str, Any], view: View
) -> tuple[Where, Callable[[Mapping[str, Any]], bool]]:
    """A condition that narrows the candidates cheaply, and the full test of `values_of` one."""
    tests = [
        (fold(name), _SPELLINGS.get(test.lower().lstrip("$"), test.lower().lstrip("$")), wanted)
        for name, condition in where.items()
        for test, wanted in (condition if isinstance(condition, dict) else {"equals": condition}).items()
    ]
    narrowing = EVERYTHING
    for name, test, wanted in tests:
        if test not in _TESTS:
            example = '{"rating": {"greater": 5}}'
            raise VaultError("usage", f'"{test}" is no test. Use {", ".join(_TESTS)}, as in {example}.')
        if name not in DERIVED and test != "exists" and wanted is not None:
            narrowing &= holding(name)
    return narrowing, lambda values: all(
        _passes(
            with_parents(values.get("tags") or ()) if name == "tags" else look_up(values, name),
            test,
            to,
            view,
        )
        for name, test, to in tests
    )


def _equals(value: Value, wanted: Value, view: View) -> bool:
    """As in a query, but without regard to case."""
    if (
        isinstance(value, str)
        and isinstance(wanted, str)
        and tag_key(value.strip()) == tag_key(wanted.strip())
    ):
        return True
    return equal(value, wanted, view.zone)


def _passes(value: Any, test: str, wanted: Any, view: View) -> bool:
    written = [each for each in as_list(value) if not is_empty(each)]
    if test == "exists":
        return bool(written) == (str(wanted).lower() != "false")
    if wanted is None:
        return not written
    if isinstance(wanted, list):
        return all(_passes(value, test, each, view) for each in wanted)
    items = typed(written, view.zone)
    if test in ("equals", "contains"):
        in_part = test == "contains" and any(fold(as_text(wanted)) in fold(as_text(each)) for each in written)
        return in_part or any(_equals(each, wanted, view) for each in items)
    order = -1 if test == "less" else 1
    return any(compare(each, _bound(wanted, each, view), view.zone) == order for each in items)


def _bound(wanted: Value, value: Value, view: View) -> Value:
    """Beside a date, `3d` and `today` are times too."""
    is_plain = as_date(wanted, view.zone) or as_number(wanted) is not None
    if as_date(value, view.zone) and not is_plain:
        with suppress(VaultError):
            return datetime.fromtimestamp(parse_time(str(wanted), view.zone, view.moment), view.zone)
    return wanted
