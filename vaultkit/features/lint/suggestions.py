"""Calls that a result suggests. As JSON each is a line for `batch`; as text it names the tool to use."""

from typing import Any

import msgspec


class Suggestion(msgspec.Struct, frozen=True):
    verb: str
    args: dict[str, Any] = {}

    def __str__(self) -> str:
        return f"{type(self).__name__.lower()} {msgspec.json.encode(self).decode()}"


class Ask(Suggestion, frozen=True):
    """A read."""


class Run(Suggestion, frozen=True):
    """A write."""
