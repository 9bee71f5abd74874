"""Changes properties by splicing, so that comments, quotes, order and every other line stay as they are."""

import json
import re
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from typing import Any

from vaultkit.errors import VaultError
from vaultkit.notes.frontmatter import Frontmatter, Node, read_frontmatter
from vaultkit.notes.names import edge_key, fold
from vaultkit.notes.reserved_properties import RESERVED
from vaultkit.notes.text import Splice, clean, line_end, line_start, splice
from vaultkit.notes.yaml_text import after_key, as_property, inline, key_text, quoted

EMPTY = object()  # as a change, a property without a value
_EMPTY_BLOCK = "---\n---\n"


def set_properties(text: str, changes: Mapping[str, object]) -> str:
    """None removes a property. A name matches an existing one in any letter case."""
    if not changes:
        return text
    head = read_frontmatter(text)
    if head.error:
        raise head.error
    wanted = _wanted(head.root.value, changes)
    if exact(wanted) == exact(head.root.value):
        return text
    if not head.body_start:
        text = _EMPTY_BLOCK + text
        head = read_frontmatter(text)
    splices = (
        _in_braces(text, head.root, wanted) if head.root.style == "flow" else _in_block(text, head, wanted)
    )
    changed = splice(text, splices)
    after = read_frontmatter(changed)
    if after.error and after.error.code == "limit":
        raise after.error
    same_body = changed[after.body_start :] == text[head.body_start :]
    if after.error or not same_body or exact(after.root.value) != exact(wanted):
        message = "An anchor or other rare YAML keeps this property from changing alone. Use an editor."
        raise VaultError("format", message)
    if not changed[after.start : after.end].strip():
        return with_body("", changed[after.body_start :])
    return changed


def compose(properties: Mapping[str, object], body: str) -> str:
    """The text of a new note."""
    return with_body(set_properties("", properties), as_lines(body))


def with_body(head: str, body: str) -> str:
    """Joins a frontmatter block, which may be "", to a body that must stay the body."""
    if not head:
        return _EMPTY_BLOCK + body if read_frontmatter(body).body_start else body
    return head + body if head.endswith("\n") or not body else f"{head}\n{body}"


def as_lines(text: str) -> str:
    """A caller's text, clean and with its last line ended."""
    text = clean(text).lstrip("\ufeff")
    return text if not text or text.endswith("\n") else f"{text}\n"


def _wanted(current: dict[str, Any], changes: Mapping[str, object]) -> dict[str, Any]:
    wanted = dict(current)
    spellings: dict[str, list[str]] = {}
    for name in current:
        spellings.setdefault(property_identity(name), []).append(name)
    for name, value in changes.items():
        if not name.strip() or len(name) > 150:
            raise VaultError("usage", f'"{name[:60]}" cannot name a property. Use 1 to 150 characters.')
        twins = spellings.setdefault(property_identity(name), [as_property(name)])
        if value is not None:
            wanted[name if name in twins else twins[0]] = None if value is EMPTY else as_property(value)
            continue
        # A twin of a name that vaultkit reads would take its place.
        for twin in [name] if name in twins and property_identity(name) not in RESERVED else twins:
            wanted.pop(twin, None)
    return wanted


def property_identity(name: str) -> str:
    return key if (key := edge_key(name)) in RESERVED else fold(name)


def exact(value: Any) -> str:
    """Compares as Python does not: true is not 1."""
    return json.dumps(value, sort_keys=True)


def _in_block(text: str, head: Frontmatter, wanted: dict[str, Any]) -> Iterator[Splice]:
    root = head.root
    first_line = text[line_start(text, root.children[0].start) : head.end] if root.children else ""
    indent = " " * (len(first_line) - len(first_line.lstrip(" ")))
    for name, key, node in root.entries():
        if name not in wanted:
            yield line_start(text, key.start), line_end(text, node.end) + 1, ""
        elif exact(wanted[name]) != exact(node.value):
            yield from _new_value(text, key, node, wanted[name], indent)
    for name, value in wanted.items():
        if name not in root.value:
            yield head.end, head.end, f"{indent}{key_text(name)}{after_key(value, indent)}\n"


def _new_value(text: str, key: Node, node: Node, value: Any, indent: str) -> Iterator[Splice]:
    if isinstance(value, list) and isinstance(node.value, list):
        if node.style == "flow" and text[node.start] == "[":
            yield _inline_list(text, node, value)
            return
        if value and node.style == "block" and (dashes := _dashes(text, node)):
            yield from _block_list(text, node, value, dashes)
            return
    end = line_end(text, node.end)
    first, newline, rest = after_key(value, indent).partition("\n")
    comment = text[node.end : end] if text[node.end : end].strip() else ""
    yield key.end, end, first + comment + newline + rest


def _differences(old: list[Any], new: list[Any]) -> Iterator[tuple[bool, range, list[Any]]]:
    """Runs of old indexes, each with the new items in its place and whether they are the same."""
    matcher = SequenceMatcher(None, [exact(item) for item in old], [exact(item) for item in new])
    for change, was, was_end, now, now_end in matcher.get_opcodes():
        yield change == "equal", range(was, was_end), new[now:now_end]


def _dashes(text: str, node: Node) -> list[str]:
    """What stands before each item, if every item starts on the line of its dash."""
    dashes = [text[line_start(text, item.start) : item.start] for item in node.children]
    own = all(node.start <= item.start for item in node.children)
    return dashes if own and all(re.fullmatch(r" *- *", dash) for dash in dashes) else []


def _block_list(text: str, node: Node, value: list[Any], dashes: list[str]) -> Iterator[Splice]:
    lines = [(line_start(text, item.start), line_end(text, item.end) + 1) for item in node.children]
    for same, indexes, items in _differences(node.value, value):
        if not same:
            position = lines[indexes.start - 1][1] if indexes.start else lines[0][0]
            yield position, position, "".join(f"{dashes[0].rstrip()} {inline(item)}\n" for item in items)
            yield from ((*lines[index], "") for index in indexes)


def _inline_list(text: str, node: Node, value: list[Any]) -> Splice:
    pieces: list[tuple[int | None, str]] = []
    spans = [(item.start, item.end) for item in node.children]
    for same, indexes, items in _differences(node.value, value):
        if same:
            pieces += [(index, text[slice(*spans[index])]) for index in indexes]
        else:
            pieces += [(None, inline(item, in_flow=True)) for item in items]
    return _flow(text, node, spans, pieces)


def _in_braces(text: str, root: Node, wanted: dict[str, Any]) -> Iterator[Splice]:
    """Frontmatter written as JSON stays JSON."""
    pieces: list[tuple[int | None, str]] = []
    spans = [(key.start, node.end) for _, key, node in root.entries()]
    for index, (name, _, node) in enumerate(root.entries()):
        if name in wanted:
            same = exact(wanted[name]) == exact(node.value)
            pieces.append((index, text[slice(*spans[index])] if same else _json_pair(name, wanted[name])))
    pieces += [(None, _json_pair(name, value)) for name, value in wanted.items() if name not in root.value]
    yield _flow(text, root, spans, pieces)


def _json_pair(name: str, value: Any) -> str:
    def written(item: Any) -> str:
        if isinstance(item, list):
            return f"[{', '.join(map(written, item))}]"
        return quoted(item) if isinstance(item, str) else inline(item)

    return f"{quoted(name)}: {written(value)}"


def _flow(
    text: str, node: Node, spans: list[tuple[int, int]], pieces: list[tuple[int | None, str]]
) -> Splice:
    """Fills brackets or braces with `pieces`. One that has an old index keeps the separator before it."""
    if not pieces or not spans:
        return node.start + 1, node.end - 1, ", ".join(piece for _, piece in pieces)
    separators = {index: text[spans[index - 1][1] : spans[index][0]] for index in range(1, len(spans))}
    usual = next((each for each in separators.values() if each.strip() == ","), ", ")
    rest = "".join(separators.get(index or 0, usual) + piece for index, piece in pieces[1:])
    return spans[0][0], spans[-1][1], pieces[0][1] + rest
