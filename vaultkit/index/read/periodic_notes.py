"""Which note a name such as `@today` or `@last-week` stands for."""

import re
from datetime import date, datetime, time, timedelta

from msgspec import Struct

from vaultkit.errors import VaultError
from vaultkit.index.read.node import name_of
from vaultkit.index.read.reader import Reader
from vaultkit.index.read.where import NOTES, in_folder
from vaultkit.notes.moment_formats import (
    LANGUAGES,
    Calendar,
    format_moment,
    has_names,
    knows_name,
    names_in,
    read_day,
    read_tokens,
)
from vaultkit.notes.names import fold
from vaultkit.notes.resolution import name_key
from vaultkit.notes.times import parse_time
from vaultkit.obsidian import PERIODS, Obsidian, Period, PeriodicNotes

_USUAL_FORMATS: dict[Period, str] = {
    "day": "YYYY-MM-DD", "week": "gggg-[W]ww", "month": "YYYY-MM", "quarter": "YYYY-[Q]Q", "year": "YYYY",
}  # fmt: skip
_RELATIVE = re.compile(r"(?:(this|last|next)[-_ ]?)?(week|month|quarter|year)")
_LATEST_SAMPLED = 40


class PeriodicNote(Struct, frozen=True):
    path: str  # where it is, or else where it belongs
    period: Period
    day: date  # the period's first
    template: str


def periodic_note(reader: Reader, name: str) -> PeriodicNote | None:
    if not name.startswith("@") or reader.named(name_key(name)):
        return None
    try:
        period, day = _meant(reader, name[1:].strip())
    except (VaultError, ValueError, OverflowError):
        return None
    settings = period_settings(reader, period)
    written = format_moment(datetime.combine(day, time(), reader.zone), settings.format, calendar_of(reader))
    path = f"{settings.folder}/{written}.md".lstrip("/")
    return PeriodicNote(_existing(reader, settings, path, day) or path, period, day, settings.template)


def is_journal(obsidian: Obsidian, path: str) -> bool:
    """Whether this is where the note of a day or a week belongs."""
    for settings in (_settings_in(obsidian, "day"), _settings_in(obsidian, "week")):
        folder = f"{settings.folder}/".lstrip("/")
        if (
            path.startswith(folder)
            and path.endswith(".md")
            and read_tokens(path[len(folder) : -3], settings.format)
        ):
            return True
    return False


def period_settings(reader: Reader, period: Period) -> PeriodicNotes:
    return _settings_in(reader.config.obsidian, period)


def _settings_in(obsidian: Obsidian, period: Period) -> PeriodicNotes:
    own: PeriodicNotes = getattr(obsidian, period)
    format = own.format.strip().removesuffix(".md") or _USUAL_FORMATS[period]
    return PeriodicNotes(own.folder.strip().strip("/"), format, own.template.strip())


def calendar_of(reader: Reader, period: Period = "day") -> Calendar:
    """Obsidian keeps its language outside the vault, so the names of the periodic notes have to tell it."""
    settings = reader.config.obsidian
    language = settings.language or reader.remember("language of dates", lambda: _language(reader))
    return Calendar(language, "monday" if _has_iso_weeks(reader, period) else settings.week_start)


def _meant(reader: Reader, word: str) -> tuple[Period, date]:
    relative = _RELATIVE.fullmatch(word.lower())
    for period in PERIODS[1:]:
        calendar = calendar_of(reader, period)
        if relative and relative[2] == period:
            start = calendar.start_of(period, datetime.fromtimestamp(reader.moment, reader.zone).date())
            length = {"week": 7, "month": 31, "quarter": 92, "year": 366}[period]
            step = {"last": -1, "next": length}.get(relative[1], 0)
            return period, calendar.start_of(period, start + timedelta(step))
        usual = "GGGG-[W]WW" if _has_iso_weeks(reader, period) else _USUAL_FORMATS[period]
        if day := read_day(word, usual, calendar):
            return period, day
    return "day", datetime.fromtimestamp(parse_time(word, reader.zone, reader.moment), reader.zone).date()


def _has_iso_weeks(reader: Reader, period: Period) -> bool:
    return period == "week" and "W" in re.sub(r"\[[^\[\]]*\]", "", period_settings(reader, period).format)


def _existing(reader: Reader, settings: PeriodicNotes, path: str, day: date) -> str | None:
    """The note may have been filed in a subfolder, or named in another language."""
    if reader.file(path):
        return path
    folder, found = fold(f"{settings.folder}/".lstrip("/")), list[str]()
    # A name such as "29" says which day it is only together with its folders.
    format = settings.format.rpartition("/")[2]
    if read_day(name_of(path), format, calendar_of(reader)) == day:
        namesakes = reader.named(name_key(path)).values()
        found = [
            node.path for node in namesakes if node.kind == "note" and fold(node.path).startswith(folder)
        ]
    if not found and has_names(settings.format):
        ours = _numbers(read_tokens(path[len(folder) : -3], settings.format) or {})
        found = [
            each
            for each, (written, tokens) in _written_so(reader, settings).items()
            if _numbers(tokens) == ours
            and any(read_day(written, settings.format, Calendar(one)) == day for one in LANGUAGES)
        ]
    return min(found, key=lambda each: (len(each), each), default=None)


def _numbers(tokens: dict[str, str]) -> set[tuple[str, str]]:
    return set(tokens.items()) - names_in(tokens)


def _written_so(reader: Reader, settings: PeriodicNotes) -> dict[str, tuple[str, dict[str, str]]]:
    """By path, the notes that have the format: the part that has it, and what stands for each token."""

    def notes() -> dict[str, tuple[str, dict[str, str]]]:
        depth = len(settings.folder.split("/")) if settings.folder else 0
        paths = (node.path for node in reader.files(NOTES & in_folder(settings.folder)))
        inner = {path: path[:-3].split("/", depth)[-1] for path in paths}
        return {
            path: (written, tokens)
            for path, written in inner.items()
            if (tokens := read_tokens(written, settings.format))
        }

    return reader.remember(("periodic notes", settings), notes)


def _language(reader: Reader) -> str:
    names: set[tuple[str, str]] = set()
    for settings in (period_settings(reader, period) for period in PERIODS):
        if has_names(settings.format):
            for _, tokens in list(_written_so(reader, settings).values())[-_LATEST_SAMPLED:]:
                names |= names_in(tokens)
    best, most = "en", 0
    for language in LANGUAGES:
        if most == len(names):
            break
        if (known := sum(knows_name(Calendar(language), *name) for name in names)) > most:
            best, most = language, known
    return best
