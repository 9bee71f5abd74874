"""The functions of Bases, as its manual lists them. `if` is in the compiler, since it is lazy."""

import html
import math
import random
import re
import statistics
from collections.abc import Callable
from datetime import datetime

from vaultkit.features.query.coercion import Mismatch, described, number_of, text_of, whole_number_of
from vaultkit.features.query.date_formats import relative
from vaultkit.features.query.evaluator import Function
from vaultkit.features.query.files import File, start_of_day
from vaultkit.features.query.operators import fixed_point, repeated, rounded
from vaultkit.features.query.patterns import Pattern
from vaultkit.features.query.run import Run
from vaultkit.features.query.sequences import flat, joined, ordered, replaced, unique
from vaultkit.notes.comparisons import equal
from vaultkit.notes.durations import Duration, read_duration
from vaultkit.notes.moment_formats import format_moment
from vaultkit.notes.named_values import spelling_in
from vaultkit.notes.names import fold
from vaultkit.notes.tags import includes_tag
from vaultkit.notes.values import (
    Link,
    Value,
    as_date,
    as_list,
    as_text,
    is_empty,
    is_number,
    is_truthy,
    kind_of,
)


def _date(run: Run, value: Value) -> Value:
    return None if is_empty(value) else run.date(value)


def _duration(run: Run, value: Value) -> Value:
    if value is None or isinstance(value, Duration):
        return value
    if (duration := read_duration(text_of(value))) is None:
        raise Mismatch(f"{described(value)} is not a duration")
    return duration


def _as_file(run: Run, value: Value) -> File | None:
    page = None if is_empty(value) else run.library.page_of(run.link(value))
    return page.file if page else None


def _link(run: Run, value: Value, display: Value = None) -> Value:
    if is_empty(value):
        return None
    if isinstance(value, str) and "://" in value:
        return f"[{as_text(display)}]({value})" if display else value
    link = run.link(value)
    return Link(link.target, link.path, link.subpath, as_text(display) or link.display)


def _number(run: Run, value: Value) -> Value:
    if isinstance(value, datetime):
        return round(value.timestamp() * 1000)
    if isinstance(value, Duration):
        return value.total
    if value is None:
        return None
    return int(value) if isinstance(value, bool) else number_of(value)


def _numbers(values: tuple[Value, ...]) -> list[float]:
    return [number_of(each) for each in flat(list(values)) if each is not None]


FUNCTIONS: dict[str, Function] = {
    "escapeHTML": lambda run, text: html.escape(as_text(text)),
    "date": _date,
    "duration": _duration,
    "file": _as_file,
    "html": lambda run, text: as_text(text),
    "image": lambda run, path: path,
    "icon": lambda run, name: name,
    "link": _link,
    "list": lambda run, value: as_list(value),
    "max": lambda run, first, *others: max(_numbers((first, *others)), default=None),
    "min": lambda run, first, *others: min(_numbers((first, *others)), default=None),
    "now": lambda run: run.now,
    "number": _number,
    "today": lambda run: start_of_day(run.now),
    "random": lambda run: random.random(),
    # Bases that were saved by Obsidian 1.9.0 still have these.
    "not": lambda run, value: not is_truthy(value),
    "empty": lambda run, value: is_empty(value),
}


def _contains(run: Run, value: Value, wanted: Value) -> bool:
    run.budget.seconds_left()
    if isinstance(value, list):
        return any(equal(each, wanted, run.zone) for each in value)
    if value is None or wanted is None:
        return False
    if isinstance(value, Link) and isinstance(wanted, Link):
        return equal(value, wanted, run.zone)
    return as_text(wanted) in as_text(value)


def _slice(run: Run, value: Value, start: Value, end: Value = None) -> Value:
    whole = value if isinstance(value, list) else text_of(value)
    return whole[whole_number_of(start) : None if end is None else whole_number_of(end)]


def _replace(run: Run, value: Value, old: Value, new: Value) -> str:
    if isinstance(old, Pattern):
        return old.replace(text_of(value), as_text(new), run.budget)
    return replaced(run, text_of(value), text_of(old), as_text(new))


def _split(run: Run, value: Value, separator: Value, most: Value = None) -> list[str]:
    pattern = separator if isinstance(separator, Pattern) else Pattern(re.escape(text_of(separator)))
    return pattern.split(text_of(value), run.budget)[: None if most is None else whole_number_of(most)]


def _reduce(run: Run, value: Value, step: Callable[..., Value], total: Value = None) -> Value:
    for index, each in enumerate(as_list(value)):
        total = step(each, index, total)
    return total


def _file(run: Run, value: Value) -> File:
    if (file := _as_file(run, value)) is None:
        raise Mismatch(f"{described(value)} is not a file")
    return file


def _has_link(run: Run, value: Value, other: Value) -> bool:
    file = value if isinstance(value, File) else _as_file(run, value)
    return file is not None and not is_empty(other) and file.links_to(run.link(other))


def _has_tag(run: Run, value: Value, first: Value, *others: Value) -> bool:
    tags = _file(run, value).page.record.tags
    return any(includes_tag(tags, as_text(wanted)) for wanted in flat([first, *others]))


def _in_folder(run: Run, value: Value, folder: Value) -> bool:
    wanted = fold(as_text(folder).strip("/"))
    return not wanted or fold(_file(run, value).node.path).startswith(f"{wanted}/")


def _matches(run: Run, pattern: Value, text: Value) -> bool:
    if not isinstance(pattern, Pattern):
        raise Mismatch(f"{described(pattern)} is not a /regular expression/")
    return text is not None and pattern.is_in(as_text(text), run.budget)


def _object(value: Value) -> dict[str, Value]:
    if not isinstance(value, dict):
        raise Mismatch(f"{described(value)} is not an object")
    return value


def _is_type(run: Run, value: Value, kind: Value) -> bool:
    return as_text(kind).lower() == ("regexp" if isinstance(value, Pattern) else kind_of(value))


def _statistic(measure: Callable[[list[float]], float]) -> Function:
    def summary(run: Run, values: Value) -> Value:
        given = [each for each in flat(as_list(values)) if not is_empty(each)]
        numbers = [each for each in given if is_number(each)]
        if odd := [each for each in given if not is_number(each)]:
            run.say(f"A summary leaves out what is not a number, such as {described(odd[0])}.")
        return measure(numbers) if numbers else None

    return summary


def _dates(run: Run, values: Value) -> list[datetime]:
    return list(filter(None, (as_date(each, run.zone) for each in flat(as_list(values)))))


def _range(run: Run, values: list[Value]) -> Value:
    if dates := _dates(run, values):
        return Duration(milliseconds=(max(dates) - min(dates)).total_seconds() * 1000)
    return _statistic(lambda numbers: max(numbers) - min(numbers))(run, values)


SUMMARIES: dict[str, Function] = {
    "Average": _statistic(statistics.fmean),
    "Min": _statistic(min),
    "Max": _statistic(max),
    "Sum": _statistic(math.fsum),
    "Range": _range,
    "Median": _statistic(statistics.median),
    "Stddev": _statistic(statistics.pstdev),
    "Earliest": lambda run, values: min(_dates(run, values), default=None),
    "Latest": lambda run, values: max(_dates(run, values), default=None),
    "Checked": lambda run, values: sum(each is True for each in values),
    "Unchecked": lambda run, values: sum(each is False for each in values),
    "Empty": lambda run, values: sum(map(is_empty, values)),
    "Filled": lambda run, values: len(values) - sum(map(is_empty, values)),
    "Unique": lambda run, values: len(unique([each for each in values if not is_empty(each)])),
}

# These answer for a missing value too. Any other method of one gives null.
METHODS_OF_NULL = frozenset(
    {
        "isTruthy",
        "isType",
        "isEmpty",
        "toString",
        "contains",
        "containsAll",
        "containsAny",
        "hasLink",
        "linksTo",
    }
)
# Their first argument is worked out for each item, with these names.
ITEM_NAMES = {"filter": ["value", "index"], "map": ["value", "index"], "reduce": ["value", "index", "acc"]}

METHODS: dict[str, Function] = {
    "isTruthy": lambda run, value: is_truthy(value),
    "isType": _is_type,
    "isEmpty": lambda run, value: is_empty(value),
    "toString": lambda run, value: as_text(value),
    # Dates
    "date": lambda run, value: start_of_day(run.date(value)),
    "format": lambda run, value, pattern: format_moment(run.date(value), text_of(pattern)[:1000]),
    "time": lambda run, value: f"{run.date(value):%H:%M:%S}",
    "relative": lambda run, value: relative(run.date(value), run.now),
    # Text, and lists too
    "contains": _contains,
    "containsAll": lambda run, value, *all_of: all(
        _contains(run, value, each) for each in flat(list(all_of), 1)
    ),
    "containsAny": lambda run, value, *any_of: any(
        _contains(run, value, each) for each in flat(list(any_of), 1)
    ),
    "reverse": lambda run, value: (value if isinstance(value, list) else text_of(value))[::-1],
    "slice": _slice,
    # Text
    "startsWith": lambda run, value, start: text_of(value).startswith(text_of(start)),
    "endsWith": lambda run, value, end: text_of(value).endswith(text_of(end)),
    "lower": lambda run, value: text_of(value).lower(),
    "title": lambda run, value: re.sub(r"(?<!\S)\w", lambda first: first[0].upper(), text_of(value)),
    "trim": lambda run, value: text_of(value).strip(),
    "repeat": lambda run, value, count: repeated(run, text_of(value), number_of(count)),
    "replace": _replace,
    "split": _split,
    # Numbers
    "abs": lambda run, value: abs(number_of(value)),
    "ceil": lambda run, value: math.ceil(number_of(value)),
    "floor": lambda run, value: math.floor(number_of(value)),
    "round": lambda run, value, digits=0: rounded(number_of(value), whole_number_of(digits)),
    "toFixed": lambda run, value, digits=0: fixed_point(number_of(value), whole_number_of(digits)),
    # Lists
    "filter": lambda run, value, test: [
        each for at, each in enumerate(as_list(value)) if is_truthy(test(each, at))
    ],
    "map": lambda run, value, change: [change(each, at) for at, each in enumerate(as_list(value))],
    "reduce": _reduce,
    "flat": lambda run, value: flat(as_list(value)),
    "join": lambda run, value, separator=",": joined(run, as_list(value), as_text(separator), as_text),
    "sort": lambda run, value: ordered(run, as_list(value)),
    "unique": lambda run, value: unique(as_list(value)),
    "mean": SUMMARIES["Average"],
    "median": SUMMARIES["Median"],
    "stddev": SUMMARIES["Stddev"],
    "sum": SUMMARIES["Sum"],
    "min": SUMMARIES["Min"],
    "max": SUMMARIES["Max"],
    # Links and files
    "asFile": _as_file,
    "asLink": _link,
    "linksTo": _has_link,
    "hasLink": _has_link,
    "hasProperty": lambda run, value, name: (
        spelling_in(_file(run, value).page.record.held, as_text(name)) is not None
    ),
    "hasTag": _has_tag,
    "inFolder": _in_folder,
    # Objects and regular expressions
    "keys": lambda run, value: list(_object(value)),
    "values": lambda run, value: list(_object(value).values()),
    "matches": _matches,
}
