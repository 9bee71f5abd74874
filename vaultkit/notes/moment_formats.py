"""Writes and recognises dates in Moment.js's formats, which Obsidian and its plugins use."""

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from functools import cache
from typing import TYPE_CHECKING

from msgspec import Struct

from vaultkit.notes.names import fold
from vaultkit.notes.times import MONTHS
from vaultkit.obsidian import WEEKDAYS, Period

if TYPE_CHECKING:
    from babel import Locale

# Those that Obsidian is translated into. Where several fit the same names, the first is taken.
LANGUAGES = (
    "en", "de", "fr", "es", "pt", "it", "nl", "ru", "uk", "pl", "cs", "sk", "sv", "da", "nb", "fi", "hu",
    "ro", "tr", "el", "zh", "zh_TW", "ja", "ko", "vi", "id", "ms", "th", "ar", "he", "fa", "hi", "bn", "ca",
    "bg", "be", "hr", "sr", "lv", "sq", "uz", "ka", "km", "ne", "am", "ga",
)  # fmt: skip
_NAME_TOKENS = {"MMMM": "wide", "MMM": "abbreviated", "dddd": "wide", "ddd": "abbreviated", "dd": "short"}
_TOKEN = re.compile(
    r"\[([^\[\]]*)\]|\\(.)|LTS|LT|L{1,4}|l{1,4}|(?:DDD|[MQDdwW])o|YYYY|YY|Y|gggg|gg|GGGG|GG|M{1,4}|D{1,4}|d{1,4}"
    r"|ww?|WW?|HH?|hh?|kk?|mm?|ss?|S{1,9}|ZZ?|[QeEAaXx]"
)
_ENGLISH_FORMATS = {
    "LT": "h:mm A", "LTS": "h:mm:ss A", "L": "MM/DD/YYYY", "l": "M/D/YYYY",
    "LL": "MMMM D, YYYY", "LLL": "LL LT", "LLLL": "dddd, LLL",
    "ll": "MMM D, YYYY", "lll": "ll LT", "llll": "ddd, lll",
}  # fmt: skip
_ORDINAL_ENDINGS = {
    "es": "º",
    "pt": "º",
    "it": "º",
    "ru": "-го",
    "uk": "-го",
    "nl": "e",
    "zh": "日",
    "ja": "日",
} | (dict.fromkeys(("de", "da", "nb", "fi", "cs", "sk", "pl", "hu", "hr", "sr", "lv"), "."))
# Some languages inflect a month's name after the day's number.
_DAY_THEN_MONTH = re.compile(r"D[oD]?(?:\[[^\[\]]*\]|[\s.])++MMM")


class Calendar(Struct, frozen=True):
    """The language of the names of days and months, and how weeks are counted."""

    language: str = "en"
    week_start: str = ""  # one of WEEKDAYS; by default the language's

    @property
    def locale(self) -> "Locale | None":
        """None for English, and for a language that is unknown."""
        return None if self.language == "en" else _locale(self.language)

    def names(self, token: str, *, inflected: bool = False) -> list[str]:
        """Of the months from January on, or of the days from Sunday on."""
        width = _NAME_TOKENS[token]
        if not (locale := self.locale):
            english = MONTHS if token[0] == "M" else [day.title() for day in WEEKDAYS]
            return [name if width == "wide" else name[: len(token)] for name in english]
        if token[0] == "M":
            months = locale.months["format" if inflected else "stand-alone"][width]
            return [months[number] for number in range(1, 13)]
        days = locale.days["format" if width == "abbreviated" else "stand-alone"][width]
        return [days[number % 7].rstrip("." if width == "short" else "") for number in range(6, 13)]

    def start_of(self, period: Period, day: date) -> date:
        if period == "week":
            return day - timedelta((day.isoweekday() - self.first_weekday) % 7)
        month = {"month": day.month, "quarter": (day.month - 1) // 3 * 3 + 1, "year": 1}.get(period)
        return day.replace(month=month, day=1) if month else day

    def week(self, day: date) -> tuple[int, int]:
        """The year and number of the day's week."""
        locale = self.locale
        # One weekday decides to which year a week belongs: Saturday in English, Thursday in German.
        deciding = (locale.first_week_day + 8 - locale.min_week_days) % 7 if locale else 6
        if locale and locale.territory == "CN":
            deciding = 4  # Moment counts as ISO does there, unlike Unicode
        start = day.toordinal() - (day.isoweekday() - self.first_weekday) % 7
        middle = date.fromordinal(min(max(start + (deciding - start) % 7, 1), date.max.toordinal()))
        return middle.year, (middle.timetuple().tm_yday + 6) // 7

    @property
    def first_weekday(self) -> int:
        if self.week_start in WEEKDAYS:
            return WEEKDAYS.index(self.week_start)
        return (self.locale.first_week_day + 1) % 7 if self.locale else 0


ENGLISH = Calendar()


def format_moment(moment: datetime, pattern: str, calendar: Calendar = ENGLISH) -> str:
    """`w` and `g` count weeks as the calendar does; `W` and `G` are ISO's."""
    inflected = bool(_DAY_THEN_MONTH.search(pattern))
    return "".join(text or _token(moment, token, calendar, inflected) for text, token in _parts(pattern))


def has_names(pattern: str) -> bool:
    """Whether what the format writes depends on the language."""
    return any(token in _NAME_TOKENS or token.endswith("o") for _, token in _parts(pattern))


def read_tokens(text: str, pattern: str) -> dict[str, str] | None:
    """What stands for each token, in any language. None if the text does not have the format."""
    found = _recogniser(pattern).fullmatch(text)
    tokens = [token for _, token in _parts(pattern) if token]
    return dict(zip(tokens, found.groups(), strict=True)) if found else None


def knows_name(calendar: Calendar, token: str, word: str) -> bool:
    return token in _NAME_TOKENS and _name_number(calendar, token, word) is not None


def names_in(tokens: dict[str, str]) -> set[tuple[str, str]]:
    return {(token, word) for token, word in tokens.items() if token in _NAME_TOKENS}


def read_day(text: str, pattern: str, calendar: Calendar = ENGLISH) -> date | None:
    """The first day that the text can stand for, if it has the format and states a year."""
    numbers: dict[str, int] = {}
    for token, word in (read_tokens(text, pattern) or {}).items():
        if token in ("MMM", "MMMM"):
            numbers.setdefault("M", _name_number(calendar, token, word) or 0)
        elif token not in _NAME_TOKENS and word.isdecimal():
            short_year = token in ("YY", "gg", "GG")
            numbers["DDD" if token.startswith("DDD") else token[0]] = int(word) + (2000 if short_year else 0)
    try:
        year = numbers.get("Y") or numbers.get("g") or numbers.get("G") or 0
        if "DDD" in numbers:
            return date(year, 1, 1) + timedelta(numbers["DDD"] - 1)
        if "W" in numbers and "D" not in numbers:
            return date.fromisocalendar(numbers.get("G", year), numbers["W"], numbers.get("E", 1))
        if "w" in numbers and "D" not in numbers:
            second = date(year := numbers.get("g", year), 1, 11)
            return calendar.start_of("week", second) + timedelta(
                weeks=numbers["w"] - calendar.week(second)[1]
            )
        return date(year, numbers.get("M", numbers.get("Q", 1) * 3 - 2), numbers.get("D", 1))
    except (ValueError, OverflowError):
        return None


def _name_number(calendar: Calendar, token: str, word: str) -> int | None:
    """Moment's short names differ from Unicode's by a dot or a letter, so any start of the name fits."""
    word, short = fold(word).rstrip("."), len(token) < 4
    for inflected in (False, True):
        pairs = zip(calendar.names(token, inflected=inflected), calendar.names(token[0] * 4), strict=True)
        for number, (name, whole) in enumerate(pairs, 1):
            if fold(name).rstrip(".") == word or (short and len(word) > 1 and fold(whole).startswith(word)):
                return number
    return None


def _parts(pattern: str) -> Iterator[tuple[str, str]]:
    """Each part is a literal text or a token, and the other is empty."""
    position = 0
    for found in _TOKEN.finditer(pattern):
        if text := pattern[position : found.start()] + (found[found.lastindex] if found.lastindex else ""):
            yield text, ""
        if found[0] in _ENGLISH_FORMATS:
            yield from _parts(_ENGLISH_FORMATS[found[0]])
        elif not found.lastindex:
            yield "", found[0]
        position = found.end()
    if pattern[position:]:
        yield pattern[position:], ""


@cache
def _recogniser(pattern: str) -> re.Pattern[str]:
    def expression(token: str) -> str:
        if token in _NAME_TOKENS or token[0] in "AaZ":
            return r"([^/]{1,20}?)"
        if token.endswith("o"):
            return r"(\d{1,3})[^\d\s/]{0,3}"
        return rf"(\d{{{len(token)}}})" if len(token) in (2, 4) and token != "DDDD" else r"(\d{1,13})"

    parts = (re.escape(text) or expression(token) for text, token in _parts(pattern))
    return re.compile("".join(parts), re.IGNORECASE)


@cache
def _locale(language: str) -> "Locale | None":
    from babel import Locale, UnknownLocaleError
    from babel.core import get_global

    try:
        # Only a country has rules for weeks.
        language = language.replace("-", "_")
        return Locale.parse(get_global("likely_subtags").get(language, language))
    except (ValueError, UnknownLocaleError):
        return None


def _ordinal(number: int, calendar: Calendar) -> str:
    language = calendar.locale.language if calendar.locale else "en"
    if language == "en":
        endings = {} if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}
        return f"{number}{endings.get(number % 10, 'th')}"
    return "1er" if (language, number) == ("fr", 1) else f"{number}{_ORDINAL_ENDINGS.get(language, '')}"


def _token(moment: datetime, token: str, calendar: Calendar, inflected: bool) -> str:
    weekday, day_of_year = moment.isoweekday() % 7, moment.timetuple().tm_yday
    if token in _NAME_TOKENS:
        return calendar.names(token, inflected=inflected)[moment.month - 1 if token[0] == "M" else weekday]
    offset = moment.strftime("%z")[:5] or "+0000"
    words = {
        "DDDD": f"{day_of_year:03}", "DDD": str(day_of_year),
        "A": "AM" if moment.hour < 12 else "PM", "a": "am" if moment.hour < 12 else "pm",
        "Z": f"{offset[:3]}:{offset[3:]}", "ZZ": offset,
    }  # fmt: skip
    if token in words:
        return words[token]
    if token.endswith("o"):
        return _ordinal(int(_token(moment, token[:-1], calendar, inflected)), calendar)
    if token in ("X", "x"):
        return str(int(moment.timestamp() * (1 if token == "X" else 1000)))
    if token[0] == "S":
        return f"{moment.microsecond // 1000:03}000000"[: len(token)]
    week_year, week = calendar.week(moment.date())
    numbers = {
        "Y": moment.year, "g": week_year, "G": moment.isocalendar().year,
        "Q": (moment.month + 2) // 3, "M": moment.month, "D": moment.day,
        "w": week, "W": moment.isocalendar().week,
        "d": weekday, "e": (weekday - calendar.first_weekday) % 7, "E": moment.isoweekday(),
        "H": moment.hour, "h": moment.hour % 12 or 12, "k": moment.hour or 24,
        "m": moment.minute, "s": moment.second,
    }  # fmt: skip
    return f"{numbers[token[0]] % 100:02}" if len(token) == 2 else f"{numbers[token[0]]:0{len(token)}}"
