"""Fills templates: Obsidian's {{title}}, Periodic Notes' {{monday:D}}, Templater's <% %>."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from vaultkit.notes.frontmatter import Node, read_frontmatter
from vaultkit.notes.moment_formats import format_moment
from vaultkit.notes.templater import NewNote, evaluate, shifted
from vaultkit.notes.text import Splice, splice
from vaultkit.notes.yaml_text import inline, quoted
from vaultkit.obsidian import WEEKDAYS, Templates

# Templater's "_" takes all white space on its side away, and "-" one line break. "<%+" runs only when shown.
_PLACEHOLDER = re.compile(
    rf"""\{{\{{[ ]*(?P<name>title|date|time|yesterday|tomorrow|month|quarter|year|{"|".join(WEEKDAYS)})[ ]*
        (?:(?P<amount>[-+]\d{{1,3}})(?P<unit>[yqmwdhs])[ ]*)?(?::(?P<format>[^{{}}\n]*))?\}}\}}
    | (?:(?<!\s)\s++<%_|\n<%-|<%[-_]?+)(?!\+)(?P<code>(?:(?!<%).)*?)(?:_%>\s*+|-%>\n?|%>)""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_USUAL = Templates()


def fill_template(text: str, note: NewNote, settings: Templates = _USUAL) -> tuple[str, list[str]]:
    """The text, and the commands that are left out of it because only Templater could run them."""
    left_out: list[str] = []

    def value(found: re.Match[str]) -> str:
        if found["name"]:
            return _value(found, note, settings)
        if (written := evaluate(found["code"], note)) is None:
            left_out.append(" ".join(found[0].split()))
        return written or ""

    # In the frontmatter a harmless word stands in for each value, until YAML has said where its string is.
    marker = "q" * (max(map(len, re.findall("q+", text)), default=0) + 1) + "z"
    values: list[str] = []

    def stand_in(found: re.Match[str]) -> str:
        values.append(value(found))
        return f"z{marker}{len(values) - 1}z" if values[-1] else ""

    marked = _PLACEHOLDER.sub(stand_in, text)
    if marked.startswith("\n") and text.startswith("<%"):
        marked = marked.lstrip("\n")  # or the frontmatter below a command would be none
    stand_ins = re.compile(rf"z{marker}(\d+)z")

    def fill(part: str, *, one_line: bool = False) -> str:
        def filling(found: re.Match[str]) -> str:
            filled = values[int(found[1])]
            return " ".join(filled.split()) if one_line else filled

        return stand_ins.sub(filling, part)

    def strings(node: Node, in_flow: bool) -> Iterator[Splice]:
        for child in node.children:
            yield from strings(child, node.style == "flow")
        if node.text and stand_ins.search(node.text) and marked[node.start] != "*":
            filled = fill(node.text)
            has_title = any(values[int(each)] == note.title for each in stand_ins.findall(node.text))
            if node.style:
                filled = quoted(filled, node.style)
            elif has_title or not re.fullmatch(r"[1-9][0-9]*", filled):
                filled = inline(filled, in_flow=in_flow)
            yield node.start, node.end, filled

    head = read_frontmatter(marked)
    block = splice(marked[: head.body_start], set(strings(head.root, False)))
    return fill(block, one_line=True) + fill(marked[head.body_start :]), left_out


def _value(found: re.Match[str], note: NewNote, settings: Templates) -> str:
    name, format = found["name"].lower(), (found["format"] or "").strip()
    if name == "title":
        return note.title
    moment = datetime.combine(note.day, note.now.timetz()) if note.day else note.now
    if name in ("date", "time"):
        usual = settings.time_format or _USUAL.time_format if name == "time" else settings.date_format
    elif not note.day:
        return found[0]
    elif name in WEEKDAYS:
        start = note.calendar.start_of("week", note.day)
        day = start + timedelta((WEEKDAYS.index(name) - start.isoweekday()) % 7)
        moment, usual = datetime.combine(day, moment.timetz()), settings.date_format
    elif name in ("yesterday", "tomorrow"):
        moment, usual = moment + timedelta(1 if name == "tomorrow" else -1), note.day_format
    else:
        usual = {"month": "YYYY-MM", "quarter": "YYYY-[Q]Q", "year": "YYYY"}[name]
    if found["amount"]:
        moment = shifted(moment, int(found["amount"]), found["unit"])
    return format_moment(moment, format or usual or _USUAL.date_format, note.calendar)
