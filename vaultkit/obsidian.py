"""The settings of Obsidian and its plugins that vaultkit follows. Nothing else reads their files.

They are read into one table, which has the shape of `Obsidian`. vaultkit.toml keeps a copy of it under
[obsidian], for devices that lack those files.
"""

import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Literal
from unicodedata import normalize

import msgspec
from msgspec import Struct

Table = dict[str, Any]
TaskStatus = Literal["open", "done", "cancelled", "none"]  # "none" is no task at all
TaskFormat = Literal["emoji", "dataview"]
Period = Literal["day", "week", "month", "quarter", "year"]

PERIODS: tuple[Period, ...] = ("day", "week", "month", "quarter", "year")
WEEKDAYS = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")

_USUAL_FOLDER = ".obsidian"
_TASKS, _PERIODIC, _TEMPLATER, _CALENDAR = _PLUGINS = (
    "obsidian-tasks-plugin", "periodic-notes", "templater-obsidian", "calendar",
)  # fmt: skip
_FILES = (
    "app.json", "templates.json", "daily-notes.json", "community-plugins.json",
    *(f"plugins/{plugin}/data.json" for plugin in _PLUGINS),
)  # fmt: skip
_MARKS: dict[str, TaskStatus] = {"x": "done", "X": "done", "-": "cancelled"}
_STATUS_TYPES = {"DONE": "done", "CANCELLED": "cancelled", "NON_TASK": "none"}


class Links(Struct, frozen=True, forbid_unknown_fields=True):
    format: Literal["shortest", "relative", "absolute"] = "shortest"
    markdown: bool = False
    attachments: str = "/"  # "/", "Folder", "./" for beside the note, or "./Subfolder"


class Templates(Struct, frozen=True, forbid_unknown_fields=True):
    folder: str = ""
    date_format: str = "YYYY-MM-DD"
    time_format: str = "HH:mm"


class Templater(Struct, frozen=True, forbid_unknown_fields=True):
    folder: str = ""
    by_folder: dict[str, str] = {}  # the template for new notes in a folder; "/" is the whole vault


class PeriodicNotes(Struct, frozen=True, forbid_unknown_fields=True):
    folder: str = ""
    format: str = ""
    template: str = ""


class Tasks(Struct, frozen=True, forbid_unknown_fields=True):
    """`format` and `done_date` are None in a vault without the Tasks plugin."""

    format: TaskFormat | None = None
    global_filter: str = ""
    statuses: dict[str, TaskStatus] = {}  # by mark, where it differs from the usual meaning
    created_date: bool = False
    done_date: bool | None = None
    cancelled_date: bool | None = None
    next_below: bool = False
    next_unscheduled: bool = False

    def meaning(self, mark: str) -> TaskStatus:
        return self.statuses.get(mark) or _MARKS.get(mark, "open")

    def status(self, mark: str, text: str) -> TaskStatus:
        return self.meaning(mark) if self.global_filter in text else "none"

    def mark_for(self, status: TaskStatus) -> str | None:
        return next((mark for mark in (" ", *_MARKS, *self.statuses) if self.meaning(mark) == status), None)


class Obsidian(Struct, frozen=True, forbid_unknown_fields=True):
    language: str = ""  # of the names of days and months
    week_start: str = ""  # one of WEEKDAYS
    excluded: tuple[str, ...] = ()  # path prefixes and /patterns/
    links: Links = Links()
    templates: Templates = Templates()
    templater: Templater = Templater()
    day: PeriodicNotes = PeriodicNotes()
    week: PeriodicNotes = PeriodicNotes()
    month: PeriodicNotes = PeriodicNotes()
    quarter: PeriodicNotes = PeriodicNotes()
    year: PeriodicNotes = PeriodicNotes()
    tasks: Tasks = Tasks()

    def excludes(self, path: str) -> bool:
        """Whether it is among Obsidian's excluded files."""
        return any(pattern.search(normalize("NFC", path)) for pattern in _exclusions(self.excluded))


@cache
def _exclusions(filters: tuple[str, ...]) -> list[re.Pattern[str]]:
    patterns = []
    for each in filter(None, (normalize("NFC", each.strip()) for each in filters)):
        is_pattern = len(each) > 2 and each[0] == each[-1] == "/"
        with suppress(re.error):  # Obsidian skips a faulty one too
            patterns.append(re.compile(each[1:-1] if is_pattern else f"^{re.escape(each)}", re.IGNORECASE))
    return patterns


def settings_folder(root: Path) -> Path:
    """`.obsidian`, or else the dot-folder that Obsidian was told to use in its place."""
    if not os.path.isdir(root / _USUAL_FOLDER) and os.path.isdir(root):
        for name in sorted(name for name in os.listdir(root) if name.startswith(".")):
            if name != ".trash" and any(os.path.isfile(root / name / file) for file in _FILES):
                return root / name
    return root / _USUAL_FOLDER


def settings_files(root: Path) -> list[str]:
    """All that `read_settings` depends on."""
    folder = settings_folder(root)
    return [str(folder / file) for file in _FILES]


def read_settings(root: Path) -> Table:
    """Only what this device's files state. As in Obsidian, a broken file or value states nothing."""
    folder = settings_folder(root)
    app, templates, daily = (_table(_json(folder / file)) for file in _FILES[:3])
    plugins = _enabled_plugins(folder)
    calendar, periodic = plugins.get(_CALENDAR, {}), plugins.get(_PERIODIC, {})
    links = _stated(
        Links, app, format="newLinkFormat", markdown="useMarkdownLinks", attachments="attachmentFolderPath"
    )
    found = {
        **_dates(app | calendar | periodic),
        "links": links,
        "templates": _stated(
            Templates, templates, folder="folder", date_format="dateFormat", time_format="timeFormat"
        ),
        "templater": _templater(plugins.get(_TEMPLATER, {})),
        "day": _stated(PeriodicNotes, daily, folder="folder", format="format", template="template"),
        "week": _stated(
            PeriodicNotes,
            {key: value for key, value in calendar.items() if value},
            folder="weeklyNoteFolder",
            format="weeklyNoteFormat",
            template="weeklyNoteTemplate",
        ),
        **_periodic_notes(periodic),
        "tasks": _tasks(plugins[_TASKS]) if _TASKS in plugins else {},
    }
    found = {key: value for key, value in found.items() if value}
    if "userIgnoreFilters" in app:
        found["excluded"] = [each for each in _list(app["userIgnoreFilters"]) if isinstance(each, str)]
    return found


def has_obsidian_sync(root: Path) -> bool:
    """Whether the plugin is on. Obsidian once kept these as a list, and now keeps a switch for each."""
    plugins = _json(settings_folder(root) / "core-plugins.json")
    return bool(_table(plugins).get("sync")) or "sync" in _list(plugins)


def _enabled_plugins(folder: Path) -> dict[str, Table]:
    enabled = _json(folder / "community-plugins.json")
    found = {plugin: _json(folder / "plugins" / plugin / "data.json") for plugin in _PLUGINS}
    return {
        plugin: _table(data)
        for plugin, data in found.items()
        if (plugin in enabled if isinstance(enabled, list) else data is not None)
    }


def _dates(data: Table) -> Table:
    language, start = data.get("localeOverride"), data.get("weekStart")
    return {
        "language": language if isinstance(language, str) and language != "system-default" else "",
        "week_start": start if start in WEEKDAYS else "",
    }


def _periodic_notes(data: Table) -> Table:
    """From version 1.0 on, the plugin keeps sets of these, of which one is active."""
    sets = [_table(each) for each in _list(data.get("calendarSets"))]
    active = [each for each in sets if each.get("id") == data.get("activeCalendarSet")] or sets
    found: Table = {}
    for period in PERIODS:
        own = _table(
            active[0].get(period) if active else data.get("daily" if period == "day" else f"{period}ly")
        )
        if own.get("enabled"):
            template = "templatePath" if active else "template"
            stated = _stated(PeriodicNotes, own, folder="folder", format="format", template=template)
            found[period] = {"folder": ""} | stated
    return found


def _templater(data: Table) -> Table:
    found = _stated(Templater, data, folder="templates_folder")
    if data.get("trigger_on_file_creation") and data.get("enable_folder_templates", True):
        pairs = [
            (each.get("folder"), each.get("template"))
            for each in map(_table, _list(data.get("folder_templates")))
        ]
        found["by_folder"] = dict(
            pair for pair in pairs if all(each and isinstance(each, str) for each in pair)
        )
    return found


def _tasks(data: Table) -> Table:
    groups, statuses = _table(data.get("statusSettings")), dict[str, str]()
    for status in map(_table, _list(groups.get("coreStatuses")) + _list(groups.get("customStatuses"))):
        if isinstance(mark := status.get("symbol"), str) and len(mark) == 1 and "type" in status:
            statuses.setdefault(mark, _STATUS_TYPES.get(str(status["type"]), "open"))
    stated = _stated(
        Tasks,
        data,
        global_filter="globalFilter",
        created_date="setCreatedDate",
        done_date="setDoneDate",
        cancelled_date="setCancelledDate",
        next_below="recurrenceOnNextLine",
        next_unscheduled="removeScheduledDateOnRecurrence",
    )
    found = {"format": "dataview" if data.get("taskFormat") == "dataview" else "emoji"}
    unusual = {mark: status for mark, status in statuses.items() if status != Tasks().meaning(mark)}
    return (
        found
        | {"done_date": True, "cancelled_date": True}
        | stated
        | ({"statuses": unusual} if unusual else {})
    )


def _stated(shape: type[Struct], data: Table, **their_names: str) -> Table:
    """Under our names, the values that `shape` can hold."""
    found = {}
    for name, theirs in their_names.items():
        if data.get(theirs) is not None:
            try:
                msgspec.convert({name: data[theirs]}, shape)
            except msgspec.ValidationError:
                continue
            found[name] = data[theirs]
    return found


def _json(file: Path) -> object:
    try:
        return msgspec.json.decode(file.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError, msgspec.DecodeError):
        return None


def _table(value: object) -> Table:
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
