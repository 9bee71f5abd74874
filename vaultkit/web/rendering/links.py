"""Links and pictures."""

import re
from html import escape
from urllib.parse import quote, unquote

from vaultkit.index.read.node import Node
from vaultkit.notes.note import Link
from vaultkit.showing.reading import IMAGES
from vaultkit.web.rendering.source import Source

# An SVG file is only ever shown by an <img>, in which a browser runs and fetches nothing.
PICTURES = IMAGES | {".svg": "image/svg+xml", ".avif": "image/avif", ".bmp": "image/bmp"}
OUTSIDE = re.compile(r"https?://|mailto:", re.IGNORECASE)
INLINE_PICTURE = re.compile(r"data:image/(?:png|jpeg|gif|webp);base64,")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)
_SIZE = re.compile(r"(?:^|\|)\s*([0-9]{1,5})(?:x([0-9]{1,5}))?\s*$")


def link_at(address: str) -> Link | None:
    """What the address of a Markdown link or an HTML tag names in the vault."""
    if not address or _SCHEME.match(address):
        return None
    path, mark, part = address.partition("#")
    return Link(unquote(path), subpath=mark + unquote(part))


def target(source: Source, link: Link | None) -> Node | None:
    return source.view.follow(link.target, source.node.path) if link else None


def opening(source: Source, address: str) -> str:
    """The start of a link: to another site, to a file of the vault, or to nothing."""
    if OUTSIDE.match(address):
        return f'<a class="outside" href="{escape(address)}" target="_blank">'
    link = link_at(address)
    return opening_to(target(source, link), link.subpath if link else "")


def opening_to(node: Node | None, part: str = "") -> str:
    if not node:
        return '<a class="dangling">'
    within = f"&amp;part={quote(part, safe='')}" if part.strip("#") else ""
    return f'<a href="#note={quote(node.path, safe="")}{within}">'


def anchor(source: Source, link: Link, label: str = "") -> str:
    label = label or (link.target + link.subpath).replace("#", " › ").removeprefix(" › ")
    return f"{opening_to(target(source, link), link.subpath)}{escape(label)}</a>"


def tag_anchor(tag: str) -> str:
    return f'<a class="tag" href="#search={quote(f"tag:{tag}", safe="")}">#{escape(tag)}</a>'


def picture(source: Source, node: Node, label: str) -> str:
    """The page asks for its bytes, and again whenever `data-revision` is another."""
    revision = source.rendering.shows(node)
    return _img(f'data-file="{escape(node.path)}" data-revision="{revision}"', label, node.name)


def outside_picture(source: Source, address: str, label: str) -> str:
    """Only a link, since fetching it would tell that site what is being read."""
    if INLINE_PICTURE.match(address):
        return _img(f'src="{escape(address)}"', label, "")
    site = address.partition("//")[2].partition("/")[0]
    return absent(f"{opening(source, address)}{escape(_SIZE.sub('', label) or site or address[:80])}</a>")


def absent(html: str) -> str:
    """Stands where something is embedded that is not shown."""
    return f'<span class="absent" dir="auto">{html}</span>'


def _img(origin: str, label: str, name: str) -> str:
    size = _SIZE.search(label)
    sides = zip(("width", "height"), size.groups() if size else (), strict=False)
    given = "".join(f' {side}="{pixels}"' for side, pixels in sides if pixels)
    return f'<img {origin} alt="{escape(_SIZE.sub("", label) or name)}"{given}>'
