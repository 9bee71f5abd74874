"""Tests on a note's properties: equals, contains, less, greater, exists."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import tzinfo
from typing import Any

from vaultkit.core.view import View
from vaultkit.errors import VaultError
from vaultkit.index.read.node import Node
from vaultkit.index.read.where import EVERYTHING, Where, has_term
from vaultkit.notes.names import fold
from vaultkit.notes.times import parse_time, read_time, short_time

_SPELLINGS = {"eq": "equals", "=": "equals", "lt": "less", "<": "less", "gt": "greater", ">": "greater"}
_NUMBER, _TIME, _TEXT = range(3)
_TESTS = ("equals", "contains", "less", "greater", "exists")
# Every note has these, written or not.
_DERIVED = ("name", "path", "id", "type", "tier", "layer", "tags")


def values_of(view: View, node: Node) -> dict[str, Any]:
    """By folded name: the properties as written, over what the note has by default."""
    note = view.note(node)
    written = {fold(name): value for name, value in note.properties.items()}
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
        if name not in _DERIVED and test != "exists" and wanted is not None:
            narrowing &= has_term("property", name)
    return narrowing, lambda values: all(
        _passes(_with_parents(values) if name == "tags" else values.get(name), test, to, view)
        for name, test, to in tests
    )


def comparable(value: Any, zone: tzinfo) -> tuple[int, Any]:
    """Numbers, then times, then text, each in its own order. A link compares as the name that it shows."""
    if isinstance(value, list):
        return comparable(value[0] if value else "", zone)
    if isinstance(value, bool):
        return _TEXT, str(value).lower()
    text = str(value).strip()
    with suppress(ValueError):
        if any(map(str.isdigit, text)):
            return _NUMBER, float(text)
    with suppress(ValueError):
        return _TIME, read_time(text, zone)
    if text.startswith("[[") and text.endswith("]]"):
        text = text[2:-2].partition("|")[0].rpartition("/")[2]
    return _TEXT, fold(text).removeprefix("#")


def _with_parents(values: Mapping[str, Any]) -> list[str]:
    """The tag a/b answers to a, as in Obsidian."""
    tags = [str(tag).split("/") for tag in values.get("tags") or ()]
    return ["/".join(parts[:depth]) for parts in tags for depth in range(1, len(parts) + 1)]


def _equals(value: Any, wanted: Any, zone: tzinfo) -> bool:
    held, target = comparable(value, zone), comparable(wanted, zone)
    if held[0] == target[0] == _NUMBER and isinstance(value, str) and isinstance(wanted, str):
        return value.strip() == wanted.strip()  # "1.10" is not "1.1"
    if held[0] == target[0] == _TIME and ":" not in str(wanted):
        return short_time(held[1], zone)[:10] == short_time(target[1], zone)[:10]
    return held == target


def _passes(value: Any, test: str, wanted: Any, view: View) -> bool:
    items = [each for each in (value if isinstance(value, list) else [value]) if each not in (None, "")]
    if test == "exists":
        return bool(items) == (str(wanted).lower() != "false")
    if wanted is None:
        return not items
    if isinstance(wanted, list):
        return all(_passes(value, test, each, view) for each in wanted)
    if test in ("equals", "contains"):
        in_part = test == "contains" and any(fold(str(wanted)) in fold(str(each)) for each in items)
        return in_part or any(_equals(each, wanted, view.zone) for each in items)
    target, held = comparable(wanted, view.zone), [comparable(each, view.zone) for each in items]
    if target[0] == _TEXT:
        with suppress(VaultError):
            target = _TIME, parse_time(str(wanted), view.zone, view.moment)
    return any(each[0] == target[0] and (each < target if test == "less" else each > target) for each in held)
