"""Writes values so that readers of YAML 1.2 and of YAML 1.1 both get them back."""

import json
import math
import re
from collections.abc import Mapping
from datetime import date, datetime
from typing import Any

import yaml

from vaultkit.errors import VaultError
from vaultkit.notes.frontmatter import MAX_DEPTH, plain_value

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_RISKY = re.compile(
    r"""^[-?:,\[\]{}#&*!|>'"%@`\s]|^\.\.\.|^[yYnN]$|^[-+.0-9][-+.0-9eExo_]*$|[:\s]$|: | #|\[\["""
)
_RISKY_IN_FLOW = re.compile(r"[,\[\]{}:?]")
_DATE = re.compile(
    r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:T[0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:Z|[-+][0-9]{2}:[0-9]{2})?)?)?"
)
_YAML_1_1: Any = yaml.resolver.Resolver()


def as_property(value: object, depth: int = 1) -> Any:
    """`value` as it will be read back."""
    if isinstance(value, Mapping | list | tuple):
        if depth >= MAX_DEPTH:
            raise VaultError(
                "limit", f"A property is nested deeper than the limit of {MAX_DEPTH}. Flatten it."
            )
        if isinstance(value, Mapping):
            return {as_property(str(key)): as_property(item, depth + 1) for key, item in value.items()}
        return [as_property(item, depth + 1) for item in value]
    if isinstance(value, date):
        return value.isoformat(timespec="seconds") if isinstance(value, datetime) else value.isoformat()
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        raise VaultError("usage", "A whole number in a property must fit in 64 bits. Give it as text.")
    if isinstance(value, float) and not math.isfinite(value):
        raise VaultError("usage", f"A property cannot hold the number {value}. Give it as text.")
    if isinstance(value, str) and re.search(r"[\ud800-\udfff]", value):
        raise VaultError("usage", "A property is not valid Unicode: it holds a lone surrogate. Remove it.")
    if value is None or isinstance(value, str | int | float):
        return value
    raise VaultError(
        "usage", f"A property cannot hold a {type(value).__name__}. Use text, a number or a list."
    )


def after_key(value: Any, indent: str) -> str:
    """What follows a key in a block, from its colon on."""
    if value and isinstance(value, list):
        return ":" + "".join(f"\n{indent}  - {inline(item)}" for item in value)
    if value and isinstance(value, dict):
        inner = f"{indent}  "
        return ":" + "".join(
            f"\n{inner}{key_text(key)}{after_key(item, inner)}" for key, item in value.items()
        )
    return ":" if value is None else f": {inline(value)}"


def inline(value: Any, *, in_flow: bool = False) -> str:
    """`value` on one line; `in_flow` if that is between brackets or braces."""
    if isinstance(value, list):
        return f"[{', '.join(inline(item, in_flow=True) for item in value)}]"
    if isinstance(value, dict):
        pairs = (f"{quoted(key)}: {inline(item, in_flow=True)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    if not isinstance(value, str):
        # YAML 1.1 takes 1e+20 for text.
        return re.sub(r"^(-?\d+)e", r"\1.0e", json.dumps(value))
    if in_flow and _RISKY_IN_FLOW.search(value):
        return quoted(value)
    return value if _is_date(value) else key_text(value)


def key_text(text: str) -> str:
    is_plain = (
        not _RISKY.search(text)
        and not _UNPRINTABLE.search(text)
        and isinstance(plain_value(text), str)
        and _YAML_1_1.resolve(yaml.ScalarNode, text, (True, False)) == _YAML_1_1.DEFAULT_SCALAR_TAG
    )
    return text if is_plain else quoted(text)


def quoted(text: str, quote: str = '"') -> str:
    """In single quotes if `quote` asks for them and they can hold the text, else in double quotes."""
    if quote == "'" and not _UNPRINTABLE.search(text):
        return "'" + text.replace("'", "''") + "'"
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def _is_date(text: str) -> bool:
    try:
        return bool(_DATE.fullmatch(text) and datetime.fromisoformat(text))
    except ValueError:
        return False
