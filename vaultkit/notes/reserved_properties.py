"""Reads the properties that vaultkit reserves, such as `type`. An invalid value counts as absent."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from datetime import tzinfo
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

from msgspec.structs import replace

from vaultkit.notes.identity import ID_PROPERTIES, is_uuid
from vaultkit.notes.links import Mention, whole_link
from vaultkit.notes.names import edge_key
from vaultkit.notes.note import ARCHIVAL_TYPES, LAYERS, TIERS, Problem
from vaultkit.notes.tags import tag_fault
from vaultkit.notes.times import read_time

if TYPE_CHECKING:
    from vaultkit.notes.frontmatter import Node

_TIMES = ("due", "valid_from", "valid_to")
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def read_reserved(root: Node, zone: tzinfo) -> tuple[dict[str, Any], list[Problem]]:
    """The fields of a Note that its properties set."""
    fields: dict[str, Any] = {}
    problems = []
    # Of "Type" and "type", the one that vaultkit writes wins.
    known = {
        key: node
        for name, _, node in root.entries()
        if (key := edge_key(name)) in RESERVED and (name == key or key not in root.value)
    }
    for key, node in known.items():
        words = [
            word for each in node.scalars() if each.value is not None and (word := str(each.text).strip())
        ]
        if key == "tags":
            problems += [Problem("bad_tag", f"tags: {fault}") for fault in map(tag_fault, words) if fault][:1]
        try:
            if isinstance(node.value, dict) and node.value and (key in _TIMES or key in _READERS):
                raise ValueError("it holds a mapping, not a value")
            if words and key in _TIMES:
                fields[key] = read_time(_single(words), zone)
            elif words and key in _READERS and (value := _READERS[key](words)) is not None:
                fields[key] = value
        except ValueError as error:
            problems.append(Problem("bad_date" if key in _TIMES else "bad_value", f"{key}: {error}"))
    ids = {
        key: str(held.text).strip()
        for key in ID_PROPERTIES
        if (held := known.get(key)) and not isinstance(held.value, list | dict | None)
    }
    fields["id"] = next(filter(is_uuid, ids.values()), None)
    if ids.get("id") and not is_uuid(ids["id"]):
        fields["own_id"] = ids["id"]
    if fields.get("type") in ARCHIVAL_TYPES:
        fields.setdefault("tier", "archival")
    if "valid_from" in fields and "valid_to" in fields and fields["valid_to"] <= fields["valid_from"]:
        problems.append(
            Problem("bad_interval", "valid_to is not after valid_from, so the note is never valid")
        )
    return fields, problems


def property_links(text: str, root: Node) -> Iterator[tuple[Node, Mention]]:
    """Each string that is a link. The mention's offsets are within that string."""
    line, counted = 1, 0
    for name, _, value in root.entries():
        for node in value.scalars():
            if isinstance(node.value, str) and (mention := whole_link(node.value)):
                # What an alias repeats is written further up, and counts as on the alias's line.
                position = max(node.start, value.start, counted)
                line, counted = line + text.count("\n", counted, position), position
                link = replace(
                    mention.link, edge_type=edge_key(name) or "refers_to", origin="property", line=line
                )
                yield node, replace(mention, link=link)


def _single(words: list[str]) -> str:
    if len(words) > 1:
        raise ValueError(f"it holds {len(words)} values, not one")
    return words[0]


def _word(words: list[str]) -> str | None:
    plain = [word for word in words if not whole_link(word)]
    return normalize("NFC", _single(plain).lower()) if plain else None


def _one_of(*choices: str) -> Callable[[list[str]], str]:
    def read(words: list[str]) -> str:
        if (word := _single(words).lower()) not in choices:
            raise ValueError(f'"{words[0][:60]}" is not one of {", ".join(choices)}')
        return word

    return read


def _tags(words: list[str]) -> tuple[str, ...]:
    tags = (normalize("NFC", word.removeprefix("#").lower()) for word in words)
    return tuple(tag for tag in tags if tag and not tag.isdecimal() and not re.search(r"\s", tag))


def _initiatives(words: list[str]) -> tuple[str, ...]:
    names = (
        mention.link.target if (mention := whole_link(word)) else normalize("NFC", word) for word in words
    )
    return tuple(dict.fromkeys(filter(None, names)))


def _includes(words: list[str]) -> tuple[str, ...]:
    parts = (
        word.lower() if word.startswith("#") else word.removeprefix("./").strip("/") + "/" for word in words
    )
    return tuple(dict.fromkeys(normalize("NFC", part) for part in parts if part not in ("#", "/")))


_READERS: dict[str, Callable[[list[str]], object]] = {
    "type": _word,
    "status": _word,
    "tier": _one_of(*TIERS),
    "layer": _one_of(*LAYERS),
    "visibility": _one_of("local", "shared"),
    "share_policy": _one_of("private", "team"),
    "pinned": lambda words: _TRUTH.get(_single(words).lower(), words[0]),
    "protected": lambda words: _TRUTH[_one_of(*_TRUTH)(words)],
    "tags": _tags,
    "aliases": lambda words: tuple(dict.fromkeys(words)),
    "initiatives": _initiatives,
    "includes": _includes,
}
# Names with a meaning of their own, to vaultkit or to Obsidian.
RESERVED = frozenset({*_READERS, *_TIMES, *ID_PROPERTIES, "superseded_by", "url", "origin", "cssclasses"})
