"""What a property's value means, to `query`, `find` and search alike.

A value is None, a bool, a number, text, a datetime in the vault's zone, a Duration, a Link, a list or a dict.
"""

import re
from collections.abc import Callable
from datetime import datetime, tzinfo
from functools import lru_cache
from typing import Any

from vaultkit.notes.durations import Duration, read_duration
from vaultkit.notes.links import whole_link
from vaultkit.notes.times import MONTHS, read_time

Value = Any
Resolver = Callable[[str], str | None]  # from a link's text to the path that it leads to

_ISO_DATE = re.compile(
    r"\d{4}-\d\d(?:-\d\d(?:[T ]\d\d(?::\d\d(?::\d\d(?:\.\d+)?)?)?(?:Z|[-+][\d:]{2,5})?)?)?"
)
_MAY_BE_DATE = re.compile(rf"(?i)(?=.*\d{{4}})(?:\d+\D|{'|'.join(month[:3] for month in MONTHS)})")
_NUMBER = re.compile(r"\s*+[-+]?(?:[0-9]{1,300}(?:\.[0-9]*+)?|\.[0-9]++)(?:[eE][-+]?[0-9]{1,2})?\s*+")
# "3M" and "5D" are more likely names than lengths of time.
_MAY_BE_DURATION = re.compile(r"[0-9.]++ ?(?:[a-z]|[A-Z][a-z])")
_KINDS = (
    (type(None), "null"), (bool, "boolean"), (int, "number"), (float, "number"), (str, "string"),
    (datetime, "date"), (Duration, "duration"), (list, "list"),
)  # fmt: skip


class Link:
    kind = "link"
    subpath = ""  # "#Heading" or "#^block"
    display: str | None = None
    embed = False

    def __init__(
        self,
        target: str,
        path: str | None,
        subpath: str = "",
        display: str | None = None,
        embed: bool = False,
    ) -> None:
        self.target = target
        self.path = path  # None if it leads nowhere
        self.subpath, self.display, self.embed = subpath, display, embed

    @property
    def name(self) -> str:
        return (self.path or self.target).rpartition("/")[2].removesuffix(".md")

    def __str__(self) -> str:
        shown = f"|{self.display}" if self.display else ""
        return f"{'!' if self.embed else ''}[[{self.target}{self.subpath}{shown}]]"


class Tag(str):
    """Text that compares without regard to case or a leading #."""

    __slots__ = ()


class WrittenDate(datetime):
    """A date that remembers how its note spells it, for the functions that take text."""

    written: str | None = None


def typed(raw: Any, zone: tzinfo, resolve: Resolver | None = None) -> Value:
    """A value as YAML or an inline field gives it, with its links, ISO dates and durations recognised."""
    if isinstance(raw, str):
        if raw[:1].isdigit():
            if date := _iso_date(raw, zone):
                return date
            return (_MAY_BE_DURATION.match(raw) and read_duration(raw)) or raw
        return ("[" in raw and read_link(raw, resolve)) or raw
    if isinstance(raw, list):
        return [typed(each, zone, resolve) for each in raw]
    if isinstance(raw, dict):
        return {name: typed(each, zone, resolve) for name, each in raw.items()}
    return raw


def read_link(text: str, resolve: Resolver | None = None) -> Link | None:
    if not (mention := whole_link(text)):
        return None
    link, inner = mention.link, text.strip().removeprefix("!")
    display = inner[1 : inner.rfind("](")] if mention.markdown else inner[2:-2].partition("|")[2]
    return Link(
        link.target, resolve(link.target) if resolve else None, link.subpath, display or None, link.embed
    )


def as_number(value: Value) -> float | None:
    """A number, or text that is one and nothing else."""
    if isinstance(value, str):
        return float(value) if _NUMBER.fullmatch(value) else None
    return value if is_number(value) else None


def is_number(value: Value) -> bool:
    return type(value) is int or type(value) is float


def as_date(value: Value, zone: tzinfo) -> datetime | None:
    """A date, text in any spelling that leaves no doubt, or a link to a note that is named for a day."""
    if isinstance(value, datetime):
        return value
    if isinstance(value, Link):
        value = value.name
    if isinstance(value, str) and len(value) <= 50 and _MAY_BE_DATE.match(value := value.strip()):
        return _spelled_date(value, zone)
    return None


def as_text(value: Value) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e21 else repr(value)
    if isinstance(value, list):
        return ", ".join(map(as_text, value))
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name}: {as_text(each)}" for name, each in value.items()) + "}"
    if written := getattr(value, "written", None):
        return str(written)
    if isinstance(value, datetime):
        return value.replace(tzinfo=None).isoformat(timespec="seconds").removesuffix("T00:00:00")
    return str(value)


def as_list(value: Value) -> list[Value]:
    if isinstance(value, list):
        return value
    return [] if value is None else [value]


def is_empty(value: Value) -> bool:
    return value is None or (isinstance(value, str | list | dict) and not value)


def is_truthy(value: Value) -> bool:
    return bool(value.total if isinstance(value, Duration) else value)


def kind_of(value: Value) -> str:
    if isinstance(value, Link):
        return value.kind
    return next((name for kind, name in _KINDS if isinstance(value, kind)), "object")


@lru_cache(8192)
def _iso_date(text: str, zone: tzinfo) -> datetime | None:
    if not _ISO_DATE.fullmatch(text):
        return None
    try:
        date = WrittenDate.fromisoformat(f"{text}-01" if len(text) == 7 else text)
        date = date.astimezone(zone) if date.tzinfo else date.replace(tzinfo=zone)
    except (ValueError, OverflowError):
        return None
    date.written = text
    return date


@lru_cache(8192)
def _spelled_date(text: str, zone: tzinfo) -> datetime | None:
    try:
        return _iso_date(text, zone) or datetime.fromtimestamp(read_time(text, zone), zone)
    except (ValueError, OverflowError, OSError):
        return None
