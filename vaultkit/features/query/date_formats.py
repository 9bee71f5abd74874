"""Dates and durations in words: Luxon's format tokens, which Dataview uses, and Moment's "3 days ago"."""

import re
from datetime import datetime, tzinfo

from vaultkit.notes.durations import DAY, UNITS, Duration
from vaultkit.notes.moment_formats import format_moment

_TOKEN = re.compile(r"'([^']*)'|([A-Za-z])\2*")
# Each of Luxon's tokens, in English, as a format of Moment's.
_AS_MOMENT = {
    **{token: token for token in ("s", "ss", "m", "mm", "h", "hh", "H", "HH", "SSS", "X", "x")},
    **{token: token for token in ("M", "MM", "MMM", "MMMM", "W", "WW")},
    "y": "Y", "yy": "YY", "yyyy": "YYYY", "kk": "GG", "kkkk": "GGGG", "n": "w",
    "nn": "ww", "ii": "gg", "iiii": "gggg",
    "L": "M", "LL": "MM", "LLL": "MMM", "LLLL": "MMMM", "d": "D", "dd": "DD", "o": "DDD", "ooo": "DDDD",
    "c": "E", "ccc": "ddd", "cccc": "dddd", "E": "E", "EEE": "ddd", "EEEE": "dddd",
    "q": "Q", "qq": "[0]Q", "a": "A", "u": "SSS", "S": "SSS", "ZZ": "Z", "ZZZ": "ZZ",
    "D": "l", "DD": "ll", "DDD": "LL", "DDDD": "dddd, LL", "t": "LT",
    "tt": "LTS", "T": "HH:mm", "TT": "HH:mm:ss",
    "f": "l, LT", "ff": "ll, LT", "F": "l, LTS", "FF": "ll, LTS",
}  # fmt: skip
_WITH_ZONE = {
    "ttt": "LTS", "tttt": "LTS", "TTT": "HH:mm:ss", "TTTT": "HH:mm:ss",
    "fff": "LL, LT", "ffff": "dddd, LL, LT", "FFF": "LL, LTS", "FFFF": "dddd, LL, LTS",
}  # fmt: skip
_INITIALS = {"MMMMM": "MMM", "LLLLL": "MMM", "ccccc": "ddd", "EEEEE": "ddd"}
_AS_STRPTIME = {
    "yyyy": "%Y", "y": "%Y", "yy": "%y", "M": "%m", "MM": "%m", "L": "%m",
    "LL": "%m", "MMM": "%b", "LLL": "%b",
    "MMMM": "%B", "LLLL": "%B", "d": "%d", "dd": "%d", "o": "%j", "ooo": "%j", "H": "%H", "HH": "%H",
    "h": "%I", "hh": "%I", "m": "%M", "mm": "%M", "s": "%S", "ss": "%S", "S": "%f", "SSS": "%f", "a": "%p",
    "ccc": "%a", "EEE": "%a", "cccc": "%A", "EEEE": "%A", "c": "%u", "E": "%u",
    "kkkk": "%G", "W": "%V", "WW": "%V",
    "Z": "%z", "ZZ": "%z", "ZZZ": "%z", "D": "%m/%d/%Y", "DD": "%b %d, %Y", "DDD": "%B %d, %Y",
    "t": "%I:%M %p", "T": "%H:%M", "TT": "%H:%M:%S",
}  # fmt: skip
_DURATION_TOKENS = dict(zip("yMwdhmsS", UNITS, strict=True))
# Moment's steps: below this many of a unit, that unit is used.
_STEPS = (("minute", 45), ("hour", 22), ("day", 26), ("month", 11), ("year", float("inf")))


def format_luxon(date: datetime, pattern: str) -> str:
    def written(found: re.Match[str]) -> str:
        token = found[0]
        if found[1] is not None:
            return found[1]
        if token in _AS_MOMENT:
            return format_moment(date, _AS_MOMENT[token])
        if token in _WITH_ZONE:
            return f"{format_moment(date, _WITH_ZONE[token])} {date.tzname()}"
        if token in _INITIALS:
            return format_moment(date, _INITIALS[token])[0]
        if token == "Z":
            return re.sub(r"(?<=[-+])0|:00", "", format_moment(date, "Z"))
        return {"z": str(date.tzinfo), "ZZZZ": date.tzname(), "ZZZZZ": date.tzname()}.get(token) or token

    return _TOKEN.sub(written, pattern[:1000])


def read_luxon(text: str, pattern: str, zone: tzinfo) -> datetime | None:
    def directive(found: re.Match[str]) -> str:
        return _AS_STRPTIME.get(found[0], found[0]) if found[1] is None else found[1]

    directives = _TOKEN.sub(directive, pattern[:200].replace("%", "%%"))
    if "%V" in directives and not re.search("%[uaA]", directives):
        text, directives = f"{text} 1", f"{directives} %u"
    try:
        if pattern in ("x", "X"):
            return datetime.fromtimestamp(float(text) / (1000 if pattern == "x" else 1), zone)
        date = datetime.strptime(text[:200], directives)
        return date.astimezone(zone) if date.tzinfo else date.replace(tzinfo=zone)
    except (ValueError, OverflowError, OSError, re.error):
        return None


def format_duration(duration: Duration, pattern: str) -> str:
    """A word with other letters than tokens stays as it is."""
    pieces = re.findall(r"'[^']*'|[A-Za-z]+|.", pattern[:1000], re.DOTALL)
    used = {letter for piece in pieces if set(piece) <= _DURATION_TOKENS.keys() for letter in piece}
    counts = {}
    for letter, unit in _DURATION_TOKENS.items():
        if letter in used:
            count = counts[letter] = int(duration.counted_in(unit))
            months = count * {"years": 12, "months": 1}.get(unit, 0)
            taken = Duration(months) if 0 < months <= duration.months else Duration(0, 0, count * UNITS[unit])
            duration = duration.plus(taken.times(-1))

    def written(piece: str) -> str:
        if set(piece) <= used:
            return re.sub(r"(.)\1*", lambda token: f"{counts[token[1]]:0{len(token[0])}}", piece)
        return piece.strip("'")

    return "".join(map(written, pieces))


def relative(date: datetime, now: datetime) -> str:
    apart = abs(date.timestamp() - now.timestamp()) * 1000
    words = "a few seconds"
    for unit, most in _STEPS if apart >= 45_000 else ():
        length = 30.4 * DAY if unit == "month" else UNITS[f"{unit}s"]
        if (count := max(round(apart / length), 1)) < most:
            words = f"{count} {unit}s" if count > 1 else f"an {unit}" if unit == "hour" else f"a {unit}"
            break
    return f"in {words}" if date > now else f"{words} ago"
