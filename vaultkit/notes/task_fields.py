"""A task's fields, in both formats of the Tasks plugin: `📅 DATE` and `[due:: DATE]`."""

import re

from msgspec import Struct

from vaultkit.notes.fields import read_fields
from vaultkit.notes.syntax import mask_code, without_block_id
from vaultkit.obsidian import TaskFormat

# By Dataview's name for the field. The first sign is the one that is written.
DATE_SIGNS = {
    "created": "➕", "start": "🛫", "scheduled": "⏳⌛", "due": "📅📆🗓",
    "cancelled": "❌", "completion": "✅",
}  # fmt: skip
_PRIORITIES = {"🔺": "highest", "⏫": "high", "🔼": "medium", "🔽": "low", "⏬": "lowest"}
_VALUES = {
    **{
        name: (signs, r"\[\[[^\[\]]*+\]\]|[0-9]{1,4}[/.-][0-9/.-]*[0-9]")
        for name, signs in DATE_SIGNS.items()
    },
    "repeat": ("🔁", r"[^\W_](?:[\w ,!]*[\w!])?"),
    "oncompletion": ("🏁", "[a-zA-Z]++"),
    "id": ("🆔", r"[\w-]++"),
    "dependson": ("⛔", r"[\w-]++(?: *+, *+[\w-]++)*+"),
}
_SIGN = re.compile(
    "|".join(
        [rf"[{signs}]\ufe0f?\s*+(?P<{name}>{value})" for name, (signs, value) in _VALUES.items()]
        + [rf"(?P<priority>[{''.join(_PRIORITIES)}])\ufe0f?"]
    )
)


class TaskField(Struct, frozen=True):
    name: str  # as `Field.key`
    value: str
    format: TaskFormat
    start: int
    end: int


def task_fields(text: str) -> dict[str, TaskField]:
    """The signs and bracketed fields outside code, by name. Of two with one name, the first counts."""
    found: dict[str, TaskField] = {}
    plain = mask_code(text)
    for field in read_fields(plain, 0, len(plain)) if "::" in plain else ():
        if field.value_end < field.end:
            value = text[field.value_start : field.value_end].strip()
            found.setdefault(field.key, TaskField(field.key, value, "dataview", field.start, field.end))
    for sign in () if plain.isascii() else _SIGN.finditer(plain):
        name = str(sign.lastgroup)
        value = _PRIORITIES[sign[name]] if name == "priority" else sign[name]
        found.setdefault(name, TaskField(name, value, "emoji", *sign.span()))
    return found


def description(text: str) -> str:
    """The text without its fields and its block id."""
    return without_block_id(without_fields(text, *task_fields(text))).rstrip()


def without_fields(text: str, *names: str) -> str:
    for name in names:
        if field := task_fields(text).get(name):
            text = text[: field.start].rstrip() + text[field.end :]
    return text.strip()


def with_date(text: str, name: str, day: str, format: TaskFormat) -> str:
    """A date that is there changes in place. A new one goes last, but before a block id."""
    if field := task_fields(text).get(name):
        at = text.rindex(field.value, field.start, field.end)
        return text[:at] + day + text[at + len(field.value) :]
    kept = without_block_id(text).rstrip()
    if format == "emoji":
        return f"{kept} {DATE_SIGNS[name][0]} {day}{text[len(kept) :]}"
    # With one space between two fields, Obsidian takes them for a reference link and hides the second.
    gap = "  " if kept.endswith("]") else " "
    return f"{kept}{gap}[{name}:: {day}]{text[len(kept) :]}"
