"""Keeps the spelling of properties taken from other YAML: `01234` and `1.10` say more than numbers."""

import re
from collections import defaultdict, deque
from collections.abc import Collection, Iterator
from typing import Any

from vaultkit.notes.frontmatter import Node, plain_value, read_frontmatter
from vaultkit.notes.named_values import number_as_spelt
from vaultkit.notes.properties import exact, property_identity
from vaultkit.notes.text import Splice, line_end, splice
from vaultkit.notes.yaml_text import inline, quoted


def spelt_as_in(
    source: str, names: Collection[str], before: str, after: str, *, usual_too: bool = False
) -> str:
    """`after`, in which these properties were set to their values in `source`, with their spelling too.

    One that `before` lacks is copied whole. The others keep their layout and comments. Without `usual_too`,
    1.1 does not replace 1.10: in a merged list, that spelling may be the other side's change.
    """
    given, held = _entries(source), _entries(before)
    keys = given.keys() & map(property_identity, names)
    root = read_frontmatter(after).root
    scalars, whole = list[Splice](), list[Splice]()
    for name, key, node in root.entries():
        if (id := property_identity(name)) not in keys:
            continue
        their_key, theirs = given[id]
        if id in held and _as_read(held[id][1]) == _as_read(theirs):
            continue
        scalars += (respelt := list(_scalars(after, node, theirs, root.style == "flow", usual_too)))
        copied = key.end, node.end, source[their_key.end : line_end(source, theirs.end)]
        whole += respelt if id in held or root.style == "flow" else [copied]
    # Lines that hold an alias, or come from JSON, may mean something else here.
    for text in (splice(after, whole), splice(after, scalars)):
        if exact(read_frontmatter(text).root.value) == exact(root.value):
            return text
    return after


def written_values(source: str) -> dict[str, object]:
    """The properties, with each scalar as its text."""

    def written(node: Node) -> object:
        if isinstance(node.value, list):
            return [written(each) for each in node.children]
        return node.value if node.text is None else node.text

    return {name: written(node) for name, _, node in read_frontmatter(source).root.entries()}


def with_spelt_numbers(source: str) -> dict[str, Any]:
    """The properties, with its text in the place of each number that would read otherwise, such as 01234."""

    def spelt(node: Node) -> Any:
        if isinstance(node.value, list):
            return [spelt(each) for each in node.children]
        if isinstance(node.value, dict):
            return {name: spelt(each) for name, _, each in node.entries()}
        return number_as_spelt(node.value, node.text or "")

    return {name: spelt(node) for name, _, node in read_frontmatter(source).root.entries()}


def shown_spellings(source: str) -> dict[str, str]:
    """One line of YAML for each property whose value alone would mislead, as 1234 does for 01234."""

    def misleads(scalar: Node) -> bool:
        if isinstance(scalar.value, str):
            return bool(scalar.value) and not isinstance(plain_value(scalar.value), str)
        return scalar.value is not None and scalar.text != inline(scalar.value)

    def shown(node: Node) -> str:
        if isinstance(node.value, list):
            return f"[{', '.join(map(shown, node.children))}]"
        if isinstance(node.value, dict):
            pairs = (f"{inline(name, in_flow=True)}: {shown(each)}" for name, _, each in node.entries())
            return f"{{{', '.join(pairs)}}}"
        return (
            node.text if node.text and not isinstance(node.value, str) else inline(node.value, in_flow=True)
        )

    entries = read_frontmatter(source).root.entries()
    return {name: shown(node) for name, _, node in entries if any(map(misleads, node.scalars()))}


def _entries(text: str) -> dict[str, tuple[Node, Node]]:
    return {property_identity(name): (key, node) for name, key, node in read_frontmatter(text).root.entries()}


def _as_read(node: Node) -> tuple[str, list[str | None]]:
    return exact(node.value), [each.text for each in node.scalars()]


def _scalars(text: str, ours: Node, theirs: Node, is_json: bool, usual_too: bool) -> Iterator[Splice]:
    spellings: dict[str, deque[str | None]] = defaultdict(deque)
    for each in theirs.scalars():
        spellings[exact(each.value)].append(
            None if is_json and isinstance(each.value, str) else _spelling(each, usual_too)
        )
    for each in ours.scalars():
        waiting = spellings[exact(each.value)]
        if waiting and (spelling := waiting.popleft()) and each.text and text[each.start] not in "&*|>":
            yield each.start, each.end, spelling


def _spelling(scalar: Node, usual_too: bool) -> str | None:
    """None leaves the spelling that is there."""
    text = scalar.text or ""
    if scalar.style in ("'", '"'):
        return quoted(text, scalar.style)
    if text == inline(scalar.value):
        return text if usual_too and not isinstance(scalar.value, str) else None
    return None if scalar.style or re.search(r"[\n,\[\]{}]", text) else text
