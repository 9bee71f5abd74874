"""When two values are equal, and which comes first: for `query`, `find` and search alike."""

import re
import unicodedata
from datetime import datetime, tzinfo
from typing import Any

from vaultkit.notes.durations import Duration, read_duration
from vaultkit.notes.names import fold
from vaultkit.notes.tags import tag_key
from vaultkit.notes.values import Link, Tag, Value, as_date, as_number, as_text, is_number, read_link

_NOTHING, _BOOLEAN, _NUMBER, _DURATION, _DATE, _TEXT, _LIST, _OBJECT = range(8)
_DIGITS = re.compile(r"[0-9]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
# Letters that sort with a plain one, though Unicode does not take them apart.
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "æ": "ae", "œ": "oe", "\u0131": "i"}
)


def equal(one: Value, other: Value, zone: tzinfo) -> bool:
    """Text is read as whatever it is compared with: "5" equals 5, and "Ann" equals [[Ann]]."""
    if type(one) is str and type(other) is str:
        return one == other or (as_date(other, zone) is not None and _compare_dates(one, other, zone) == 0)
    if one is None or other is None:
        return one is other
    if isinstance(one, list) or isinstance(other, list):
        are_alike = isinstance(one, list) and isinstance(other, list) and len(one) == len(other)
        return are_alike and all(equal(a, b, zone) for a, b in zip(one, other, strict=True))
    if isinstance(one, dict) or isinstance(other, dict):
        are_alike = isinstance(one, dict) and isinstance(other, dict) and one.keys() == other.keys()
        return are_alike and all(equal(one[name], other[name], zone) for name in one)
    if isinstance(one, Tag) or isinstance(other, Tag):
        return tag_key(as_text(one)) == tag_key(as_text(other))
    if isinstance(one, Link) and isinstance(other, Link | str):
        return _leads_to(one, other) or (isinstance(other, str) and _compare_dates(one, other, zone) == 0)
    if isinstance(other, Link) and isinstance(one, str):
        return equal(other, one, zone)
    if isinstance(one, bool) or isinstance(other, bool):
        return as_text(one).lower() == as_text(other).lower()
    return one is other or compare(one, other, zone) == 0


def compare(one: Value, other: Value, zone: tzinfo) -> int | None:
    """-1, 0 or 1, and None for values of different kinds. Text that names a day stands for all of it."""
    if is_number(one) and is_number(other):
        return _sign(one, other)
    if one is None or other is None:
        return None
    if (order := _compare_dates(one, other, zone)) is not None:
        return order
    if isinstance(one, Duration) or isinstance(other, Duration):
        return _sign(_milliseconds(one), _milliseconds(other))
    if (order := _sign(as_number(one), as_number(other))) is not None:
        return order
    first, second = sort_key(one, zone), sort_key(other, zone)
    return _sign(first, second) if first[0] == second[0] else None


def sort_key(value: Value, zone: tzinfo) -> tuple[Any, ...]:
    """Orders any values: nothing, booleans, numbers, durations, dates, text and links, lists, objects."""
    if value is None:
        return (_NOTHING,)
    if isinstance(value, bool):
        return _BOOLEAN, value
    if (number := as_number(value)) is not None:
        return _NUMBER, number
    if isinstance(value, Duration):
        return _DURATION, value.total
    if date := as_date(value, zone):
        return _DATE, date.timestamp()
    if isinstance(value, list):
        return _LIST, tuple(sort_key(each, zone) for each in value)
    if isinstance(value, dict):
        return _OBJECT, tuple((name, sort_key(value[name], zone)) for name in sorted(value))
    text = value.name if isinstance(value, Link) else str(value)
    return _TEXT, alphabetical(text), text.swapcase()


def identity(value: Value) -> Any:
    """Hashable, and the same for values that make one group."""
    if isinstance(value, Link):
        return Link, value.path or fold(value.target), value.subpath
    if isinstance(value, list):
        return list, *map(identity, value)
    if isinstance(value, dict):
        return dict, *((name, identity(value[name])) for name in sorted(value))
    if isinstance(value, Duration):
        return Duration, value.total
    if isinstance(value, Tag):
        return Tag, tag_key(value)
    return (bool, value) if isinstance(value, bool) else value


def alphabetical(text: str) -> str:
    """A key that sorts as Obsidian does: case and accents aside, and "2" before "10"."""
    if text.isascii():
        plain = text.lower()
    else:
        plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold())).translate(_PLAIN_LETTERS)
    return _DIGITS.sub(lambda digits: digits[0].zfill(16), plain)


def _sign(one: Any, other: Any) -> int | None:
    return None if one is None or other is None else int(one > other) - int(one < other)


def _compare_dates(one: Value, other: Value, zone: tzinfo) -> int | None:
    if not (first := as_date(one, zone)) or not (second := as_date(other, zone)):
        return None
    if parts := min(filter(None, (_parts_named(one), _parts_named(other))), default=0):
        return _sign(_calendar(first)[:parts], _calendar(second)[:parts])
    return _sign(first.timestamp(), second.timestamp())


def _parts_named(value: Value) -> int | None:
    """2 for text that names a month, and 3 for a day."""
    if not isinstance(value, str) or ":" in value:
        return None
    return 2 if len(value.strip()) == len("2026-03") else 3


def _calendar(date: datetime) -> tuple[int, int, int]:
    return date.year, date.month, date.day


def _milliseconds(value: Value) -> float | None:
    if isinstance(value, str):
        value = read_duration(value)
    return value.total if isinstance(value, Duration) else as_number(value)


def _leads_to(link: Link, other: Link | str) -> bool:
    if isinstance(other, str):
        wanted = fold(named.target if (named := read_link(other)) else other).removesuffix(".md")
        return wanted in (
            fold(each).removesuffix(".md") for each in (link.name, link.target, link.path or link.name)
        )
    if link.path or other.path:
        return link.path == other.path
    return fold(link.target) == fold(other.target)
