"""A note as HTML. Its own HTML stays text, and nothing in it makes the browser fetch or run anything."""

import re
from collections.abc import Sequence
from html import escape
from typing import Any
from urllib.parse import quote, unquote

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from vaultkit.core.view import View
from vaultkit.notes.links import WIKILINK, read_wikilink
from vaultkit.showing.reading import IMAGES, property_text

_WIKILINK = re.compile(f"!?{WIKILINK}")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)
_OUTSIDE = re.compile(r"https?://|mailto:", re.IGNORECASE)
_CHECKBOX = re.compile(r"\[(.)\] ")
_CALLOUT = re.compile(r"\[!([\w-]+)\][+-]? *(.*)")
_Env = dict[str, Any]


def note_html(view: View, path: str, body: str, *, as_source: bool) -> str:
    if as_source:
        return f"<pre>{escape(body)}</pre>" if body else ""
    return str(_MARKDOWN.render(body, {"view": view, "path": path}))


def property_html(view: View, path: str, value: object) -> str:
    if isinstance(value, list):
        return ", ".join(property_html(view, path, each) for each in value)
    text = "" if value is None else property_text(value)
    if _OUTSIDE.match(text) and " " not in text:
        return f"{_opening(text, {})}{escape(text)}</a>"
    if _WIKILINK.fullmatch(text):
        return str(_MARKDOWN.renderInline(text, {"view": view, "path": path}))
    return escape(text)


def _opening(address: str, env: _Env) -> str:
    """The start of a link: to another site, to a file of the vault, or to nothing."""
    if _OUTSIDE.match(address):
        return f'<a class="outside" href="{escape(address)}" target="_blank" rel="noopener noreferrer">'
    if not (path := _file(address, env)):
        return '<a class="dangling">'
    heading = unquote(address.partition("#")[2])
    return f'<a href="#note={quote(path, safe="")}" data-heading="{escape(heading)}">'


def _file(address: str, env: _Env) -> str | None:
    view: View = env["view"]
    node = None if _SCHEME.match(address) else view.follow(unquote(address.partition("#")[0]), env["path"])
    return node.path if node else None


def _embed(address: str, label: str, env: _Env) -> str:
    """A picture of the vault, which the page then asks for. Anything else is only linked."""
    if (path := _file(address, env)) and path.rpartition(".")[2].lower() in IMAGES:
        return f'<img data-file="{escape(path)}" alt="{escape(label)}">'
    return f"{_opening(address, env)}{escape(label or address)}</a>"


def _wikilink(state: StateInline, silent: bool) -> bool:
    found = _WIKILINK.match(state.src, state.pos, state.posMax)
    if not found or not (mention := read_wikilink(found, 0)):
        return False
    if not silent:
        link, token = mention.link, state.push("wikilink", "", 0)
        token.content = found["wiki"].partition("|")[2] or (link.target + link.subpath).replace("#", " › ")
        token.meta = {"address": quote(link.target + link.subpath, safe="/#"), "embed": link.embed}
    state.pos = found.end()
    return True


def _obsidian_blocks(state: StateCore) -> None:
    """Marks checkboxes, callouts and aligned cells with classes, since the policy allows no inline style."""
    for token in state.tokens:
        if alignment := token.attrs.pop("style", None):
            token.attrSet("class", str(alignment).removeprefix("text-align:"))
    for block, paragraph, inline in zip(state.tokens, state.tokens[1:], state.tokens[2:], strict=False):
        if paragraph.type != "paragraph_open":
            continue
        if block.type == "list_item_open" and (box := _CHECKBOX.match(inline.content)):
            block.attrSet("class", "task" if box[1] == " " else "task done")
            inline.content = inline.content[box.end() :]
        elif block.type == "blockquote_open" and (callout := _CALLOUT.match(inline.content)):
            block.attrSet("class", "callout")
            inline.content = (callout[2] or callout[1].capitalize()) + inline.content[callout.end() :]


class _Renderer(RendererHTML):
    def link_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return _opening(str(tokens[idx].attrs["href"]), env)

    def image(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return _embed(str(tokens[idx].attrs["src"]), tokens[idx].content, env)

    def wikilink(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        address, label = tokens[idx].meta["address"], tokens[idx].content.removeprefix(" › ")
        if tokens[idx].meta["embed"]:
            return _embed(address, label, env)
        return f"{_opening(address, env)}{escape(label)}</a>"


_MARKDOWN = MarkdownIt("js-default", {"html": False, "breaks": True}, renderer_cls=_Renderer)
_MARKDOWN.inline.ruler.before("link", "wikilink", _wikilink)
_MARKDOWN.core.ruler.after("block", "obsidian_blocks", _obsidian_blocks)
