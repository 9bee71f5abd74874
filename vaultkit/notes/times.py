"""Time literals, the spellings of dates in notes, and how vaultkit writes a time."""

import math
import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo

from vaultkit.errors import VaultError
from vaultkit.obsidian import WEEKDAYS

MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_DAY = 86400
_FIRST, _LAST = -62135596800, 253402300799  # of the years 1 to 9999
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": _DAY, "w": 7 * _DAY}
_NAMED_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}

# These are compiled on first use, by `re`'s own cache.
_DATES = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[ -](?P<month>[a-z]{3,9})\.?,?[ -](?P<year>\d{4})",
    r"(?P<month>[a-z]{3,9})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{4})",
    r"(?P<year>\d{4}) ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日일]",
    r"(?P<one>\d\d?)[-/.](?P<other>\d\d?)[-/.](?P<year>\d{4})",
)
# Unless it has dashes, only a likely year tells a date from any other number.
_DAY_IN_NAME = r"(?<!\d)(\d{4}(?=-\d\d-)|(?:19|20)\d\d)[-_.]?(\d\d)[-_.]?(\d\d)"
_CLOCK = (
    r"(?:t|,? (?:at )?)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?(am|pm)?"
    r" ?(?:(z|utc|gmt)|([-+])(\d\d)(?::?([0-5]\d))?)?"
)


def parse_time(
    literal: str, zone: tzinfo, now: float, *, day_end: bool = False, ahead: bool = False
) -> float:
    """A date is its first instant, or its last with `day_end`. `3d` is ago, or to come with `ahead`."""
    meant = _literal(literal, zone, now, ahead)
    if not isinstance(meant, date):
        return meant
    if not day_end:
        return _midnight(meant, zone)
    end = _midnight(meant, zone) + _DAY if meant == date.max else _midnight(meant + timedelta(1), zone)
    return min(end - 1e-6, math.nextafter(end, -math.inf))


def read_time(value: object, zone: tzinfo) -> float:
    """A time as a note spells it. The ValueError says why it cannot be read."""
    meant = _spelling(str(value), zone)
    return _midnight(meant, zone) if isinstance(meant, date) else meant


def day_in_name(name: str) -> date | None:
    """The day in a name such as "2026-03-01 Standup", "2026_03_01" or "202603011230"."""
    for found in re.finditer(_DAY_IN_NAME, name):
        with suppress(ValueError):
            return date(*map(int, found.groups()))
    return None


def write_time(literal: str, zone: tzinfo, now: float, *, ahead: bool = False) -> str:
    meant = _literal(literal, zone, now, ahead)
    return meant.isoformat() if isinstance(meant, date) else format_time(meant, zone)


def format_time(seconds: float, zone: tzinfo) -> str:
    moment = _local(seconds, zone)
    # RFC 3339 has no room for the seconds in the offsets of old local mean times.
    if (moment.utcoffset() or timedelta()).seconds % 60:
        moment = _local(seconds, UTC)
    return moment.isoformat()


def short_time(seconds: float, zone: tzinfo) -> str:
    day = _local(seconds, zone).date()
    return day.isoformat() if _midnight(day, zone) == seconds else format_time(seconds, zone)


def _local(seconds: float, zone: tzinfo) -> datetime:
    whole = math.floor(min(max(seconds, _FIRST - _DAY), _LAST + _DAY))
    inner = min(max(whole, _FIRST + _DAY), _LAST - _DAY)
    # Converting through UTC overflows on the first and the last day, so step there in local time.
    moment = (_EPOCH + timedelta(seconds=inner)).astimezone(zone)
    try:
        return moment if whole == inner else moment + timedelta(seconds=whole - inner)
    except OverflowError:
        return (datetime.min if whole < 0 else datetime.max).replace(microsecond=0, tzinfo=zone)


def _midnight(day: date, zone: tzinfo) -> float:
    return datetime.combine(day, time(), zone).timestamp()


def _literal(literal: str, zone: tzinfo, now: float, ahead: bool) -> date | float:
    word = literal.strip().lower()
    if word == "now":
        return now
    if word in _NAMED_DAYS:
        return _local(now, zone).date() + timedelta(_NAMED_DAYS[word])
    if day := _weekday(word, _local(now, zone).date(), ahead):
        return day
    try:
        if span := re.fullmatch(r"([-+]?)(\d{1,15}(?:\.\d{1,9})?) ?([smhdw])( ago)?", word):
            forward = not span[4] and (span[1] == "+" or (ahead and not span[1]))
            seconds = now + float(span[2]) * _UNITS[span[3]] * (1 if forward else -1)
            if not _FIRST <= seconds <= _LAST:
                raise ValueError(f'"{literal}" lies outside the years 1 to 9999')
            return seconds
        return _spelling(literal, zone)
    except ValueError as error:
        message = f"{error}. Use a form like 2026-03-01, 2026-03-01T09:30, 2h, -3d, +1w or next friday."
        raise VaultError("usage", message) from error


def _weekday(words: str, today: date, ahead: bool) -> date | None:
    """The nearest such day: `next` after today, `last` before it, and a deadline's from today on."""
    if not (found := re.fullmatch(r"(?:(this|next|last)\s+)?([a-z]{3,9})", words)):
        return None
    if not (name := next((each for each in WEEKDAYS if each.startswith(found[2])), None)):
        return None
    days = (WEEKDAYS.index(name) - today.isoweekday()) % 7
    if found[1] == "last":
        return today + timedelta(days - 7)
    if found[1] == "next":
        return today + timedelta(days or 7)
    if not ahead:
        raise VaultError("usage", f'"{words}" could be past or to come. Use "last {name}" or "next {name}".')
    return today + timedelta(days)


def _spelling(written: str, zone: tzinfo) -> date | float:
    shown = written if len(written) <= 60 else f"{written[:60]}…"
    text = " ".join(written.lower().split())
    if link := re.fullmatch(r"\[\[([^|#\]]*)(?:[|#][^\]]*)?\]\]", text):
        text = link[1].strip()
        if not re.fullmatch(r"[\d/]+", text):
            text = text.rpartition("/")[2].removesuffix(".md")
    if re.fullmatch(r"\d{9,10}", text):
        return float(text)
    for pattern in _DATES:
        if not (found := re.match(pattern, text)):
            continue
        rest = text[found.end() :]
        clock = re.fullmatch(_CLOCK, rest) if rest else None
        if rest and not clock:
            break
        try:
            day = _day(found.groupdict())
            return _instant(day, clock, zone) if clock else day
        except ValueError as error:
            raise ValueError(f'"{shown}" cannot be read as a time: {error}') from error
    raise ValueError(f'"{shown}" is not a date or time')


def _day(parts: dict[str, str]) -> date:
    if "one" in parts:
        month, day = sorted((int(parts["one"]), int(parts["other"])))
        if month != day <= 12:
            raise ValueError("it is ambiguous, since day and month could be either way round")
        return date(int(parts["year"]), month, day)
    word = parts["month"]
    numbers = [number for number, name in enumerate(MONTHS, 1) if name.lower().startswith(word)]
    if not numbers and not word.isdigit():
        raise ValueError(f'"{word}" is not the English name of a month')
    return date(int(parts["year"]), numbers[0] if numbers else int(word), int(parts["day"]))


def _instant(day: date, clock: re.Match[str], zone: tzinfo) -> float:
    hour, minute, second, fraction, half, utc, sign, offset_hours, offset_minutes = clock.groups("")
    hours = int(hour)
    if half:
        if not 1 <= hours <= 12:
            raise ValueError(f"the hour must be 1 to 12 with {half}")
        hours = hours % 12 + (12 if half == "pm" else 0)
    if utc:
        zone = UTC
    elif sign:
        if int(offset_hours) > 23:
            raise ValueError("the offset must be less than 24 hours")
        zone = timezone(
            timedelta(hours=int(sign + offset_hours), minutes=int(sign + (offset_minutes or "0")))
        )
    moment = time(hours, int(minute), int(second or 0), int(fraction[:6].ljust(6, "0")))
    return datetime.combine(day, moment, zone).timestamp()
