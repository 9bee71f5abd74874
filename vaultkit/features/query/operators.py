"""Arithmetic, and reaching into a value: what the two languages share."""

import math
from collections.abc import Callable
from datetime import datetime
from decimal import ROUND_HALF_UP, Context, Decimal

from vaultkit.features.query.coercion import Mismatch, described
from vaultkit.features.query.run import Run
from vaultkit.features.query.scopes import Scope
from vaultkit.notes.durations import DAY, UNITS, Duration, read_duration
from vaultkit.notes.named_values import look_up
from vaultkit.notes.values import Link, Value, as_date, as_number, is_number

_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "/": lambda a, b: a / b,
    "%": math.fmod,
}
_DATE_PARTS: dict[str, Callable[[datetime], int]] = {
    "year": lambda date: date.year,
    "month": lambda date: date.month,
    "day": lambda date: date.day,
    "hour": lambda date: date.hour,
    "minute": lambda date: date.minute,
    "second": lambda date: date.second,
    "millisecond": lambda date: date.microsecond // 1000,
    "weekday": lambda date: date.isoweekday(),
    # In Dataview, `weekyear` is the week of the year, and `week` is that of the month.
    "weekyear": lambda date: date.isocalendar().week,
    "week": lambda date: date.day // 7 + 1,
}


def calculate(run: Run, sign: str, left: Value, right: Value, text: Callable[[Value], str]) -> Value:
    """`text` says how a value reads when it is joined to text."""
    if is_number(left) and is_number(right):
        return _on_numbers(sign, left, right)
    if sign in "+-" and (moved := _on_dates(run, sign, left, right)) is not None:
        return moved
    if sign == "+":
        if isinstance(left, str) or isinstance(right, str):
            return run.budget.charge(text(left) + text(right))
        if isinstance(left, list) and isinstance(right, list):
            return run.budget.charge(left + right)
        if isinstance(left, dict) and isinstance(right, dict):
            return run.budget.charge(left | right)
    if left is None or right is None:
        return None
    if isinstance(left, Duration) or isinstance(right, Duration):
        return _on_durations(sign, left, right)
    numbers = [int(each) if isinstance(each, bool) else as_number(each) for each in (left, right)]
    if numbers[0] is not None and numbers[1] is not None:
        return _on_numbers(sign, numbers[0], numbers[1])
    if sign == "*" and isinstance(left, str) and is_number(right):
        return repeated(run, left, right)
    if sign == "*" and isinstance(right, str) and is_number(left):
        return repeated(run, right, left)
    raise _unfit(sign, left, right)


def repeated(run: Run, text: str, count: float) -> Value:
    run.budget.require_room(len(text) * count)
    return run.budget.charge(text * int(count))


def rounded(number: float, digits: int = 0) -> float:
    """A half goes up, as in JavaScript."""
    scale = 10.0 ** max(min(digits, 20), -20)
    return math.floor(number * scale + 0.5) / scale


def fixed_point(number: float, digits: int) -> str:
    step = Decimal(1).scaleb(-max(min(digits, 100), 0))
    return f"{Decimal(number).quantize(step, ROUND_HALF_UP, Context(prec=500)):f}"


def member(run: Run, value: Value, name: str) -> Value:
    """`value.name`, but for what a language means by a member of a list."""
    if isinstance(value, Scope):
        return value.get(name)
    if isinstance(value, Link):
        return page.get(name) if (page := run.library.page_of(value)) else None
    if isinstance(value, dict):
        return look_up(value, name)
    if isinstance(value, Duration):
        unit = name if name in UNITS else f"{name}s"
        return value.counted_in(unit) if unit in UNITS else None
    if name in _DATE_PARTS and (date := as_date(value, run.zone)):
        return _DATE_PARTS[name](date)
    return None


def _on_numbers(sign: str, left: float, right: float) -> float:
    if not right and sign in "/%":
        raise Mismatch("a number is divided by zero")
    result = _ARITHMETIC[sign](left, right)
    if abs(result) > 2**53 and not math.isfinite(result := float(result)):
        raise Mismatch("a number is too large")
    return result


def _on_dates(run: Run, sign: str, left: Value, right: Value) -> Value:
    if sign == "+" and isinstance(left, Duration) and isinstance(right, datetime):
        left, right = right, left
    if sign == "+" and not isinstance(left, datetime) and not isinstance(right, Duration):
        return None
    if not (date := as_date(left, run.zone)):
        return None
    span: Value = read_duration(right) if isinstance(right, str) else right
    span = Duration(milliseconds=span) if is_number(span) else span
    if isinstance(span, Duration):
        return span.times(1 if sign == "+" else -1).after(date)
    if sign == "-" and (other := as_date(right, run.zone)):
        # By the calendar, so that a change of the clocks leaves whole days whole.
        apart = date.replace(tzinfo=None) - other.replace(tzinfo=None)
        if abs(apart.total_seconds()) * 1000 >= DAY:
            return Duration(days=apart.days, milliseconds=apart.seconds * 1000 + apart.microseconds // 1000)
        return Duration(milliseconds=round((date.timestamp() - other.timestamp()) * 1000))
    return None


def _on_durations(sign: str, left: Value, right: Value) -> Value:
    if isinstance(left, Duration) and isinstance(right, Duration):
        if sign in "+-":
            return left.plus(right.times(1 if sign == "+" else -1))
        if sign == "/":
            return _on_numbers(sign, left.total, right.total)
    elif isinstance(left, Duration) and is_number(right) and sign in "*/":
        _on_numbers(sign, left.total, right)
        return left.times(_on_numbers(sign, 1, right))
    elif is_number(left) and sign == "*":
        return _on_durations(sign, right, left)
    raise _unfit(sign, left, right)


def _unfit(sign: str, left: Value, right: Value) -> Mismatch:
    return Mismatch(f"{sign} does not work on {described(left)} and {described(right)}")
