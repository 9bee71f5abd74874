"""Points links somewhere else, changing only their paths.

`new_target` gets each link and returns its new path, without ".md" for a note, or None to leave it.
"""

import json
import re
from collections.abc import Callable, Sequence
from datetime import UTC
from urllib.parse import quote

from vaultkit.notes.body import Body
from vaultkit.notes.canvas import card_link, linking_nodes, node_links
from vaultkit.notes.frontmatter import read_frontmatter
from vaultkit.notes.links import Mention
from vaultkit.notes.note import Link
from vaultkit.notes.reserved_properties import property_links
from vaultkit.notes.resolution import link_text
from vaultkit.notes.text import Splice, splice
from vaultkit.notes.yaml_text import quoted

NewTarget = Callable[[Link], str | None]

_JSON_STRING = r'"(?:[^"\\]++|\\.)*+"'
_JSON_TOKEN = re.compile(rf"({_JSON_STRING})(?:\s*+:\s*+({_JSON_STRING}))?|[{{}}]")
_BASE_LINK = re.compile(r'(\b(?:link|hasLink|file)\(\s*")([^"\n]+)(?=")')


def target_after_move(
    link: Link, wanted: str, source: str, candidates: Sequence[str], *, needs_path: bool
) -> str:
    """A link's new target. A full path stays one; a name stays a name if that still leads to `wanted`."""
    if needs_path or ("/" in link.target and set(wanted).isdisjoint("#|[]")):
        return wanted.removesuffix(".md")
    return link_text(wanted, source, candidates)


def retarget(text: str, new_target: NewTarget) -> str:
    head = read_frontmatter(text)
    in_properties: dict[int, Splice] = {}  # by position, since an alias of a list repeats its items
    for node, mention in property_links(text, head.root):
        written = text[node.start : node.end]
        # An alias follows its anchor.
        if not written.startswith("*") and (change := _new_path(node.value, mention, new_target)):
            anchor_and_tag = re.match(r"(?:[&!]\S*\s+)*", written)
            start = node.start + (anchor_and_tag.end() if anchor_and_tag else 0)
            in_properties[start] = start, node.end, quoted(splice(node.value, [change]), node.style)
    return splice(text, [*in_properties.values(), *_body_splices(text, head.body_start, new_target)])


def retarget_canvas(text: str, new_target: NewTarget) -> str:
    """The link of a file node or a background has the origin "property", and needs a full path."""
    try:
        nodes = list(linking_nodes(text))
    except ValueError:
        return text
    changes: dict[tuple[str, str], str] = {}
    for node, key in nodes:
        old = new = node[key]
        if key == "text":
            new = splice(old, _body_splices(old, 0, lambda link: new_target(card_link(link))))
        elif (path := new_target(link := node_links(node, key)[0])) is not None:
            new = path + _extension(link.target, path, needed=True)
        if new != old:
            changes[key, old] = new
    splices = []
    depth = 0
    for token in _JSON_TOKEN.finditer(text) if changes else ():
        depth += (token[0] == "{") - (token[0] == "}")
        if depth == 2 and token[2] and (new := changes.get((json.loads(token[1]), json.loads(token[2])))):
            escape = bool(re.search(r"[\ud800-\udfff]", new))
            splices.append((*token.span(2), json.dumps(new, ensure_ascii=escape)))
    return splice(text, splices)


def retarget_base(text: str, new_target: NewTarget) -> str:
    """A base names a note in a formula, as in `link("Books")`."""

    def changed(found: re.Match[str]) -> str:
        path = new_target(Link(found[2]))
        # An apostrophe could end the YAML string that the formula stands in.
        return found[0] if path is None else found[1] + path.replace("'", "\\u0027")

    return _BASE_LINK.sub(changed, text)


def _body_splices(text: str, start: int, new_target: NewTarget) -> list[Splice]:
    changes = (_new_path(text, mention, new_target) for mention in Body(text, start, UTC).mentions)
    return [change for change in changes if change]


def _new_path(text: str, mention: Mention, new_target: NewTarget) -> Splice | None:
    old = mention.link.target
    if (path := new_target(mention.link)) is None:
        return None
    path += _extension(old, path, needed=mention.markdown)
    if path == old:
        return None
    if mention.markdown:
        in_angles = text[mention.path_start - 1] == "<"
        unsafe = r"[<>%#\\|]" if in_angles else r"[\s<>%#\\|()]"
        path = re.sub(unsafe, lambda found: quote(found[0]), path)
    return mention.path_start, mention.path_end, path


def _extension(old: str, new: str, *, needed: bool) -> str:
    """The ending ".md" if the link had it, or if its form needs it and it does not name an attachment."""
    if new.lower().endswith(".md"):
        return ""
    if old.lower().endswith(".md"):
        return ".md"
    is_attachment = all(re.search(r"\.[A-Za-z0-9]{1,10}$", path) for path in (old, new))
    return ".md" if needed and not is_attachment else ""
