"""Lengths of time as Bases and Dataview spell them: `1M`, `2 days`, `6hr4min`."""

import re
from datetime import UTC, datetime, timedelta

from msgspec import Struct

DAY = 86_400_000
# In milliseconds. A month and a year have these lengths only where no date says which one is meant.
UNITS = {
    "years": 365 * DAY, "months": 30 * DAY, "weeks": 7 * DAY, "days": DAY,
    "hours": 3_600_000, "minutes": 60_000, "seconds": 1000, "milliseconds": 1,
}  # fmt: skip
_SHORT = {
    "years": "y yr yrs", "months": "mo", "weeks": "w wk wks", "days": "d", "hours": "h hr hrs",
    "minutes": "m min mins", "seconds": "s sec secs", "milliseconds": "ms",
}  # fmt: skip
_SPELLINGS = {word: unit for unit, short in _SHORT.items() for word in (unit, unit[:-1], *short.split())}
_PART = re.compile(r"\s*+([-+]?[0-9]{1,15}(?:\.[0-9]{1,15})?)\s*+([A-Za-z]++)\s*+,?\s*+")


class Duration(Struct, frozen=True):
    """Months and days follow the calendar, and the rest follows the clock."""

    months: float = 0
    days: float = 0
    milliseconds: float = 0
    written: str | None = None  # as a note spells it

    @property
    def total(self) -> float:
        """In milliseconds."""
        years = int(self.months / 12)
        months = years * UNITS["years"] + (self.months - 12 * years) * UNITS["months"]
        return months + self.days * DAY + self.milliseconds

    def counted_in(self, unit: str) -> float:
        if unit == "months":
            return self.months + (self.days * DAY + self.milliseconds) / UNITS[unit]
        return self.total / UNITS[unit]

    def times(self, factor: float) -> "Duration":
        return Duration(self.months * factor, self.days * factor, self.milliseconds * factor)

    def plus(self, other: "Duration") -> "Duration":
        return Duration(
            self.months + other.months, self.days + other.days, self.milliseconds + other.milliseconds
        )

    def after(self, start: datetime) -> datetime:
        from dateutil.relativedelta import relativedelta

        months = int(self.months)
        moved = start + relativedelta(months=months) + timedelta(self.days + (self.months - months) * 30)
        return (moved.astimezone(UTC) + timedelta(milliseconds=self.milliseconds)).astimezone(start.tzinfo)

    def __str__(self) -> str:
        years = int(self.months / 12)
        months = int(self.months - 12 * years)
        counts = {"years": years, "months": months}
        rest = round((self.months - int(self.months)) * UNITS["months"] + self.days * DAY + self.milliseconds)
        for unit in ("days", "hours", "minutes", "seconds", "milliseconds"):
            counts[unit] = int(rest / UNITS[unit])
            rest -= counts[unit] * UNITS[unit]
        parts = [f"{n} {unit[:-1] if abs(n) == 1 else unit}" for unit, n in counts.items() if n]
        return ", ".join(parts) or "0 seconds"


def read_duration(text: str) -> Duration | None:
    months = days = milliseconds = 0.0
    position = 0
    while position < len(text) <= 200 and (part := _PART.match(text, position)):
        position, count = part.end(), float(part[1])
        unit = "months" if part[2] == "M" else _SPELLINGS.get(part[2].lower())
        if unit is None:
            return None
        if unit in ("years", "months"):
            months += count * (12 if unit == "years" else 1)
        elif unit in ("weeks", "days"):
            days += count * UNITS[unit] / DAY
        else:
            milliseconds += count * UNITS[unit]
    return Duration(months, days, milliseconds, text) if text and position == len(text) else None
