"""A canvas's words, and its links: file nodes, links in text cards, and the backgrounds of groups."""

import json
from collections.abc import Iterator
from datetime import UTC
from typing import Any
from unicodedata import normalize

from vaultkit.notes.body import Body
from vaultkit.notes.note import Link, Note, Problem
from vaultkit.notes.text import clean

_LINKING_KEYS = {"file": "file", "group": "background", "text": "text"}


def parse_canvas(text: str) -> Note:
    """Never raises. A file node's link has the origin "property", and its target is a full path."""
    try:
        return Note(links=tuple(link for node, key in linking_nodes(text) for link in node_links(node, key)))
    except ValueError as error:
        return Note(problems=(Problem("bad_value", f"the canvas is not valid JSON: {error}"),))


def canvas_words(text: str) -> str:
    """Its cards, labels and web addresses, each as a paragraph. Empty if the JSON is broken."""
    try:
        values = [
            part.get(key) for part in _parts(text, "nodes", "edges") for key in ("text", "label", "url")
        ]
    except ValueError:
        return ""
    return clean(_storable("\n\n".join(value.strip() for value in values if isinstance(value, str))))


def linking_nodes(text: str) -> Iterator[tuple[dict[str, Any], str]]:
    """Each node that can link, with the key whose string does. Raises ValueError on broken JSON."""
    for node in _parts(text, "nodes"):
        key = _LINKING_KEYS.get(str(node.get("type")))
        if key and isinstance(node.get(key), str) and node[key].strip():
            yield node, key


def node_links(node: dict[str, Any], key: str) -> list[Link]:
    written = _storable(node[key])
    if key == "text":
        return [card_link(mention.link) for mention in Body(written, 0, UTC).mentions]
    subpath = node.get("subpath")
    subpath = _storable(subpath) if isinstance(subpath, str) else ""
    return [Link(normalize("NFC", written.strip()), origin="property", subpath=subpath, embed=True)]


def card_link(link: Link) -> Link:
    """A card has no typed edges, and no line of the file to itself."""
    return Link(link.target, subpath=link.subpath, embed=link.embed)


def _parts(text: str, *lists: str) -> Iterator[dict[str, Any]]:
    try:
        canvas = json.loads(text.strip() or "{}")
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error
    for name in lists if isinstance(canvas, dict) else ():
        if isinstance(parts := canvas.get(name), list):
            yield from (part for part in parts if isinstance(part, dict))


def _storable(text: str) -> str:
    """JSON can spell half of a surrogate pair, which UTF-8 cannot."""
    return text.encode(errors="replace").decode()
