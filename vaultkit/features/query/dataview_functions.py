"""Dataview's functions, as its manual lists them."""

import math
import re
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from functools import reduce, wraps
from hashlib import sha256

from msgspec.structs import replace

from vaultkit.features.query.coercion import Mismatch, described, number_of, text_of, whole_number_of
from vaultkit.features.query.date_formats import format_duration, format_luxon, read_luxon
from vaultkit.features.query.evaluator import Function, Lambda
from vaultkit.features.query.files import start_of_day
from vaultkit.features.query.operators import calculate, fixed_point, member, repeated, rounded
from vaultkit.features.query.patterns import Pattern
from vaultkit.features.query.run import Run
from vaultkit.features.query.scopes import Scope
from vaultkit.features.query.sequences import flat, joined, ordered, replaced, unique
from vaultkit.notes.comparisons import equal
from vaultkit.notes.durations import Duration, read_duration
from vaultkit.notes.moment_formats import format_moment
from vaultkit.notes.values import Link, Tag, Value, as_date, as_list, as_text, is_number, is_truthy, kind_of

_CURRENCY_SIGNS = {
    "USD": "$",
    "EUR": "€",
    "GBP": "£",
    "JPY": "¥",
    "INR": "₹",
    "KRW": "₩",
    "CAD": "CA$",
    "AUD": "A$",
}
_NAMED_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_EDGE_OF_PERIOD = re.compile(r"([se])(?:o([wmy])|(?:tart|nd)-of-([wmy])(?:eek|onth|ear))")


def shown(value: Value, day_format: str = "MMMM DD, YYYY") -> str:
    """A value as Dataview's default settings show it."""
    if value is None:
        return "-"
    if isinstance(value, datetime):
        return format_moment(value, day_format if value == start_of_day(value) else f"LT - {day_format}")
    if isinstance(value, list):
        return ", ".join(map(shown, value))
    return str(value) if isinstance(value, Duration) else as_text(value)


def _over_lists(function: Function, *places: int, of_null: bool = False) -> Function:
    """A list in one of those places gives a list of results, and null in the first gives null."""
    places = places or (0,)

    @wraps(function)
    def applied(run: Run, *values: Value) -> Value:
        run.budget.seconds_left()
        lists = [place for place in places if place < len(values) and isinstance(values[place], list)]
        if not lists:
            return function(run, *values) if of_null or values[places[0]] is not None else None
        return [
            run.budget.charge(
                applied(run, *(each[at] if n in lists else each for n, each in enumerate(values)))
            )
            for at in range(min(len(values[place]) for place in lists))
        ]

    return applied


def date_of(run: Run, value: Value, pattern: Value = None) -> datetime | None:
    if pattern is not None:
        return read_luxon(text_of(value), text_of(pattern), run.zone)
    if isinstance(value, Link):
        page = run.library.page_of(value)
        return (
            as_date(value.display, run.zone) or as_date(value, run.zone) or (page.file.day if page else None)
        )
    if not isinstance(value, str):
        return as_date(value, run.zone)
    today = start_of_day(run.now)
    if value == "now":
        return run.now
    if value in _NAMED_DAYS:
        return today + timedelta(_NAMED_DAYS[value])
    if edge := _EDGE_OF_PERIOD.fullmatch(value):
        start, length = {
            "w": (today - timedelta(today.weekday()), Duration(days=7)),
            "m": (today.replace(day=1), Duration(1)),
            "y": (today.replace(month=1, day=1), Duration(12)),
        }[edge[2] or edge[3]]
        return start if edge[1] == "s" else length.after(start) - timedelta(milliseconds=1)
    return as_date(value, run.zone)


def _duration(run: Run, value: Value) -> Duration | None:
    duration = value if isinstance(value, Duration) else read_duration(text_of(value))
    return duration and replace(duration, written=None)


def _duration_format(run: Run, value: Value, pattern: Value) -> str:
    if (duration := _duration(run, value)) is None:
        raise Mismatch(f"{described(value)} is not a duration")
    return format_duration(duration, text_of(pattern))


def _number(run: Run, value: Value) -> float | None:
    if is_number(value):
        return number_of(value)
    found = re.search(r"-?[0-9]{1,300}(?:\.[0-9]+)?", text_of(value))
    return float(found[0]) if found else None


def _link(run: Run, value: Value, display: Value = None, embed: Value = False) -> Link:
    link = run.link(value)
    return Link(
        link.target, link.path, link.subpath, link.display if display is None else shown(display), bool(embed)
    )


def _meta(run: Run, link: Value) -> dict[str, Value]:
    if not isinstance(link, Link):
        raise Mismatch(f"{described(link)} is not a link")
    kind = "block" if link.subpath.startswith("#^") else "header" if link.subpath else "file"
    subpath = link.subpath.lstrip("#^") or None
    return {
        "display": link.display,
        "embed": link.embed,
        "path": link.path or link.target,
        "subpath": subpath,
        "type": kind,
    }


def _object(run: Run, *pairs: Value) -> dict[str, Value]:
    if len(pairs) % 2:
        raise Mismatch("each name needs a value")
    return dict(zip(map(text_of, pairs[::2]), pairs[1::2], strict=True))


def _names(value: Value) -> Iterable[str] | None:
    return value.names() if isinstance(value, Scope) else value if isinstance(value, dict) else None


def _contains(run: Run, value: Value, wanted: Value, case: Callable[[str], str] = str) -> bool:
    if isinstance(value, list):
        return any(_contains(run, each, wanted, case) for each in value)
    if isinstance(wanted, str):
        if (names := _names(value)) is not None:
            return case(wanted) in map(case, names)
        if isinstance(value, Tag):
            return wanted.lower() in value.lower()
        if isinstance(value, str | datetime | Duration) and case(wanted) in case(as_text(value)):
            return True
    return equal(value, wanted, run.zone)


def _contains_exactly(run: Run, value: Value, wanted: Value) -> bool:
    if isinstance(value, list):
        return any(equal(each, wanted, run.zone) for each in value)
    return _contains(run, value, wanted)


def _contains_word(run: Run, text: Value, word: Value) -> bool:
    return Pattern(rf"(?<!\w){re.escape(text_of(word))}(?!\w)", "i").is_in(text_of(text), run.budget)


def _function(value: Value) -> Callable[..., Value]:
    if not isinstance(value, Lambda):
        raise Mismatch(f"{described(value)} is not a function such as (x) => x")
    return value


def _reduce(run: Run, values: Value, step: Value) -> Value:
    def combined(left: Value, right: Value) -> Value:
        if isinstance(step, Lambda):
            return step(left, right)
        if step in ("&", "|"):
            return (all if step == "&" else any)(map(is_truthy, (left, right)))
        if step not in ("+", "-", "*", "/"):
            raise Mismatch(f"{described(step)} is not one of + - * / & |")
        return calculate(run, step, left, right, shown)

    given = [each for each in as_list(values) if each is not None]
    return reduce(combined, given) if given else None


def _sum(run: Run, values: Value) -> Value:
    given = flat(as_list(values))
    total = _reduce(run, given, "+")
    if isinstance(total, str):
        run.say("sum() joins text, as Dataview does. To add up values such as 7.99$, use sum(number(…)).")
    return total


def _average(run: Run, values: Value) -> Value:
    given = [each for each in flat(as_list(values)) if each is not None]
    return calculate(run, "/", _reduce(run, given, "+"), len(given), shown) if given else None


def _given(values: tuple[Value, ...]) -> list[Value]:
    """The items of a lone list, or else the arguments."""
    return values[0] if len(values) == 1 and isinstance(values[0], list) else list(values)


def _extreme(
    run: Run, values: list[Value], end: int, key: Callable[[Value], Value] = lambda each: each
) -> Value:
    known = [each for each in values if key(each) is not None] or values
    return ordered(run, known, key)[end] if known else None


def _truths(values: tuple[Value, ...]) -> Iterable[bool]:
    if len(values) == 2 and isinstance(values[1], Lambda):
        return map(is_truthy, map(values[1], as_list(values[0])))
    return map(is_truthy, _given(values))


def _length(run: Run, value: Value) -> int:
    if (names := _names(value)) is not None:
        return len(list(names))
    return len(value) if isinstance(value, list | str) else int(value is not None)


def _padding(run: Run, text: Value, length: Value, filler: Value) -> str:
    missing, filling = max(whole_number_of(length) - len(text_of(text)), 0), text_of(filler)
    return str(repeated(run, filling, missing // max(len(filling), 1) + 1)[:missing])


def _substring(run: Run, text: Value, start: Value, end: Value = None) -> str:
    whole = text_of(text)
    first, last = sorted(
        max(whole_number_of(each), 0) for each in (start, len(whole) if end is None else end)
    )
    return whole[first:last]


def _truncate(run: Run, text: Value, length: Value, suffix: Value = "...") -> str:
    whole, most, end = text_of(text), whole_number_of(length), text_of(suffix)
    return whole if len(whole) <= most else whole[: max(most - len(end), 0)] + end


def _display(run: Run, value: Value) -> str:
    if isinstance(value, list):
        return ", ".join(_display(run, each) for each in value)
    if isinstance(value, Link):
        return value.display or value.name
    links = r"!?\[\[(?:[^\[\]|]*+\|)?([^\[\]]*+)\]\]|!?\[([^\[\]]*+)\]\([^()]*+\)"
    text = re.sub(links, r"\1\2", "" if value is None else shown(value))
    return re.sub(r"[*`]++|~~|==|(?<!\w)_++|(?<!_)_++(?!\w)", "", text)


def _currency(run: Run, amount: Value, currency: Value = "USD") -> str:
    code, number = text_of(currency).upper(), number_of(amount)
    whole, point, cents = fixed_point(abs(number), 0 if code in ("JPY", "KRW") else 2).partition(".")
    return f"{'-' if number < 0 else ''}{_CURRENCY_SIGNS.get(code, f'{code} ')}{int(whole):,}{point}{cents}"


def _hash(run: Run, seed: Value, text: Value = None, variant: Value = None) -> int:
    return int.from_bytes(sha256(as_text([seed, text, variant]).encode(errors="replace")).digest()[:6])


def _slice(run: Run, values: Value, start: Value = 0, end: Value = None) -> list[Value]:
    return as_list(values)[whole_number_of(start) : None if end is None else whole_number_of(end)]


def _split(run: Run, text: Value, separator: Value, most: Value = None) -> list[str]:
    parts = Pattern(text_of(separator)).split(text_of(text), run.budget)
    return parts[: None if most is None else whole_number_of(most)]


def _regex_replace(run: Run, text: Value, pattern: Value, replacement: Value) -> str:
    return Pattern(text_of(pattern), "g").replace(text_of(text), text_of(replacement), run.budget)


# Each of these takes a list, or null, in place of its first argument.
_OF_ONE_VALUE: dict[str, Function] = {
    "date": date_of,
    "dur": _duration,
    "number": _number,
    "embed": lambda run, link, embed=True: _link(run, link, None, embed),
    "elink": lambda run, url, display=None: (
        f"[{text_of(url if display is None else display)}]({text_of(url)})"
    ),
    "meta": _meta,
    "round": lambda run, number, digits=0: rounded(number_of(number), max(whole_number_of(digits or 0), 0)),
    "trunc": lambda run, number: math.trunc(number_of(number)),
    "floor": lambda run, number: math.floor(number_of(number)),
    "ceil": lambda run, number: math.ceil(number_of(number)),
    "containsword": _contains_word,
    "regexreplace": _regex_replace,
    "replace": lambda run, text, old, new: replaced(run, text_of(text), text_of(old), text_of(new)),
    "lower": lambda run, text: text_of(text).lower(),
    "upper": lambda run, text: text_of(text).upper(),
    "split": _split,
    "startswith": lambda run, text, start: text_of(text).startswith(text_of(start)),
    "endswith": lambda run, text, end: text_of(text).endswith(text_of(end)),
    "padleft": lambda run, text, length, filler=" ": _padding(run, text, length, filler) + text_of(text),
    "padright": lambda run, text, length, filler=" ": text_of(text) + _padding(run, text, length, filler),
    "substring": _substring,
    "truncate": _truncate,
    "striptime": lambda run, date: start_of_day(run.date(date)),
    "localtime": lambda run, date: run.date(date),
    "dateformat": lambda run, date, pattern: format_luxon(run.date(date), text_of(pattern)),
    "durationformat": _duration_format,
    "currencyformat": _currency,
}


def _default(run: Run, value: Value, otherwise: Value) -> Value:
    return otherwise if value is None else value


def _regex_test(run: Run, pattern: Value, text: Value) -> bool:
    return None not in (pattern, text) and Pattern(text_of(pattern)).is_in(text_of(text), run.budget)


def _regex_match(run: Run, pattern: Value, text: Value) -> bool:
    return None not in (pattern, text) and Pattern(text_of(pattern)).is_all_of(text_of(text), run.budget)


FUNCTIONS: dict[str, Function] = {
    **{name: _over_lists(function) for name, function in _OF_ONE_VALUE.items()},
    "link": _over_lists(_link, 0, 1),
    "regextest": _over_lists(_regex_test, 0, 1, of_null=True),
    "regexmatch": _over_lists(_regex_match, 0, 1, of_null=True),
    "contains": _over_lists(lambda run, value, wanted: _contains(run, value, wanted), 1, of_null=True),
    "icontains": _over_lists(
        lambda run, value, wanted: _contains(run, value, wanted, str.lower), 1, of_null=True
    ),
    "econtains": _over_lists(_contains_exactly, 1, of_null=True),
    "default": _over_lists(_default, 0, 1, of_null=True),
    "choice": _over_lists(lambda run, test, yes, no: yes if is_truthy(test) else no, of_null=True),
    "ldefault": _default,
    "object": _object,
    "list": lambda run, *values: list(values),
    "array": lambda run, *values: list(values),
    "string": lambda run, value: shown(value, "MMMM Do, YYYY"),
    "display": _display,
    "typeof": lambda run, value: {"list": "array", "file": "object"}.get(kind := kind_of(value), kind),
    "hash": _hash,
    "min": lambda run, *values: _extreme(run, _given(values), 0),
    "max": lambda run, *values: _extreme(run, _given(values), -1),
    "minby": lambda run, values, key: _extreme(run, as_list(values), 0, _function(key)),
    "maxby": lambda run, values, key: _extreme(run, as_list(values), -1, _function(key)),
    "sum": _sum,
    "product": lambda run, values: _reduce(run, values, "*"),
    "average": _average,
    "reduce": _reduce,
    "extract": lambda run, value, *names: {
        text_of(name): member(run, value, text_of(name)) for name in names
    },
    "sort": lambda run, values, key=None: (
        ordered(run, values, _function(key) if key else lambda each: each)
        if isinstance(values, list)
        else values
    ),
    "reverse": lambda run, values: values[::-1] if isinstance(values, list | str) else values,
    "length": _length,
    "nonnull": lambda run, *values: [each for each in _given(values) if each is not None],
    "firstvalue": lambda run, values: next((each for each in as_list(values) if each is not None), None),
    "all": lambda run, *values: all(_truths(values)),
    "any": lambda run, *values: any(_truths(values)),
    "none": lambda run, *values: not any(_truths(values)),
    "join": lambda run, values, separator=", ": joined(run, as_list(values), shown(separator), shown),
    "filter": lambda run, values, test: (
        None if values is None else [each for each in as_list(values) if is_truthy(_function(test)(each))]
    ),
    "map": lambda run, values, change: (
        None if values is None else list(map(_function(change), as_list(values)))
    ),
    "unique": lambda run, values: None if values is None else unique(as_list(values)),
    "flat": lambda run, values, depth=1: (
        None if values is None else flat(as_list(values), whole_number_of(depth))
    ),
    "slice": _slice,
}
