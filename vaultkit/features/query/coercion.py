"""Reads a value as the kind that a function needs, or says why it cannot be."""

from datetime import datetime

from vaultkit.notes.durations import Duration
from vaultkit.notes.values import Link, Value, as_number, as_text, is_number, kind_of


class Mismatch(Exception):
    """A value of the wrong kind. It spoils one row or cell, not the query."""


def described(value: Value) -> str:
    if value is None or isinstance(value, list | dict) or callable(value):
        return "null" if value is None else f"this {kind_of(value)}"
    return f'the {kind_of(value)} "{as_text(value)[:40].encode(errors="replace").decode()}"'


def number_of(value: Value) -> float:
    if (number := as_number(value)) is None:
        raise Mismatch(f"{described(value)} is not a number")
    return number


def whole_number_of(value: Value) -> int:
    return int(number_of(value))


def text_of(value: Value) -> str:
    """Dates, durations, links and numbers are text in their note, so they serve as text too."""
    if isinstance(value, str | datetime | Duration | Link) or is_number(value):
        return as_text(value)
    raise Mismatch(f"{described(value)} is not text")
