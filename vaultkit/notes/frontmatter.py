"""Reads frontmatter as YAML 1.2, within limits, and remembers where each value is written."""

import math
import re
from collections.abc import Iterator
from typing import Any

import yaml
from msgspec import Struct
from msgspec.structs import replace

from vaultkit.errors import VaultError

MAX_BYTES = 256 * 1024
MAX_DEPTH = 32

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_OPENING = re.compile(r"---[ \t]*\n")
_CLOSING = re.compile(r"\n---[ \t]*(?:\n|\Z)")
_WORDS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(
    r"([-+]?[0-9]++)|(0o[0-7]++|0x[0-9a-fA-F]++)|[-+]?(?:\.[0-9]++|[0-9]++(?:\.[0-9]*+)?)(?:[eE][-+]?[0-9]++)?"
)


class Node(Struct, frozen=True):
    """A YAML value and its offsets in the note."""

    value: Any
    start: int
    end: int
    style: str  # a scalar's quote, "|", ">" or ""; a collection's "flow" or "block"
    text: str | None = None  # a scalar as text, so that 007 is not 7
    children: tuple["Node", ...] = ()  # a list's items; a mapping's keys and values in turn
    size: int = 1  # with aliases expanded
    depth: int = 0

    def entries(self) -> Iterator[tuple[str, "Node", "Node"]]:
        """A mapping's names, keys and values."""
        return zip(self.value, self.children[::2], self.children[1::2], strict=True)

    def scalars(self) -> Iterator["Node"]:
        """The scalar values at any depth."""
        if self.text is not None:
            yield self
        for child in self.children[1::2] if isinstance(self.value, dict) else self.children:
            yield from child.scalars()


class Frontmatter(Struct, frozen=True):
    root: Node  # a mapping, empty if there is no block or it is broken
    start: int = 0  # of the YAML
    end: int = 0
    body_start: int = 0
    error: VaultError | None = None


_NOTHING = Node({}, 0, 0, "block")


def read_frontmatter(text: str) -> Frontmatter:
    if not (opening := _OPENING.match(text)) or not (closing := _CLOSING.search(text, opening.end() - 1)):
        return Frontmatter(_NOTHING)
    start, end = opening.end(), closing.start() + 1
    try:
        if end - start > MAX_BYTES or len(text[start:end].encode()) > MAX_BYTES:
            raise _over_limit("is larger than the limit of 256 KB")
        root = _Yaml12(text, start, end).root()
    except (yaml.YAMLError, UnicodeError) as error:
        return Frontmatter(_NOTHING, start, end, closing.end(), _refusal(error))
    except VaultError as error:
        return Frontmatter(_NOTHING, start, end, closing.end(), error)
    if not isinstance(root.value, dict):
        # Most likely prose between two rules, which must stay in the body.
        return Frontmatter(_NOTHING, error=_broken('what follows the first "---" is not a set of properties'))
    return Frontmatter(root, start, end, closing.end())


def read_yaml(text: str, what: str) -> Any:
    """A whole file of YAML, within the same limits. `what` starts the message of a refusal."""
    try:
        if len(text.encode()) > MAX_BYTES:
            raise _over_limit("is larger than the limit of 256 KB")
        return _Yaml12(text, 0, len(text)).root().value
    except (yaml.YAMLError, UnicodeError) as error:
        refusal = _refusal(error, first_line=0)
    except VaultError as error:
        refusal = error
    cause = refusal.message.removeprefix("The frontmatter ").rpartition(". ")[0]
    raise VaultError(refusal.code, f"{what} {cause}.")


def plain_value(text: str) -> Any:
    """What an unquoted scalar means. A number that JSON or a 64-bit integer cannot hold stays text."""
    if text in _WORDS:
        return _WORDS[text]
    if len(text) > 400 or not (number := _NUMBER.fullmatch(text)):
        return text
    if number.lastindex:
        whole = int(text, 10 if number[1] else 0)
        return whole if -(2**63) <= whole < 2**63 else text
    return float(text) if math.isfinite(float(text)) else text


class _Yaml12:
    """Builds values from the parser's events: PyYAML's own loaders are 1.1 and recurse without a limit."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self._text, self._start = text, start
        self._anchors: dict[str, Node] = {}
        # The parser would skip a leading BOM without counting it, and so shift every offset.
        self._next: Any = _LOADER(f"\n{text[start:end]}").get_event

    def root(self) -> Node:
        self._next()
        if type(self._next()) is yaml.StreamEndEvent:
            return _NOTHING
        root = self._node(self._next(), 1)
        self._next()
        if type(self._next()) is not yaml.StreamEndEvent:
            raise _broken("it holds more than one document")
        return root

    def _node(self, event: Any, level: int) -> Node:
        kind = type(event)
        start, end = event.start_mark.index + self._start - 1, event.end_mark.index + self._start - 1
        if kind is yaml.ScalarEvent:
            text, style = event.value, event.style or ""
            if style in ("|", ">"):
                end = start + len(self._text[start:end].rstrip("\n "))
            is_text = style or event.tag in ("!", "tag:yaml.org,2002:str")
            node = Node(text if is_text else plain_value(text), start, end, style, text, (), len(text) or 1)
        elif kind is yaml.AliasEvent:
            if event.anchor not in self._anchors:
                raise _broken(
                    f"*{event.anchor[:60]} names no earlier anchor; text that starts with * needs quotes"
                )
            return replace(self._anchors[event.anchor], start=start, end=end)
        else:
            node = self._collection(event, start, level)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _collection(self, opening: Any, start: int, level: int) -> Node:
        children: list[Node] = []
        size = depth = 0
        while level + depth <= MAX_DEPTH and not isinstance(event := self._next(), yaml.CollectionEndEvent):
            children.append(child := self._node(event, level + 1))
            size, depth = size + child.size, max(depth, child.depth)
            if size > MAX_BYTES:
                raise _over_limit("has aliases that expand past the limit of 256 KB")
        if level + depth > MAX_DEPTH:
            raise _too_deep()
        value: Any = [child.value for child in children]
        if type(opening) is yaml.MappingStartEvent:
            value = self._mapping(children)
        # A block's own end lies past the comments that follow it.
        flow = opening.flow_style
        end = event.end_mark.index + self._start - 1 if flow else children[-1].end
        return Node(
            value, start, end, "flow" if flow else "block", None, tuple(children), size + 1, depth + 1
        )

    def _mapping(self, children: list[Node]) -> dict[str, Any]:
        mapping = {}
        for key, child in zip(children[::2], children[1::2], strict=True):
            # A template's bare {{date}} is a mapping whose key is a mapping.
            name = self._text[key.start : key.end] if key.text is None else key.text
            if name in mapping:
                raise _broken(f'"{name[:60]}" is there twice')
            mapping[name] = child.value
        return mapping


def _refusal(error: Exception, first_line: int = 1) -> VaultError:
    # The parser reads ahead, so it can meet its own limit before it reports the level that breaks ours.
    if "nesting depth" in str(error):
        return _too_deep()
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return _broken(f"{error.problem} on line {error.problem_mark.line + first_line}")
    return _broken(str(error).partition("\n")[0])


def _broken(reason: str) -> VaultError:
    return VaultError("format", f"The frontmatter is not valid YAML: {reason}. Fix it in an editor.")


def _too_deep() -> VaultError:
    return _over_limit(f"is nested deeper than the limit of {MAX_DEPTH}")


def _over_limit(reason: str) -> VaultError:
    return VaultError("limit", f"The frontmatter {reason}. Move some of it to the body.")
