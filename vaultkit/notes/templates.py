"""Fills Obsidian's templates: {{title}}, {{date}}, {{time}}, and Moment.js formats as in {{date:YYYY}}."""

import re
from collections.abc import Iterator
from datetime import date, datetime

from vaultkit.notes.frontmatter import Node, read_frontmatter
from vaultkit.notes.text import Splice, splice
from vaultkit.notes.times import MONTHS
from vaultkit.notes.yaml_text import inline, quoted

_DAYS = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
_PLACEHOLDER = re.compile(r"\{\{ *(title|date|time) *(?::([^{}\n]*))?\}\}", re.IGNORECASE)
_TOKEN = re.compile(
    r"\[([^\[\]]*)\]|\\(.)|LTS|LT|L{1,4}|l{1,4}|(?:DDD|[MQDdwW])o|YYYY|YY|Y|gggg|gg|GGGG|GG|M{1,4}|D{1,4}|d{1,4}"
    r"|ww?|WW?|HH?|hh?|kk?|mm?|ss?|S{1,9}|ZZ?|[QeEAaXx]"
)
_ENGLISH_FORMATS = {
    "LT": "h:mm A", "LTS": "h:mm:ss A", "L": "MM/DD/YYYY", "l": "M/D/YYYY",
    "LL": "MMMM D, YYYY", "LLL": "LL LT", "LLLL": "dddd, LLL",
    "ll": "MMM D, YYYY", "lll": "ll LT", "llll": "ddd, lll",
}  # fmt: skip


def fill_template(
    text: str, title: str, moment: datetime, date_format: str = "YYYY-MM-DD", time_format: str = "HH:mm"
) -> str:
    def value(found: re.Match[str]) -> str:
        if (kind := found[1].lower()) == "title":
            return title
        return format_moment(
            moment, (found[2] or "").strip() or (date_format if kind == "date" else time_format)
        )

    # In the frontmatter a harmless word stands in for each value, until YAML has said where its string is.
    marker = "q" * (max(map(len, re.findall("q+", text)), default=0) + 1) + "z"
    placeholders: list[re.Match[str]] = []

    def stand_in(found: re.Match[str]) -> str:
        placeholders.append(found)
        return f"z{marker}{len(placeholders) - 1}z"

    marked = _PLACEHOLDER.sub(stand_in, text)
    stand_ins = re.compile(rf"z{marker}(\d+)z")

    def fill(part: str, *, one_line: bool = False) -> str:
        def filling(found: re.Match[str]) -> str:
            filled = value(placeholders[int(found[1])])
            return " ".join(filled.split()) if one_line else filled

        return stand_ins.sub(filling, part)

    def strings(node: Node, in_flow: bool) -> Iterator[Splice]:
        for child in node.children:
            yield from strings(child, node.style == "flow")
        if node.text and stand_ins.search(node.text) and marked[node.start] != "*":
            filled = fill(node.text)
            has_title = any(
                placeholders[int(each)][1].lower() == "title" for each in stand_ins.findall(node.text)
            )
            if node.style:
                filled = quoted(filled, node.style)
            elif has_title or not re.fullmatch(r"[1-9][0-9]*", filled):
                filled = inline(filled, in_flow=in_flow)
            yield node.start, node.end, filled

    head = read_frontmatter(marked)
    block = splice(marked[: head.body_start], set(strings(head.root, False)))
    return fill(block, one_line=True) + fill(marked[head.body_start :])


def format_moment(moment: datetime, pattern: str) -> str:
    """As Moment.js does in English, where weeks start on Sunday; `W` and `G` are ISO's."""

    def written(found: re.Match[str]) -> str:
        if found.lastindex:
            return found[found.lastindex]
        if longer := _ENGLISH_FORMATS.get(found[0]):
            return format_moment(moment, longer)
        return _token(moment, found[0])

    return _TOKEN.sub(written, pattern)


def _token(moment: datetime, token: str) -> str:
    weekday, day_of_year = moment.isoweekday() % 7, moment.timetuple().tm_yday
    # A week belongs to the year of its Saturday.
    saturday = date.fromordinal(min(moment.toordinal() + 6 - weekday, date.max.toordinal()))
    offset = moment.strftime("%z")[:5] or "+0000"
    words = {
        "MMMM": MONTHS[moment.month - 1], "MMM": MONTHS[moment.month - 1][:3],
        "dddd": _DAYS[weekday], "ddd": _DAYS[weekday][:3], "dd": _DAYS[weekday][:2],
        "DDDD": f"{day_of_year:03}", "DDD": str(day_of_year),
        "A": "AM" if moment.hour < 12 else "PM", "a": "am" if moment.hour < 12 else "pm",
        "Z": f"{offset[:3]}:{offset[3:]}", "ZZ": offset,
    }  # fmt: skip
    if token in words:
        return words[token]
    if token.endswith("o"):
        number = int(_token(moment, token[:-1]))
        endings = {} if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}
        return f"{number}{endings.get(number % 10, 'th')}"
    if token in ("X", "x"):
        return str(int(moment.timestamp() * (1 if token == "X" else 1000)))
    if token[0] == "S":
        return f"{moment.microsecond // 1000:03}000000"[: len(token)]
    numbers = {
        "Y": moment.year, "g": saturday.year, "G": moment.isocalendar().year,
        "Q": (moment.month + 2) // 3, "M": moment.month, "D": moment.day,
        "w": (saturday.timetuple().tm_yday + 6) // 7, "W": moment.isocalendar().week,
        "d": weekday, "e": weekday, "E": moment.isoweekday(),
        "H": moment.hour, "h": moment.hour % 12 or 12, "k": moment.hour or 24,
        "m": moment.minute, "s": moment.second,
    }  # fmt: skip
    return f"{numbers[token[0]] % 100:02}" if len(token) == 2 else f"{numbers[token[0]]:0{len(token)}}"
