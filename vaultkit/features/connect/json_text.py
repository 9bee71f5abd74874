"""Changes a JSON text only where its data must change: layout and comments stay."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, NoReturn

from vaultkit.notes.text import Splice, line_start, splice

_STRING = r'"(?:[^"\\]|\\.)*"'
_COMMENT = rf"{_STRING}|(//[^\n]*|/\*.*?\*/)"
_LAST_COMMA = rf"{_STRING}|(,)(?=\s*[\]}}])"


class _Member(NamedTuple):
    key: str | None  # None in an array
    start: int
    value: int
    end: int
    comma: int | None  # where the one after it is


def load(text: str, comments: bool = False) -> Any:
    """Raises ValueError. With `comments`, a comma may also follow the last member."""
    if comments:
        text = _blanked(_LAST_COMMA, _blanked(_COMMENT, text))
    return json.loads(text, parse_constant=_refuse) if text.strip() else {}


def rewritten(text: str, data: dict[str, Any]) -> str:
    if not _blanked(_COMMENT, text).strip():
        text = f"{text.rstrip()}\n{{}}\n".lstrip()
    while (present := load(text, comments=True)) != data:
        document = _Document(text)
        text = splice(text, document.step(document.skip(0), present, data))
    return text


class _Document:
    """Positions are found in copies of the text with the same length, in which the extras are blanks."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._uncommented = _blanked(_COMMENT, text)
        self._strict = _blanked(_LAST_COMMA, self._uncommented)
        indented = re.search(r'^[ \t]+(?=")', self._uncommented, re.MULTILINE)
        self._unit = indented[0] if indented else "  "
        self._one_line = "\n" not in text.strip() and '"' in text

    def skip(self, position: int) -> int:
        return len(self._text) - len(self._uncommented[position:].lstrip())

    def step(self, start: int, old: Any, new: Any) -> list[Splice]:
        """One change that brings the value at `start` nearer to `new`."""
        if isinstance(old, dict) and isinstance(new, dict):
            members = list(self._members(start))
            for index, member in enumerate(members):
                if member.key not in new:
                    return self._removal(start, members, index)
            for key, member in {member.key: member for member in members}.items():
                if old[key] != new[key]:
                    return self.step(member.value, old[key], new[key])
            key = next(key for key in new if key not in old)
            return self._addition(start, members, f"{json.dumps(key)}: ", new[key])
        if isinstance(old, list) and isinstance(new, list) and any(isinstance(it, dict) for it in old + new):
            members = list(self._members(start))
            for index, item in enumerate(old):
                if [item] != new[index : index + 1]:
                    return self._removal(start, members, index)
            return self._addition(start, members, "", new[len(old)])
        return [(start, self._decoded(start)[1], self._dumped(new, self._indent(start)))]

    def _addition(self, start: int, members: list[_Member], label: str, value: Any) -> list[Splice]:
        close = self._decoded(start)[1] - 1
        after = len(self._text[:close].rstrip())  # so a comment stays beside what it is about
        outer = self._indent(start)
        inner = outer + self._unit
        if members and "\n" in self._text[start : members[0].start]:
            inner = self._indent(members[0].start)
        added = ("" if self._one_line else f"\n{inner}") + label + self._dumped(value, inner)
        if not members:
            on_own_line = self._one_line or "\n" in self._text[after:close]
            return [(after, after, added if on_own_line else f"{added}\n{outer}")]
        last = members[-1]
        if last.comma is not None:
            return [(after, after, f"{added},")]
        return [(last.end, last.end, ","), (after, after, added)]

    def _removal(self, start: int, members: list[_Member], index: int) -> list[Splice]:
        member = members[index]
        before = len(self._text[: member.start].rstrip())
        rest_of_line = self._text[member.end :].partition("\n")[0]
        if self._uncommented[before - 1] == " " and rest_of_line.strip(", \t"):
            before = member.start  # Or what follows would become part of a comment.
        close = self._decoded(start)[1] - 1
        if len(members) == 1 and before == start + 1 and not self._text[member.end : close].strip():
            return [(before, close, "")]
        comma = members[index - 1].comma if member.comma is None else member.comma
        return [(before, member.end, ""), *([] if comma is None else [(comma, comma + 1, "")])]

    def _members(self, start: int) -> Iterator[_Member]:
        position = self.skip(start + 1)
        while self._text[position] not in "]}":
            key, value = None, position
            if self._text[start] == "{":
                key, key_end = self._decoded(position)
                value = self.skip(self.skip(key_end) + 1)
            end = self._decoded(value)[1]
            following = self.skip(end)
            comma = following if self._text[following] == "," else None
            yield _Member(key, position, value, end, comma)
            position = following if comma is None else self.skip(comma + 1)

    def _decoded(self, position: int) -> tuple[Any, int]:
        return json.JSONDecoder().raw_decode(self._strict, position)

    def _indent(self, position: int) -> str:
        line = self._text[line_start(self._text, position) : position]
        return line[: len(line) - len(line.lstrip())]

    def _dumped(self, value: Any, indent: str) -> str:
        text = json.dumps(value, ensure_ascii=False, indent=None if self._one_line else self._unit)
        # A command reads best on one line. A string holds no line break, so these are all layout.
        words = rf"\[\n\s*((?:{_STRING},\n\s*)*{_STRING})\n\s*\]"
        text = re.sub(words, lambda found: "[" + re.sub(r"\n\s*", " ", found[1]) + "]", text)
        return text.replace("\n", f"\n{indent}")


def _blanked(pattern: str, text: str) -> str:
    return re.sub(pattern, lambda it: re.sub(".", " ", it[0]) if it[1] else it[0], text, flags=re.DOTALL)


def _refuse(word: str) -> NoReturn:
    raise ValueError(f"{word} is not JSON")
