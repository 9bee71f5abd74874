"""Obsidian's additions to Markdown for which markdown-it has no plugin. These rules only make tokens."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.rules_inline.state_inline import Delimiter
from markdown_it.token import Token

from vaultkit.notes.fields import read_fields
from vaultkit.notes.links import WIKILINK, read_wikilink
from vaultkit.notes.tags import TAG

_WIKILINK = re.compile(f"!?{WIKILINK}")
_TAG = re.compile(rf"(?<!\S)#({TAG})")
_FIELD_START = re.compile(r"[\[(]([^\[\]()\n:]{1,100})::")
_LONGEST_FIELD = 500
_BLOCK_ID = re.compile(r"(?:^|(?<=[\s\]]))\^[A-Za-z0-9-]++\Z")
_CHECKBOX = re.compile(r"\[(.)\](?:[ \t]+|$)")
_CALLOUT = re.compile(r"\[!([^\]|\n]+)(?:\|[^\]\n]*)?\]([+-]?)[ \t]*(.*)\n?")


def obsidian_plugin(markdown: MarkdownIt) -> None:
    interrupts = ["paragraph", "reference", "blockquote"]
    markdown.block.ruler.before("table", "comment", _comment_block, {"alt": interrupts})
    markdown.block.ruler.before("table", "block_id", _block_id_line, {"alt": interrupts})
    markdown.core.ruler.after("block", "callouts", _callouts)
    markdown.core.ruler.after("callouts", "line_marks", _line_marks)
    for rule in (_wikilink, _field, _comment, _tag, _highlight):
        markdown.inline.ruler.before("link", rule.__name__, rule)
    markdown.inline.add_terminator_char("(")
    markdown.inline.ruler2.after("balance_pairs", "highlight", _pair_highlights)


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]


def _comment_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A `%%` that starts a line and is not closed on it hides all up to the next, blank lines included."""
    first = _line(state, start)
    if state.is_code_block(start) or not first.startswith("%%") or "%%" in first[2:]:
        return False
    # In a paragraph it may as well close a comment that an earlier line opened.
    if silent:
        opened = state.src.count("%%", state.bMarks[state.line], state.bMarks[start]) % 2
        return state.parentType != "paragraph" or not opened
    last = next((number for number in range(start + 1, end) if "%%" in _line(state, number)), end - 1)
    state.line = last + 1
    if last > start and (rest := _line(state, last).partition("%%")[2].strip()):
        state.push("paragraph_open", "p", 1)
        inline = state.push("inline", "", 0)
        inline.content, inline.children = rest, []
        state.push("paragraph_close", "p", -1)
    return True


def _block_id_line(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if state.is_code_block(start) or not _BLOCK_ID.match(_line(state, start).rstrip()):
        return False
    if not silent:
        state.line = start + 1
    return True


def _callouts(state: StateCore) -> None:
    """A quote that starts with `[!kind]` gets a title, and can be folded if a sign follows."""
    tokens: list[Token] = []
    quotes: list[str] = []
    for at, token in enumerate(state.tokens):
        tokens.append(token)
        if token.type == "blockquote_close":
            token.tag = quotes.pop()
        if token.type != "blockquote_open":
            continue
        first = state.tokens[at + 1 : at + 4]
        # A line of dashes under the title, such as an empty list item, makes it a heading to markdown-it.
        is_text = first[0].type == "paragraph_open" or (first[0].tag, first[0].markup) == ("h2", "-")
        if is_text and (found := _CALLOUT.match(first[1].content)):
            kind, sign, title = found[1].strip().lower(), found[2], found[3]
            token.tag = "details" if sign else "div"
            token.attrs = {"class": "callout", "data-callout": kind} | ({"open": ""} if sign == "+" else {})
            tag = "summary" if sign else "div"
            tokens += [
                Token("title_open", tag, 1, attrs={"class": "callout-title", "dir": "auto"}),
                Token("inline", "", 0, content=title or kind.capitalize(), children=[]),
                Token("title_close", tag, -1),
            ]
            first[1].content = first[1].content[found.end() :]
            first[0].hidden = first[2].hidden = not first[1].content
        quotes.append(token.tag)
    state.tokens[:] = tokens


def _line_marks(state: StateCore) -> None:
    """Takes a block id off the end of a text, and a checkbox with any mark off the start of a list item."""
    for at, token in enumerate(state.tokens):
        if token.type != "inline" or state.inlineMode:
            continue
        if "^" in token.content:
            token.content = _BLOCK_ID.sub("", token.content).rstrip()
        item = state.tokens[at - 2]
        if at > 1 and item.type == "list_item_open" and (box := _CHECKBOX.match(token.content)):
            item.attrs |= {"class": "task", "data-task": box[1]}
            token.content = token.content[box.end() :]


def _wikilink(state: StateInline, silent: bool) -> bool:
    found = _WIKILINK.match(state.src, state.pos, state.posMax)
    if not found or not (mention := read_wikilink(found, 0)):
        return False
    if not silent:
        token = state.push("wikilink", "", 0)
        token.content, token.meta = found["wiki"].partition("|")[2], {"link": mention.link}
    state.pos = found.end()
    return True


def _field(state: StateInline, silent: bool) -> bool:
    """Dataview's `[key:: value]`, and `(key:: value)`, which shows no key."""
    start, limit = state.pos, state.posMax
    if silent or not (opening := _FIELD_START.match(state.src, start, limit)):
        return False
    fields = read_fields(state.src, start, min(limit, start + _LONGEST_FIELD))
    if not fields or fields[0].start != start or fields[0].value_end == fields[0].end:
        return False
    state.push("field_open", "span", 1).attrs = {"class": "field"}
    if state.src[start] == "[":
        state.push("key_open", "b", 1)
        state.push("text", "", 0).content = opening[1].strip(" *_")
        state.push("key_close", "b", -1)
    value = state.src[fields[0].value_start : fields[0].value_end].strip()
    state.tokens += state.md.inline.parse(value, state.md, state.env, [])
    state.push("field_close", "span", -1)
    state.pos = fields[0].end
    return True


def _comment(state: StateInline, silent: bool) -> bool:
    if not state.src.startswith("%%", state.pos):
        return False
    if (end := state.src.find("%%", state.pos + 2, state.posMax)) < 0:
        return False
    state.pos = end + 2
    return True


def _tag(state: StateInline, silent: bool) -> bool:
    found = _TAG.match(state.src, state.pos, state.posMax)
    if not found or found[1].isdecimal() or state.linkLevel:
        return False
    if not silent:
        state.push("hashtag", "", 0).content = found[1]
    state.pos = found.end()
    return True


def _highlight(state: StateInline, silent: bool) -> bool:
    if silent or not state.src.startswith("==", state.pos):
        return False
    run = state.scanDelims(state.pos, True)
    state.push("text", "", 0).content = "=" * run.length
    if run.length == 2:
        state.delimiters.append(
            Delimiter(ord("="), 0, len(state.tokens) - 1, -1, run.can_open, run.can_close)
        )
    state.pos += run.length
    return True


def _pair_highlights(state: StateInline) -> None:
    for delimiters in (state.delimiters, *(meta["delimiters"] for meta in state.tokens_meta if meta)):
        for opening in delimiters:
            if opening.marker == ord("=") and opening.end >= 0:
                for at, nesting in ((opening.token, 1), (delimiters[opening.end].token, -1)):
                    state.tokens[at] = Token("highlight", "mark", 1 if nesting > 0 else -1)
