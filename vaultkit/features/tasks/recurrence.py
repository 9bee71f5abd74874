"""The Tasks plugin's rules of recurrence, such as `every 2 weeks on Friday when done`."""

import re
from datetime import date, datetime, time
from typing import Any

from dateutil import rrule
from dateutil.relativedelta import relativedelta

from vaultkit.notes.times import MONTHS
from vaultkit.obsidian import WEEKDAYS

_FREQUENCIES: dict[str, Any] = {
    "day": rrule.DAILY,
    "week": rrule.WEEKLY,
    "month": rrule.MONTHLY,
    "year": rrule.YEARLY,
}
_RULE = re.compile(
    r"every (?:(?P<interval>[1-9]\d{0,3}|other) )?(?:(?P<unit>day|week|month|year)s?\b)?(?P<rest>.*)"
)
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "fifth": 5}
_FILLERS = ("on", "the", "and", "in", "of", "day")


def next_day(rule: str, reference: date, today: date) -> date:
    """The first day after the task's own, or with `when done` after today. ValueError if there is none."""
    rule = " ".join(rule.lower().replace(",", " ").split())
    start = datetime.combine(today if rule.endswith(" when done") else reference, time())
    if not (found := _RULE.fullmatch(rule.removesuffix(" when done"))):
        raise ValueError(rule)
    interval = 2 if found["interval"] == "other" else int(found["interval"] or 1)
    unit, chosen = found["unit"], _chosen_days(found["rest"].split())
    if unit and not chosen:
        # Unlike rrule, this takes the month's last day where the same day does not exist.
        step: dict[str, Any] = {f"{unit}s": interval}
        return (start + relativedelta(**step)).date()
    if not chosen:
        raise ValueError(rule)
    counts_in_month = "bymonthday" in chosen or any(day.n for day in chosen.get("byweekday", ()))
    unit = unit or ("year" if "bymonth" in chosen else "month" if counts_in_month else "week")
    if not (
        following := rrule.rrule(_FREQUENCIES[unit], start, interval, wkst=rrule.MO, **chosen).after(start)
    ):
        raise ValueError(rule)
    return following.date()


def _chosen_days(words: list[str]) -> dict[str, Any]:
    """As rrule's arguments."""
    months, weekdays, numbers = list[int](), list[rrule.weekday](), list[int]()
    previous = ""
    for word in words:
        if ordinal := re.fullmatch(r"([1-9]|[12]\d|3[01])(?:st|nd|rd|th)?", word):
            numbers.append(int(ordinal[1]))
        elif word in _ORDINALS:
            numbers.append(_ORDINALS[word])
        elif word == "last":
            # "2nd last" counts from the end.
            numbers.append(-numbers.pop() if previous[:1].isdigit() or previous in _ORDINALS else -1)
        elif word in ("weekday", "weekdays") and not numbers:
            weekdays += rrule.weekdays[:5]
        elif day := _number(word.removesuffix("s"), WEEKDAYS):
            if any(abs(number) > 5 for number in numbers):
                raise ValueError(word)
            weekday = rrule.weekdays[(day - 2) % 7]
            weekdays += [weekday(number) for number in numbers] or [weekday]
            numbers = []
        elif month := _number(word, MONTHS):
            months.append(month)
        elif word not in _FILLERS:
            raise ValueError(word)
        previous = word
    chosen = {"bymonth": months, "byweekday": weekdays, "bymonthday": numbers}
    return {name: values for name, values in chosen.items() if values}


def _number(word: str, names: tuple[str, ...]) -> int | None:
    fitting = (number for number, name in enumerate(names, 1) if name.lower().startswith(word))
    return next(fitting, None) if len(word) > 1 else None
