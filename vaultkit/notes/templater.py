"""Works out Templater's commands for titles, paths and dates. It runs no code.

Calls with plain arguments are written alike in JavaScript and Python, so `ast` reads them.
"""

import ast
import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from typing import Any

from dateutil.relativedelta import relativedelta
from msgspec import Struct

from vaultkit.notes.moment_formats import ENGLISH, Calendar, format_moment, read_day
from vaultkit.obsidian import PERIODS

_ISO = "YYYY-MM-DD"
_LONGEST = 500
_DURATION = re.compile(r"(-?)P(?:(-?\d+)Y)?(?:(-?\d+)M)?(?:(-?\d+)W)?(?:(-?\d+)D)?")
_UNITS = {
    "y": "year",
    "Q": "quarter",
    "M": "month",
    "w": "week",
    "d": "day",
    "h": "hour",
    "m": "minute",
    "s": "second",
}


class NewNote(Struct, frozen=True):
    """What a template may ask of the note that it starts."""

    title: str
    now: datetime
    folder: str | None = None  # None while it is not chosen
    day: date | None = None  # of a periodic note
    day_format: str = _ISO  # of the names of daily notes
    calendar: Calendar = ENGLISH


def shifted(moment: datetime, amount: int, unit: str) -> datetime:
    """`unit` is one of Moment's, such as `d`, `M` or `weeks`."""
    unit = _unit(unit)
    step: dict[str, Any] = {"months": 3 * amount} if unit == "quarter" else {f"{unit}s": amount}
    return moment + relativedelta(**step)


def evaluate(code: str, note: NewNote) -> str | None:
    """What the command writes. None if it does more than is known here."""
    code = code.strip().removeprefix("await ").removesuffix(";")
    try:
        value = _Command(note).value(ast.parse(code, mode="eval").body) if len(code) <= _LONGEST else None
    except (SyntaxError, ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        return None
    return value if isinstance(value, str) else None


class _Command:
    def __init__(self, note: NewNote) -> None:
        self.note = note
        self.functions: dict[str, Callable[..., object]] = {
            "tp.date.now": self.date,
            "tp.date.tomorrow": lambda format=_ISO: self.date(format, 1),
            "tp.date.yesterday": lambda format=_ISO: self.date(format, -1),
            "tp.date.weekday": self.weekday,
            "tp.file.creation_date": lambda format=f"{_ISO} HH:mm": self.date(format),
            "tp.file.last_modified_date": lambda format=f"{_ISO} HH:mm": self.date(format),
            "tp.file.cursor": lambda _order=0: "",
            "moment": self.moment,
            "window.moment": self.moment,
        }
        if (folder := note.folder) is not None:
            self.functions["tp.file.folder"] = lambda whole=False: (
                folder if whole else folder.rpartition("/")[2]
            )
            self.functions["tp.file.path"] = lambda relative: (
                f"{folder}/{note.title}.md".lstrip("/") if relative else None
            )

    def value(self, node: ast.expr) -> Any:
        match node:
            case ast.BinOp(left, ast.Add(), right):
                return self.value(left) + self.value(right)
            case ast.Call(function, arguments, []):
                values = [self.value(each) for each in arguments]
                if isinstance(function, ast.Attribute) and isinstance(function.value, ast.Call):
                    return self.method(self.value(function.value), function.attr, *values)
                return self.functions[ast.unparse(function)](*values)
            case ast.Name() | ast.Attribute():
                return {"true": True, "false": False, "tp.file.title": self.note.title}[ast.unparse(node)]
        return ast.literal_eval(node)

    def date(self, format: str = _ISO, offset: int | str = 0, *reference: str) -> str:
        moment = self.moment(*reference)
        if isinstance(offset, str) and (duration := _DURATION.fullmatch(offset)):
            for amount, unit in zip(duration.groups("0")[1:], "yMwd", strict=True):
                moment = shifted(moment, -int(amount) if duration[1] else int(amount), unit)
        else:
            moment += timedelta(int(offset))
        return format_moment(moment, format, self.note.calendar)

    def weekday(self, format: str, number: int, *reference: str) -> str:
        day = self.method(self.moment(*reference), "weekday", number)
        return format_moment(day, format, self.note.calendar)

    def moment(self, text: str | None = None, format: str = _ISO) -> datetime:
        note = self.note
        if text is None:
            return note.now
        day = read_day(text, format, note.calendar) or (note.day if text == note.title else None)
        if day is None:
            raise ValueError(text)
        return datetime.combine(day, time(), note.now.tzinfo)

    def method(self, moment: datetime, name: str, *values: Any) -> Any:
        calendar = self.note.calendar
        match name, values:
            case "format", [str(format)]:
                return format_moment(moment, format, calendar)
            case "add" | "subtract", [amount, str(unit)]:
                return shifted(moment, int(amount) if name == "add" else -int(amount), unit)
            case "weekday", [int(number)]:
                return self.method(moment, "startOf", "week") + timedelta(number)
            case "startOf" | "endOf", [str(unit)]:
                if unit.lower() == "isoweek":
                    unit, calendar = "week", Calendar(week_start="monday")
                period = {each: each for each in PERIODS}[_unit(unit)]  # type: ignore[index]
                start = datetime.combine(calendar.start_of(period, moment.date()), time(), moment.tzinfo)
                return start if name == "startOf" else shifted(start, 1, period) - timedelta(seconds=1)
        raise ValueError(name)


def _unit(written: str) -> str:
    unit = _UNITS.get(written) or _UNITS.get(written.lower()) or _UNITS.get(written.upper())
    if (unit := unit or written.lower().removesuffix("s")) not in _UNITS.values():
        raise ValueError(written)
    return unit
