"""Changes a TOML text only where its data must change."""

import tomllib
from collections.abc import Iterator, MutableMapping
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any

import tomlkit


def rewritten(text: str, data: dict[str, Any]) -> str:
    """Raises ValueError if the text has a shape in which that cannot be done."""
    body = text.rstrip("\n")
    ending = text[len(body) :] if body else "\n"
    for attempt in _attempts(body, tomllib.loads(text), data):
        with suppress(tomllib.TOMLDecodeError):
            if tomllib.loads(attempt) == data:
                return attempt.rstrip("\n") + ending
    raise ValueError("its tables are laid out in a way that cannot be kept")


def _attempts(body: str, old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    """The end of the file comes first: in the middle, tomlkit parts a comment from the table below it."""
    gone, come = (tomlkit.dumps(_only_in(*pair)).rstrip("\n") for pair in ((old, new), (new, old)))
    yield "\n\n".join(filter(None, (body.replace(f"\n\n{gone}", "") if gone else body, come)))
    document = tomlkit.parse(f"{body}\n")
    update_table(document, old, new)
    yield "\n".join(_with_comments(body.split("\n"), document.as_string().split("\n")))


def _only_in(one: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    only = {key: value for key, value in one.items() if key not in other}
    for key, value in one.items():
        both_tables = isinstance(value, dict) and isinstance(other.get(key), dict)
        if both_tables and (inner := _only_in(value, other[key])):
            only[key] = inner
    return only


def update_table(table: MutableMapping[str, Any], old: dict[str, Any], new: dict[str, Any]) -> None:
    """Makes a tomlkit table that holds `old` hold `new`, touching only the keys that differ."""
    for key in old.keys() - new.keys():
        del table[key]
    for key, value in new.items():
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            update_table(table[key], old[key], value)
        elif old.get(key) != value:
            table[key] = value


def _with_comments(old: list[str], new: list[str]) -> Iterator[str]:
    """tomlkit removes with a table the comments below it, which are often about the next one."""
    for kind, old_start, old_end, start, end in SequenceMatcher(None, old, new, False).get_opcodes():
        yield from new[start:end]
        gone = old[old_start:old_end] if kind != "equal" else []
        yield from (line for line in gone if line.lstrip().startswith("#") and line not in new)
