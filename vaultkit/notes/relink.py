"""Points links somewhere else, changing only their paths or their anchors.

`new_target` gets each link and returns its new path, without ".md" for a note, or None to leave it.
`new_anchor` likewise returns the new "#Heading" or "#^block" of each link that has one.
"""

import json
import re
from collections.abc import Callable, Sequence
from datetime import UTC
from functools import partial

from vaultkit.notes.body import Body
from vaultkit.notes.canvas import card_link, linking_nodes, node_links
from vaultkit.notes.frontmatter import read_frontmatter
from vaultkit.notes.links import Mention, escaped
from vaultkit.notes.note import IN_QUERY, Link
from vaultkit.notes.query_links import from_paths, in_formula, mentions_in_base, query_blocks
from vaultkit.notes.reserved_properties import property_links
from vaultkit.notes.resolution import link_text, relative_text
from vaultkit.notes.text import Splice, splice
from vaultkit.notes.yaml_text import quoted

NewTarget = Callable[[Link], str | None]
_Change = Callable[[str, Mention], Splice | None]

_JSON_STRING = r'"(?:[^"\\]++|\\.)*+"'
_JSON_TOKEN = re.compile(rf"({_JSON_STRING})(?:\s*+:\s*+({_JSON_STRING}))?|[{{}}]")


def target_after_move(
    link: Link, wanted: str, source: str, candidates: Sequence[str], *, needs_path: bool, relative: bool
) -> str:
    """A link's new target, in its old form. A name stays a name if that still leads to `wanted`."""
    if needs_path:
        return wanted.removesuffix(".md")
    if relative:
        text = relative_text(wanted, source, candidates, dotted=link.target.startswith("./"))
    else:
        text = ("/" if link.target.startswith("/") else "") + wanted.removesuffix(".md")
    if (relative or "/" in link.target) and set(text).isdisjoint("#|[]"):
        return text
    return link_text(wanted, source, candidates)


def retarget(text: str, new_target: NewTarget) -> str:
    return _with_links_changed(text, partial(_new_path, new_target))


def reanchor(text: str, new_anchor: NewTarget) -> str:
    return _with_links_changed(text, partial(_new_anchor, new_anchor))


def _with_links_changed(text: str, changed: _Change) -> str:
    head = read_frontmatter(text)
    in_properties: dict[int, Splice] = {}  # by position, since an alias of a list repeats its items
    for node, mention in property_links(text, head.root):
        written = text[node.start : node.end]
        # An alias follows its anchor.
        if not written.startswith("*") and (change := changed(node.value, mention)):
            anchor_and_tag = re.match(r"(?:[&!]\S*\s+)*", written)
            start = node.start + (anchor_and_tag.end() if anchor_and_tag else 0)
            in_properties[start] = start, node.end, quoted(splice(node.value, [change]), node.style)
    return splice(text, [*in_properties.values(), *_body_splices(text, head.body_start, changed)])


def retarget_canvas(text: str, new_target: NewTarget) -> str:
    """The link of a file node or a background has the origin "property", and needs a full path."""

    def changed(node: dict[str, str], key: str) -> dict[str, str]:
        if key == "text":
            return _card(node, partial(_new_path, lambda link: new_target(card_link(link))))
        path = new_target(link := node_links(node, key)[0])
        return {} if path is None else {key: path + _extension(link.target, path, needed=True)}

    return _with_nodes_changed(text, changed)


def reanchor_canvas(text: str, new_anchor: NewTarget) -> str:
    def changed(node: dict[str, str], key: str) -> dict[str, str]:
        if key == "text":
            return _card(node, partial(_new_anchor, new_anchor))
        link = node_links(node, key)[0]
        return {"subpath": anchor} if link.subpath and (anchor := new_anchor(link)) else {}

    return _with_nodes_changed(text, changed)


def retarget_base(text: str, new_target: NewTarget) -> str:
    """A base names a note in a formula, as in `link("Books")`."""
    changes = (_new_path(new_target, text, mention) for mention in mentions_in_base(text))
    return splice(text, filter(None, changes))


def retarget_from(text: str, new_path: Callable[[str], str | None]) -> str:
    """A Dataview query names a note by its whole path, as in `FROM "work/Plan"`."""
    written = from_paths(text, query_blocks(text, read_frontmatter(text).body_start))
    return splice(
        text, [(*span, re.sub(r'["\\]', r"\\\g<0>", new)) for old, span in written if (new := new_path(old))]
    )


def _with_nodes_changed(text: str, changed: Callable[[dict[str, str], str], dict[str, str]]) -> str:
    """`changed` gets each linking node of a canvas, and gives the strings that it is to have instead."""
    try:
        wanted = {_strings(node): changed(node, key) for node, key in linking_nodes(text)}
    except ValueError:
        return text
    splices, depth = [], 0
    tokens: dict[str, re.Match[str]] = {}
    for token in _JSON_TOKEN.finditer(text) if any(wanted.values()) else ():
        depth += (token[0] == "{") - (token[0] == "}")
        if depth == 2 and token[2]:
            tokens[json.loads(token[1])] = token
        elif depth == 1 and tokens:
            node = {key: json.loads(each[2]) for key, each in tokens.items()}
            for key, new in wanted.get(_strings(node), {}).items():
                if new != node[key]:
                    escape = bool(re.search(r"[\ud800-\udfff]", new))
                    splices.append((*tokens[key].span(2), json.dumps(new, ensure_ascii=escape)))
            tokens = {}
    return splice(text, splices)


def _strings(node: dict[str, str]) -> frozenset[tuple[str, str]]:
    return frozenset((key, value) for key, value in node.items() if isinstance(value, str))


def _card(node: dict[str, str], changed: _Change) -> dict[str, str]:
    return {"text": splice(node["text"], _body_splices(node["text"], 0, changed))}


def _body_splices(text: str, start: int, changed: _Change) -> list[Splice]:
    return [change for mention in Body(text, start, UTC).mentions if (change := changed(text, mention))]


def _new_path(new_target: NewTarget, text: str, mention: Mention) -> Splice | None:
    old = mention.link.target
    if (path := new_target(mention.link)) is None:
        return None
    path += _extension(old, path, needed=mention.markdown)
    if path == old:
        return None
    if mention.markdown:
        path = escaped(path, in_angles=text[mention.path_start - 1] == "<")
    elif mention.in_base:
        path = in_formula(text, mention, path)
    return mention.path_start, mention.path_end, path


def _new_anchor(new_anchor: NewTarget, text: str, mention: Mention) -> Splice | None:
    anchor = new_anchor(mention.link) if mention.link.subpath else None
    if anchor is None or anchor == mention.link.subpath:
        return None
    if mention.markdown:
        in_angles = text[mention.path_start - 1] == "<"
        anchor = "#".join(escaped(step, in_angles=in_angles) for step in anchor.split("#"))
    elif mention.link.edge_type == IN_QUERY:
        # A quote would end the string, and a link to a heading reads it as a space.
        anchor = re.sub("[\"']", " ", anchor).rstrip()
    return mention.path_end, mention.anchor_end, anchor


def _extension(old: str, new: str, *, needed: bool) -> str:
    """The ending ".md" if the link had it, or if its form needs it and it does not name an attachment."""
    if new.lower().endswith(".md"):
        return ""
    if old.lower().endswith(".md"):
        return ".md"
    is_attachment = all(re.search(r"\.[A-Za-z0-9]{1,10}$", path) for path in (old, new))
    return ".md" if needed and not is_attachment else ""
