"""All that a note holds by name: its properties, what is nested in them, and its inline fields."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from vaultkit.notes.durations import read_duration
from vaultkit.notes.links import WIKILINK
from vaultkit.notes.names import fold
from vaultkit.notes.note import InlineField

_NUMBER = r"-?[0-9]{1,15}(?:\.[0-9]{1,15})?"
# What a list in an inline field may consist of. Other text with commas is one text.
_ITEM = re.compile(
    rf"""\s*+(?:"(?P<quoted>(?:[^"\\]|\\.)*+)"|(?P<word>!?{WIKILINK}|\#[^\s,]++|\d{{4}}-\d\d[-\dT:.+Z]*+
    |(?!0\d){_NUMBER}(?:[ ]?[a-z]++)?|(?i:true|false)))\s*+(?:,|\Z)""",
    re.VERBOSE,
)


@lru_cache(4096)
def property_key(name: str) -> str:
    """`Due Date` also answers to `due date` and `due-date`."""
    return "-".join(fold(name).split())


def held_by(
    properties: Mapping[str, Any], fields: Iterable[InlineField], *, as_spelt: bool = False
) -> Mapping[str, Any]:
    """By name as written. A name that is given more than once holds a list."""
    given: dict[str, list[Any]] = {}
    for field in fields:
        value = inline_value(field.text)
        given.setdefault(field.name, []).append(number_as_spelt(value, field.text) if as_spelt else value)
    if not given:
        return properties
    held = dict(properties)
    for name, values in given.items():
        if held.get(name) is not None:
            values.insert(0, held[name])
        held[name] = values[0] if len(values) == 1 else [each for value in values for each in _items(value)]
    return held


def held_by_note(
    properties: Mapping[str, Any], fields: Iterable[InlineField], *, as_spelt: bool = False
) -> Mapping[str, Any]:
    """The fields of a task are the task's, not its note's."""
    return held_by(properties, (field for field in fields if not field.of_task), as_spelt=as_spelt)


def number_as_spelt(value: Any, text: str) -> Any:
    """The text where a number alone would mislead, as 1234 does for 01234; else the value."""
    return text if type(value) in (int, float) and text != str(value) else value


def spelling_in(held: Mapping[str, Any], name: str) -> str | None:
    if name in held:
        return name
    key = property_key(name)
    for each in held:
        if property_key(each) == key:
            return each
    return None


def look_up(held: Mapping[str, Any], name: str) -> Any:
    """The value of that name, or at a path such as `wellbeing.mood`."""
    if (spelled := spelling_in(held, name)) is not None:
        return held[spelled]
    outer, dot, inner = name.partition(".")
    value = look_up(held, outer) if dot else None
    if isinstance(value, list):
        found = (look_up(each, inner) for each in value if isinstance(each, dict))
        return [each for values in found if values is not None for each in _items(values)] or None
    return look_up(value, inner) if isinstance(value, dict) else None


def with_nested(held: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each name and value, and those inside it by their paths."""
    for name, value in held.items():
        yield prefix + name, value
        for each in _items(value):
            # A path repeats its start, so long names are not followed.
            if isinstance(each, dict) and len(prefix + name) <= 200:
                yield from with_nested(each, f"{prefix}{name}.")


def inline_value(text: str) -> Any:
    """What the text after `::` would be in YAML."""
    if read_duration(text):
        return text
    items, position = [], 0
    while position < len(text) and (item := _ITEM.match(text, position)):
        word = item["word"]
        if word and word[-1].isalpha() and word[0].isdigit() and "-" not in word and not read_duration(word):
            return text
        items.append(item["quoted"].replace('\\"', '"') if word is None else _scalar(word))
        position = item.end()
    if position < len(text) or not items:
        return _scalar(text)
    return items if len(items) > 1 or text.endswith(",") else items[0]


def _scalar(text: str) -> Any:
    if re.fullmatch(_NUMBER, text):
        return float(text) if "." in text else int(text)
    return {"": None, "null": None, "true": True, "false": False}.get(text.lower(), text)


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
