"""Regular expressions in JavaScript's spelling, within the query's budget."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from vaultkit.errors import VaultError
from vaultkit.features.query.limits import Budget, over_limit

if TYPE_CHECKING:
    import regex

_LONGEST, _MOST_REPEATS = 2000, 20_000
_COUNT = re.compile(r"(\)?)\{([0-9]+)")
_PIECE = re.compile(r"\\k<\w+>|\\u\{[0-9a-fA-F]+\}|\\.|\[\^\]|\[(?:[^\]\\]|\\.)*+\]|\(\?[^:=!<]", re.DOTALL)
_REFERENCE = re.compile(r"\$(?:([$&])|([0-9]{1,2})|<(\w+)>)")


class Pattern:
    def __init__(self, source: str, flags: str = "") -> None:
        self.source, self._flags = source, flags
        self._compiled = _compiled(source, flags)

    def __str__(self) -> str:
        return f"/{self.source}/{self._flags}"

    def is_in(self, text: str, budget: Budget) -> bool:
        return next(self._matches(text, budget), None) is not None

    def is_all_of(self, text: str, budget: Budget) -> bool:
        try:
            return self._compiled.fullmatch(text, timeout=budget.seconds_left()) is not None
        except (TimeoutError, MemoryError) as error:
            raise self._runaway() from error

    def replace(self, text: str, replacement: str, budget: Budget) -> str:
        parts, position, size = [], 0, 0
        for found in self._matches(text, budget):
            budget.require_room(size + replacement.count("$") * len(found[0]))
            parts.append(text[position : found.start()] + _filled(replacement, found))
            position, size = found.end(), size + len(parts[-1]) + 8
            if "g" not in self._flags:
                break
        return "".join(parts) + text[position:]

    def split(self, text: str, budget: Budget) -> list[str]:
        parts, position, size = [], 0, 0
        for found in self._matches(text, budget):
            if found[0] or position < found.start() < len(text):
                captured = found.groups("")
                parts += [text[position : found.start()], *captured]
                position, size = found.end(), size + 8 + sum(len(each) + 8 for each in captured)
                budget.require_room(size)
        return [*parts, text[position:]]

    def _matches(self, text: str, budget: Budget) -> "Iterator[regex.Match[str]]":
        try:
            for found in self._compiled.finditer(text, timeout=budget.seconds_left()):
                budget.seconds_left()
                yield found
        except (TimeoutError, MemoryError) as error:
            raise self._runaway() from error

    def _runaway(self) -> VaultError:
        return over_limit(f"The regular expression /{self.source[:60]}/ runs past the query's limits")


@lru_cache(32)
def _compiled(source: str, flags: str) -> "regex.Pattern[str]":
    import regex

    # Compiling writes out each repeat, and no time-out covers that.
    counts = [(bool(group), int(count[:9])) for group, count in _COUNT.findall(source[:_LONGEST])]
    of_groups = math.prod(count + 1 for is_group, count in counts if is_group)
    size = of_groups * (len(source) + sum(count for is_group, count in counts if not is_group))
    if len(source) > _LONGEST or size > _MOST_REPEATS:
        raise over_limit(f"The regular expression /{source[:60]}/ is too long or repeats too often")
    options = {"i": regex.IGNORECASE, "m": regex.MULTILINE, "s": regex.DOTALL}
    try:
        translated = _PIECE.sub(_translated, source)
        return regex.compile(
            translated, sum(options.get(flag, 0) for flag in set(flags)), cache_pattern=False
        )
    except (regex.error, ValueError, OverflowError) as error:
        raise VaultError("usage", f"/{source[:60]}/ is not a regular expression: {error}.") from error


def _translated(found: re.Match[str]) -> str:
    piece = found[0]
    if piece.startswith("(?"):
        raise ValueError(f"JavaScript has no {piece}")
    if piece.startswith("\\k<"):
        return f"(?P={piece[3:-1]})"
    if piece.startswith("\\u{"):
        return f"\\U{int(piece[3:-1], 16):08x}"
    return r"[\s\S]" if piece == "[^]" else piece


def _filled(replacement: str, found: "regex.Match[str]") -> str:
    def referred(reference: re.Match[str]) -> str:
        sign, number, name = reference.groups()
        if sign:
            return "$" if sign == "$" else found[0]
        if name:
            return found.groupdict().get(name) or ""
        if len(number) == 2 and int(number) > found.re.groups >= int(number[0]) > 0:
            return (found[int(number[0])] or "") + number[1]
        return (found[int(number)] or "") if 0 < int(number) <= found.re.groups else reference[0]

    return _REFERENCE.sub(referred, replacement)
