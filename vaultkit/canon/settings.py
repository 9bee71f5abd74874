"""The [canon] table of vaultkit.toml, and the sources named on the command line."""

import os
import re
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from vaultkit.config import CONFIG_FILE
from vaultkit.errors import VaultError

T = TypeVar("T")
Count = Annotated[int, Meta(ge=0)]

GIT_DOMAINS = ("status", "branches", "tags", "remotes", "log", "meta")
_DOCUMENT = {"domains", "time", "max_age", "timeout"}
# The key that gives a source its kind, and the options that go with it.
_OPTIONS = {
    "json": _DOCUMENT | {"lines"},
    "command": _DOCUMENT | {"lines"},
    "http": _DOCUMENT | {"token_env", "next", "cursor", "page"},
    "sqlite": {"domains", "max_age", "timeout"},
    "git": {"reconcile", "timeout"},
    "instance": {"timeout"},
    "notes": {"folder"},
}
_FLAGS = {"state": "json", "sqlite": "sqlite", "git": "git", "instance": "instance"}
_SECONDS = {"": 1, "ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_LONGEST_TIMEOUT = 3600


class Declaration(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """One source. Trust is a hash of its JSON, which omits defaults so that new options keep it."""

    json: str = ""
    sqlite: str = ""
    git: str = ""
    http: str = ""
    command: tuple[str, ...] = ()
    instance: str = ""
    notes: str = ""
    folder: str = ""
    domains: dict[str, str] = {}
    lines: bool = False
    time: str = ""
    max_age: float | None = None
    timeout: float = 10
    token_env: str = ""
    next: str = ""
    cursor: str = ""
    page: str = ""
    reconcile: bool = True

    @property
    def kind(self) -> str:
        return next(kind for kind in _OPTIONS if getattr(self, kind))

    @property
    def module(self) -> tuple[str, str]:
        """An instance's file and argument. Either may hold a colon, as Windows paths do."""
        file, found, argument = self.instance.partition(".py:")
        return f"{file}.py" if found else file, argument


class Same(Struct, frozen=True, forbid_unknown_fields=True):
    field: str
    among: Annotated[tuple[str, ...], Meta(min_length=2)]


class Comparison(Struct, frozen=True, forbid_unknown_fields=True):
    """A reconciler without code."""

    declared: str
    observed: str = ""  # the table's own name, if left out
    key: str = "name"
    status_field: str = "state"
    active_values: tuple[str | bool | int, ...] = ("active", "running")
    compare: tuple[str, ...] | None = None
    depends_on: str = "depends_on"
    same: tuple[Same, ...] = ()


class Policy(Struct, frozen=True, forbid_unknown_fields=True):
    """How much of a domain the digest shows."""

    fields: tuple[str, ...] | None = None
    max: Count = 50
    last: Count | bool = False  # true is the last `max`
    skip: bool = False


class _Table(Struct, frozen=True, forbid_unknown_fields=True):
    sources: dict[str, Any] = {}
    reconcile: dict[str, Any] = {}
    digest: dict[str, Any] = {}
    expected: tuple[str, ...] = ()


class Settings(Struct, frozen=True):
    sources: dict[str, Declaration]
    flagged: frozenset[str]  # the sources that came from the command line
    comparisons: dict[str, Comparison]
    digest: dict[str, Policy]
    expected: tuple[str, ...]


def read_settings(table: Mapping[str, Any], flags: Mapping[str, Any]) -> Settings:
    top = _converted(table, _Table, "canon")
    declared = {name: _declaration(name, each) for name, each in top.sources.items()}
    flagged: dict[str, Declaration] = {}
    for flag, values in flags.items():
        if flag not in _FLAGS:
            raise VaultError("usage", f'"{flag}" is no kind of source. Use {", ".join(_FLAGS)}.')
        for value in [values] if isinstance(values, str | os.PathLike) else values or ():
            if not os.fspath(value):
                raise VaultError("usage", f"--{flag} needs a path.")
            name, number = flag, 1
            while name in declared or name in flagged:
                number += 1
                name = f"{flag}{number}"
            flagged[name] = msgspec.convert({_FLAGS[flag]: os.fspath(value)}, Declaration)
    return Settings(
        declared | flagged,
        frozenset(flagged),
        {name: _comparison(name, each) for name, each in top.reconcile.items()},
        {name: _converted(each, Policy, f"canon.digest.{name}") for name, each in top.digest.items()},
        top.expected,
    )


def _comparison(name: str, table: Any) -> Comparison:
    comparison = _converted(table, Comparison, f"canon.reconcile.{name}")
    comparison = msgspec.structs.replace(comparison, observed=comparison.observed or name)
    if comparison.declared == comparison.observed:
        raise _wrong(f"canon.reconcile.{name}", "declared and observed must be two different domains")
    return comparison


def _declaration(name: str, table: Any) -> Declaration:
    place = f"canon.sources.{name}"
    if not re.fullmatch(r"[\w-]+", name):
        raise _wrong(place, "name a source with letters, digits, - and _")
    kinds = [kind for kind in _OPTIONS if isinstance(table, dict) and table.get(kind)]
    if len(kinds) != 1:
        raise _wrong(place, f"a source needs exactly one of {', '.join(_OPTIONS)}")
    (kind,) = kinds
    if strays := sorted(table.keys() - _OPTIONS[kind] - {kind}):
        raise _wrong(f"{place}.{strays[0]}", f"a {kind} source takes {', '.join(sorted(_OPTIONS[kind]))}")
    if isinstance(table.get("command"), str):
        raise _wrong(f"{place}.command", 'give a list of words, like ["ssh", "host", "status --json"]')
    spans = {key: _seconds(table[key], f"{place}.{key}") for key in ("max_age", "timeout") if key in table}
    source = _converted(table | spans, Declaration, place)
    if source.timeout > _LONGEST_TIMEOUT:
        raise _wrong(f"{place}.timeout", "the limit is 1h")
    if source.max_age and kind in ("http", "command") and not source.time:
        raise _wrong(f"{place}.max_age", "it needs `time`, the place in the reply that says how old it is")
    if source.cursor and not source.next:
        raise _wrong(f"{place}.cursor", "it needs `next`, the place in the reply that holds the cursor")
    if source.page and source.next:
        raise _wrong(f"{place}.page", "choose one of `page` and `next`")
    if kind == "http" and not source.http.lower().startswith(("http://", "https://")):
        raise _wrong(f"{place}.http", "give an address that starts with http:// or https://")
    if re.match(r"\w+://[^/?]*@", source.http):
        raise _wrong(f"{place}.http", "keep passwords out of this file, and use token_env")
    return source


def _seconds(value: Any, place: str) -> float:
    span = re.fullmatch(r"(\d{1,12}(?:\.\d+)?) ?(ms|[smhdw]?)", str(value).strip().lower())
    if not span or not float(span[1]):
        raise _wrong(place, f'"{value}" is no length of time. Use seconds, or a form like "90s", "5m", "2h"')
    return float(span[1]) * _SECONDS[span[2]]


def _converted(table: Any, shape: type[T], place: str) -> T:
    try:
        return msgspec.convert(table, shape, strict=False)
    except msgspec.ValidationError as error:
        raise _wrong(place, str(error).replace("`$.", "`")) from error


def _wrong(place: str, reason: str) -> VaultError:
    return VaultError("format", f"{CONFIG_FILE}, {place}: {reason}.")
