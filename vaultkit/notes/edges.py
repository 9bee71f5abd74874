"""Writes and removes typed edges: in a property, or as a field under `## Links`."""

from collections.abc import Callable, Iterator
from datetime import UTC, tzinfo
from itertools import groupby
from typing import Any

from vaultkit.errors import VaultError
from vaultkit.notes.appending import plugin_data_start
from vaultkit.notes.blocks import scan_blocks
from vaultkit.notes.body import Body
from vaultkit.notes.fields import EDGE_DETAILS, content_start, read_fields
from vaultkit.notes.frontmatter import Node, read_frontmatter
from vaultkit.notes.links import Mention, whole_link, written_link
from vaultkit.notes.names import edge_key, edge_name
from vaultkit.notes.note import Link
from vaultkit.notes.properties import set_properties, with_body
from vaultkit.notes.reserved_properties import RESERVED, property_links
from vaultkit.notes.sections import links_span
from vaultkit.notes.text import Splice, line_end, line_start, splice


def add_edge(
    text: str,
    edge_type: str,
    target: str,
    *,
    weight: float | None = None,
    link_from: str | None = None,
    link_to: str | None = None,
    markdown: bool = False,
) -> str:
    """`target` is a link's text without its brackets. An edge that is written just so already is left."""
    edge_type, link = edge_name(edge_type), written_link(target, markdown=markdown)
    if edge_type in EDGE_DETAILS:
        raise VaultError(
            "usage", f'"{edge_type}" describes an edge, so it cannot be its type. Use another word.'
        )
    if not whole_link(link):
        raise VaultError("usage", f'"{target[:80]}" cannot stand in a link. Rename that note first.')
    if weight is not None and not 0 <= weight <= 1:
        raise VaultError("usage", f"A weight is a number from 0 to 1, not {weight}.")
    values = (None if weight is None else f"{abs(weight):g}", link_from, link_to)
    details = "".join(f" [{key}:: {value}]" for key, value in zip(EDGE_DETAILS, values, strict=True) if value)
    head = read_frontmatter(text)
    if not details and edge_type not in RESERVED:
        name = next((name for name in head.root.value if edge_key(name) == edge_type), edge_type)
        held = head.root.value.get(name)
        links = held if isinstance(held, list) else [] if held in (None, "") else [held]
        if all(isinstance(each, str) and whole_link(each) for each in links):
            return text if link in links else set_properties(text, {name: [*links, link]})
    return _add_field(text, head.body_start, f"- [{edge_type}:: {link}]{details}")


def remove_edges(text: str, matches: Callable[[Link], bool], zone: tzinfo = UTC) -> str:
    """Removes the matching links of properties, of lines that hold only fields, and of `## Links`.

    Links in prose stay. The times of the links that `matches` sees are read in `zone`.
    """
    head = read_frontmatter(text)
    doomed = {node.start for node, mention in property_links(text, head.root) if matches(mention.link)}
    changes = {
        name: _without(node, doomed)
        for name, _, node in head.root.entries()
        if any(each.start in doomed for each in node.scalars())
    }
    return set_properties(_remove_from_body(text, head.body_start, matches, zone), changes)


def _add_field(text: str, body_start: int, line: str) -> str:
    if (data := plugin_data_start(text, body_start)) < len(text):
        above = _add_field(text[:data].rstrip("\n") + "\n", body_start, line)
        return f"{above}\n{text[data:]}"
    if span := links_span(text, scan_blocks(text, body_start)[1]):
        section = text[slice(*span)].rstrip()
        if line in section.split("\n"):
            return text
        position = line_end(text, span[0] + len(section))
        changed = f"{text[:position]}\n{line}{text[position:]}"
    elif text.endswith("\n") or not text:
        changed = text + ("\n" if text[body_start:] else "") + f"## Links\n{line}\n"
        position = len(text)
    else:
        # The note's last line stays unended, so that removing the edge gives the same bytes back.
        changed, position = f"{text}\n\n## Links\n{line}", len(text)
    start = changed.index(line, position)
    mentions = Body(changed, body_start, UTC).mentions
    if not any(start < each.start < start + len(line) and each.link.origin == "field" for each in mentions):
        message = "The edge would not be read: a code block is left open, or the name has a stray bracket."
        raise VaultError("format", f"{message} Fix that in an editor.")
    return changed if body_start else with_body("", changed)


def _without(node: Node, doomed: set[int]) -> Any:
    """The value without those scalars, or None if nothing is left. An inline list keeps its brackets."""
    if node.text is not None:
        return None if node.start in doomed else node.value

    def stays(child: Node) -> bool:
        return child.text is None or child.start not in doomed

    if isinstance(node.value, dict):
        return {name: _without(child, doomed) for name, _, child in node.entries() if stays(child)} or None
    items = [_without(child, doomed) for child in node.children if stays(child)]
    return items if items or node.style == "flow" else None


def _remove_from_body(text: str, body_start: int, matches: Callable[[Link], bool], zone: tzinfo) -> str:
    body = Body(text, body_start, zone)
    section = links_span(text, body.headings) or (0, 0)
    splices: list[Splice] = []
    for _, group in groupby(body.mentions, lambda mention: mention.link.line):
        mentions = list(group)
        if doomed := [mention for mention in mentions if matches(mention.link)]:
            splices += _line_splices(text, mentions, doomed, section[0] <= doomed[0].start < section[1])
    if not splices:
        return text
    # With every line ended, the last one needs no case of its own.
    ended = text if text.endswith("\n") else f"{text}\n"
    start, end = section[0], len(ended) if section[1] == len(text) else section[1]
    inside = [(first - start, last - start, new) for first, last, new in splices if start <= first < end]
    if inside and not splice(ended[start:end], inside).partition("\n")[2].strip():
        splices = [each for each in splices if not start <= each[0] < end]
        gap = end == len(ended) and ended.endswith("\n\n", body_start - 1 if body_start else 0, start)
        splices.append((start - 1 if gap else start, end, ""))
    changed = splice(ended, splices)
    if ended != text:
        changed = changed.removesuffix("\n")
    return changed if body_start else with_body("", changed)


def _line_splices(
    text: str, mentions: list[Mention], doomed: list[Mention], in_links: bool
) -> Iterator[Splice]:
    start, end = line_start(text, doomed[0].path_start), line_end(text, doomed[0].path_start)
    content = content_start(text, start, end)
    fields = read_fields(text, start, end)
    if not fields:
        is_whole_line = text[content:end].strip() == text[doomed[0].start : doomed[0].end]
        if in_links and len(mentions) == 1 and is_whole_line:
            yield start, end + 1, ""
        return
    outside = splice(
        text[content:end], [(field.start - content, field.end - content, "") for field in fields]
    )
    prose = bool(outside.strip(" \t,;"))
    gone = {mention.start for mention in doomed if mention.link.origin == "field"}
    if not gone or (prose and not in_links):
        return
    splices: list[Splice] = []
    others_left = False
    waiting = mentions[::-1]
    for field in fields:
        held = []
        while waiting and waiting[-1].start < field.value_end:
            if (mention := waiting.pop()).start >= field.value_start:
                held.append(mention)
        kept = [text[each.start : each.end] for each in held if each.start not in gone]
        if held and not kept:
            stop = field.end + 1 if text.startswith((" ", "\t"), field.end) else field.end
            splices.append((field.start, stop, ""))
            continue
        others_left = others_left or field.key not in EDGE_DETAILS
        if len(kept) < len(held):
            splices.append((held[0].start, held[-1].end, ", ".join(kept)))
    if prose or others_left:
        line = splice(text[start:end], [(first - start, last - start, new) for first, last, new in splices])
        yield start, end, line.rstrip()
    else:
        yield start, end + 1, ""
