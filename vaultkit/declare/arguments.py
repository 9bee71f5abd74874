"""A caller's arguments, checked and converted to what a verb declares."""

import os
import re
from collections.abc import Mapping
from datetime import date
from typing import Any, Literal, get_args, get_origin

import msgspec

from vaultkit.declare.declaration import Parameter, Verb
from vaultkit.errors import VaultError
from vaultkit.store.message import require_short

# Spellings that prompts written for kaeru use, in any verb.
ALIASES = {
    "text": "body",
    "new_name": "name",
    "new_body": "body",
    "new_type": "type",
    "output_dir": "path",
    "id": "name",
}
_LARGEST_COUNT = 2**31


class Request(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A call as a line of `batch` or the page gives it."""

    verb: str
    args: dict[str, Any] | None = None


def read_request(data: bytes, what: str) -> Request:
    try:
        return msgspec.json.decode(data, type=Request)
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        shape = '{"verb": ..., "args": {...}}'
        raise VaultError("usage", f"{what} is not {shape} in UTF-8: {error}.") from error


def parameter_named(verb: Verb, spelling: str) -> Parameter:
    name = spelling.replace("-", "_").removesuffix("_")
    name = next((each.name for each in verb.parameters.values() if name in each.aliases), name)
    if parameter := verb.parameters.get(name) or verb.parameters.get(ALIASES.get(name, "")):
        return parameter
    raise VaultError(
        "usage", f'{verb.name} has no argument "{spelling[:50]}". It takes: {", ".join(verb.parameters)}.'
    )


def checked_arguments(verb: Verb, given: Mapping[str, Any]) -> dict[str, Any]:
    """By parameter name. None counts as left out."""
    values: dict[str, Any] = {}
    for spelling, value in given.items():
        parameter = parameter_named(verb, spelling)
        if value is None or (value is False and parameter.false_omits):
            continue
        if parameter.name in values:
            raise VaultError("usage", f"{verb.name} was given {parameter.name} twice.")
        if parameter.name in ("why", "initiative") and isinstance(value, str):
            require_short(parameter.name, value)
        values[parameter.name] = converted(parameter, value)
    if missing := [name for name, each in verb.parameters.items() if each.required and name not in values]:
        raise VaultError("usage", f"{verb.name} needs {' and '.join(missing)}.")
    return values


def converted(parameter: Parameter, value: Any) -> Any:
    kind = get_origin(parameter.type) or parameter.type
    try:
        if kind is Literal:
            return _choice(parameter, value)
        if kind is str:
            value = _as_text(value)
        elif kind is list and isinstance(value, str) and not _is_json_array(value):
            value = [value]
        elif kind in (list, dict) and isinstance(value, str):
            value = _from_json(parameter, kind, value)
        if kind is list and isinstance(value, list | tuple):
            value = [_as_text(each) for each in value]
        value = msgspec.convert(value, parameter.type, strict=False)
        # Encoding refuses what no file or commit can hold, such as half a surrogate pair.
        encoded = msgspec.json.encode(value)
    except (msgspec.MsgspecError, ValueError, TypeError, RecursionError) as error:
        raise VaultError("usage", f"{parameter.name}: {error}.") from error
    if b"\\u0000" in encoded and "\0" in (value if kind is str else repr(value).replace("\\x00", "\0")):
        raise VaultError("usage", f"{parameter.name} holds a NUL character, which is not text.")
    if kind is int and not 0 <= value < _LARGEST_COUNT:
        raise VaultError("usage", f"{parameter.name} must be from 0 to {_LARGEST_COUNT - 1}, not {value}.")
    return msgspec.json.decode(encoded) if kind is dict else value


def _from_json(parameter: Parameter, kind: type, text: str) -> Any:
    try:
        return msgspec.json.decode(text, type=kind)
    except msgspec.DecodeError:
        pair = re.fullmatch(r"([\w.-]{1,50}) *[=:] *(.{1,50})", text)
        example = ["one", "two"] if kind is list else {pair[1]: pair[2]} if pair else {"key": "value"}
        shape = f"a JSON {'array' if kind is list else 'object'}"
        written = msgspec.json.encode(example).decode()
        message = f"{parameter.name} must be {shape}, such as {written}. In a shell, put it in single quotes."
        raise VaultError("usage", message) from None


def _as_text(value: Any) -> Any:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return str(value) if type(value) in (int, float) else value


def _is_json_array(text: str) -> bool:
    # `[[Note]]` is a link, not an array.
    return text.lstrip().startswith("[") and not text.lstrip().startswith("[[")


def _choice(parameter: Parameter, value: Any) -> str:
    choices = get_args(parameter.type)
    if (word := str(value).strip().lower()) in choices:
        return word
    raise VaultError("usage", f'{parameter.name} is one of {", ".join(choices)}, not "{str(value)[:50]}".')
