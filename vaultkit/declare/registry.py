"""Finds declarations by the generated table.json, so that a call imports only the module that it needs."""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, cast

import msgspec

from vaultkit.declare.declaration import Command, Verb
from vaultkit.declare.hooks import Grounder, Trigger
from vaultkit.errors import VaultError

TABLE_FILE = Path(__file__).with_name("table.json")


class Table(msgspec.Struct):
    """Where each declaration is, as "module:name". `python -m vaultkit.cli.generate` writes it."""

    verbs: dict[str, str] = {}  # in the order in which they are listed
    aliases: dict[str, str] = {}
    commands: dict[str, str] = {}
    triggers: dict[str, dict[str, str]] = {}  # by argument, then by value
    grounder: str = ""


def all_verbs() -> list[Verb]:
    return [_load(place) for place in _table().verbs.values()]


def all_commands() -> list[Command]:
    return [_load(place) for place in _table().commands.values()]


def find_verb(name: str) -> Verb:
    table, wanted = _table(), name.replace("-", "_").removesuffix("_")
    if not (place := table.verbs.get(wanted) or table.aliases.get(wanted)):
        raise VaultError("usage", f'There is no verb "{name[:50]}". {_near(wanted, table.verbs)}'.strip())
    return cast(Verb, _load(place))


def find_command(name: str) -> Verb:
    """A command or a verb."""
    table, wanted = _table(), name.replace("-", "_").replace(" ", "_").removesuffix("_")
    if place := table.commands.get(wanted) or table.verbs.get(wanted) or table.aliases.get(wanted):
        return cast(Verb, _load(place))
    if following := second_words(wanted):
        raise VaultError("usage", f"{wanted} needs one of {', '.join(following)}.")
    hint = _near(wanted, table.commands | table.verbs) or "`vaultkit --help` lists them."
    raise VaultError("usage", f'There is no verb or command "{name[:50]}". {hint}')


def second_words(first: str) -> list[str]:
    """What may follow this word in a command of two words."""
    return [name.removeprefix(f"{first}_") for name in _table().commands if name.startswith(f"{first}_")]


def is_command(name: str) -> bool:
    """Whether it is a command or a verb."""
    return name in _table().commands or name in _table().verbs


def triggered_by(arguments: Mapping[str, Any]) -> list[Trigger]:
    return [
        _load(place)
        for argument, places in _table().triggers.items()
        for value, place in places.items()
        if arguments.get(argument) == value
    ]


def find_grounder() -> Grounder:
    return cast(Grounder, _load(_table().grounder))


@cache
def _table() -> Table:
    return msgspec.json.decode(TABLE_FILE.read_bytes(), type=Table)


def _load(place: str) -> Any:
    module, name = place.split(":")
    return getattr(import_module(module), name)


def _near(wanted: str, known: Mapping[str, str]) -> str:
    from difflib import get_close_matches

    near = get_close_matches(wanted[:50], list(known))
    return f"Did you mean {' or '.join(near)}?" if near else ""
