"""Frontmatter at the start of a new note's body.

A body may be someone else's text, so it can describe its note, but never share, pin, supersede or instruct.
"""

from typing import Any

from vaultkit.notes.frontmatter import read_frontmatter
from vaultkit.notes.names import edge_key
from vaultkit.notes.properties import as_lines
from vaultkit.notes.reserved_properties import RESERVED
from vaultkit.notes.values import as_list

_DESCRIBING = {"type", "tags", "aliases", "status", "due", "url", "cssclasses"}
_ACTING = (RESERVED - _DESCRIBING) | {"supersedes", "cloud_links"}
_ACTING_PREFIXES = ("check_", "drift_")
_ACTING_TYPES = ("rule", "initiative", "handoff", "drift", "conversation")


def split_body(body: str) -> tuple[dict[str, Any], str, str]:
    """Its properties, their block as written, and the rest. Frontmatter that would act stays in the rest."""
    text = as_lines(body).lstrip("\n")
    head = read_frontmatter(text)
    given = head.root.value
    if not given or any(_acts(edge_key(name), value) for name, value in given.items()):
        return {}, "", body
    return given, text[: head.body_start], text[head.body_start :]


def _acts(key: str, value: Any) -> bool:
    if key == "type":
        return any(
            isinstance(each, list | dict) or str(each).strip().lower() in _ACTING_TYPES
            for each in as_list(value)
        )
    return key in _ACTING or key.startswith(_ACTING_PREFIXES)
