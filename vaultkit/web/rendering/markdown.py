"""Markdown as HTML, with what it embeds."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from html import escape
from typing import Any

import pygments
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.gfm_autolink import gfm_autolink_plugin
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from vaultkit.errors import VaultError
from vaultkit.features.query import FENCE_LANGUAGES, Embedded, inline_language
from vaultkit.index.kinds import ending_of
from vaultkit.index.read.node import Node
from vaultkit.notes.drawings import without_drawing_data
from vaultkit.notes.note import Link
from vaultkit.notes.sections import section_span
from vaultkit.notes.values import as_text
from vaultkit.web.rendering import links
from vaultkit.web.rendering.safe_html import WrittenHtml, cleaned, cleaned_maths
from vaultkit.web.rendering.source import Source
from vaultkit.web.rendering.syntax import obsidian_plugin
from vaultkit.web.rendering.tables import query_html

_DEEPEST_EMBED = 4
_LONGEST_COLOURED = 10_000  # characters. Some lexers take far more than linear time.
_LONGEST_FORMULA = 5000
_BLOCKS = ("paragraph_open", "heading_open", "list_item_open", "blockquote_open", "table_open", "fence")
_COLOURS = HtmlFormatter(nowrap=True, classprefix="code-")


def markdown_html(source: Source, text: str, *, target_line: int | None = None, plain: bool = False) -> str:
    """The block at `target_line` is marked. `plain` text was not written for Obsidian, or as HTML."""
    env = {"source": source, "target": target_line, "docId": str(source.rendering.characters_left)}
    return cleaned((_PLAIN if plain else _OBSIDIAN).render(source.rendering.take(text), env))


def value_html(source: Source, value: Any, path: str | None = None) -> str:
    """A value from a query. Its links are followed from the note at `path`."""
    if isinstance(value, bool):
        return checkbox(value)
    if isinstance(value, list):
        return ", ".join(filter(None, (value_html(source, each, path) for each in value)))
    if isinstance(value, dict):
        return "<br>".join(
            f"{escape(str(key))}: {value_html(source, each, path)}" for key, each in value.items()
        )
    origin = replace(source, node=(source.view.file(path) if path else None) or source.node, is_value=True)
    return cleaned(_OBSIDIAN.renderInline(source.rendering.take(as_text(value)), {"source": origin}))


def checkbox(is_checked: bool) -> str:
    return (
        f'<span class="task" data-task="{"x" if is_checked else " "}" title="{as_text(is_checked)}"></span>'
    )


def result_html(source: Source, query: Embedded) -> str:
    return query_html(source, query, partial(value_html, source))


def embed_html(source: Source, link: Link, label: str) -> str:
    node = links.target(source, link)
    ending = ending_of(node.path) if node and node.kind != "ignored" else ""
    if node and ending in links.PICTURES:
        return links.picture(source, node, label)
    if not node or ending not in (".md", ".base"):
        return links.absent(links.anchor(source, Link(link.target)))
    place = node.path, link.subpath
    if source.is_value or place in source.within or source.within[_DEEPEST_EMBED:]:
        return links.anchor(source, link, label)
    if not source.rendering.take_embed():
        return links.anchor(source, link, label)
    if ending == ".base":
        source.rendering.shows(node)
        return result_html(source, Embedded("base file", f"/{node.path}", view=link.subpath[1:] or None))
    return _embedded_note(source, node, link, label)


def _embedded_note(source: Source, node: Node, link: Link, label: str) -> str:
    view, title = source.view, links.anchor(source, link, label)
    if view.is_unread(node):
        return links.absent(f"{title} {escape(view.note(node).problems[0].detail)}")
    note, text = view.note(node), view.text(node)
    # A drawing's own ids stand in its data, so the part is looked for first.
    words = without_drawing_data(note, text)[1]
    try:
        start, end = section_span(text, note, link.subpath) if link.subpath else (note.body_start, len(text))
    except VaultError:
        return links.absent(f"{title} not found")
    if not view.with_validity().is_valid(node):
        title += ' <span class="badge bad">not true at this time</span>'
    inner = Source(source.rendering, node, (*source.within, (node.path, link.subpath)))
    html = markdown_html(inner, _unindented(words[start:end]))
    return f'<div class="embed"><div class="embed-title">{title}</div>{html}</div>'


def _unindented(text: str) -> str:
    """An inner list item, taken out of its list, would read as code."""
    indent = text[: len(text) - len(text.lstrip(" \t"))]
    return "".join(line.removeprefix(indent) for line in text.splitlines(keepends=True))


def _embed_at(source: Source, address: str, label: str) -> str:
    link = links.link_at(address)
    return embed_html(source, link, label) if link else links.outside_picture(source, address, label)


def _maths(latex: str, options: dict[str, Any]) -> str:
    try:
        if len(latex) <= _LONGEST_FORMULA:
            return cleaned_maths(convert(latex, display="block" if options["display_mode"] else "inline"))
    except Exception:  # latex2mathml's errors have no common base.
        pass
    return f'<code class="problem" title="This formula cannot be typeset.">{escape(latex)}</code>'


@lru_cache(64)
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None


def _coloured(code: str, language: str, _: str) -> str:
    lexer = _lexer(language) if len(code) <= _LONGEST_COLOURED else None
    return pygments.highlight(code, lexer, _COLOURS) if lexer else ""


def _attributes(state: StateCore) -> None:
    """Each block takes the direction of its own script, and the policy allows no style attribute."""
    wanted, target = state.env.get("target"), None
    for token in state.tokens:
        if alignment := token.attrs.pop("style", None):
            token.attrs["align"] = str(alignment).removeprefix("text-align:")
        if token.nesting > 0 and not token.level:
            token.attrs["dir"] = "auto"
        is_block = token.type in _BLOCKS and not token.hidden
        if is_block and wanted is not None and token.map and token.map[0] <= wanted:
            target = token
    if target:
        target.attrs["data-target"] = ""


class _Renderer(RendererHTML):
    def link_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return links.opening(env["source"], str(tokens[idx].attrs["href"]))

    def image(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return _embed_at(env["source"], str(tokens[idx].attrs["src"]), tokens[idx].content)

    def table_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return '<div class="wide">' + self.renderToken(tokens, idx, options, env)

    def table_close(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return "</table></div>\n"


class _ObsidianRenderer(_Renderer):
    def wikilink(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        link, label = tokens[idx].meta["link"], tokens[idx].content
        return (embed_html if link.embed else links.anchor)(env["source"], link, label)

    def hashtag(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return links.tag_anchor(tokens[idx].content)

    def fence(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        language = FENCE_LANGUAGES.get(tokens[idx].info.strip().lower())
        if language and env["source"].rendering.take_embed():
            return result_html(env["source"], Embedded(language, tokens[idx].content))
        return super().fence(tokens, idx, options, env)

    def code_inline(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        code, source = tokens[idx].content.strip(), env["source"]
        if inline_language(code) == "inline" and not source.is_value and source.rendering.take_embed():
            return result_html(source, Embedded("inline", code))
        return super().code_inline(tokens, idx, options, env)

    def html_block(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        source = env["source"]
        written = WrittenHtml(partial(links.opening, source), partial(_embed_at, source))
        return written.rewritten(tokens[idx].content)

    html_inline = html_block


def _parser(renderer: type[RendererHTML], *, html: bool) -> MarkdownIt:
    options = {"html": html, "breaks": True, "highlight": _coloured}
    markdown = MarkdownIt("js-default", options, renderer_cls=renderer).use(gfm_autolink_plugin)
    markdown.core.ruler.after("block", "attributes", _attributes)
    return markdown


_PLAIN = _parser(_Renderer, html=False)
_OBSIDIAN = (
    _parser(_ObsidianRenderer, html=True)
    .use(obsidian_plugin)
    .use(footnote_plugin)
    .use(
        dollarmath_plugin,
        allow_labels=False,
        allow_space=False,
        allow_digits=False,
        double_inline=True,
        renderer=_maths,
    )
)
