"""Each kind of file as HTML, and a note's properties."""

import re
from collections.abc import Iterator
from contextlib import suppress
from html import escape

from vaultkit.errors import VaultError
from vaultkit.features.conversations import speaker_of
from vaultkit.features.query import Embedded
from vaultkit.index.kinds import ending_of
from vaultkit.index.read.node import Node
from vaultkit.notes.canvas import linking_nodes, node_links
from vaultkit.notes.drawings import without_drawing_data
from vaultkit.notes.links import whole_link
from vaultkit.notes.literal import from_literal
from vaultkit.notes.sections import section_span
from vaultkit.showing.reading import property_text, read_file
from vaultkit.web.rendering import links
from vaultkit.web.rendering.markdown import checkbox, embed_html, markdown_html, result_html
from vaultkit.web.rendering.safe_html import cleaned
from vaultkit.web.rendering.source import Rendering, Source

_LABEL = re.compile(r"\[\[[^|]*\|(.*)\]\]|\[(?!\[)(.*)\]\(.*\)")


def file_html(rendering: Rendering, node: Node, part: str = "") -> str:
    """`part` is as in a link, such as "#Heading" or "#^id". Its start is marked with `data-target`."""
    view, ending = rendering.view, ending_of(node.path)
    source = Source(rendering, node, ((node.path, ""),))
    if node.kind == "attachment":
        rendering.shows(node)
    if ending in links.PICTURES:
        return links.picture(source, node, "")
    if ending == ".base":
        return cleaned(result_html(source, Embedded("base file", f"/{node.path}", view=part[1:] or None)))
    if ending not in (".md", ".canvas") or view.is_unread(node):
        return f'<pre class="plain">{escape(rendering.take(read_file(view, node).body))}</pre>'
    if ending == ".canvas":
        return cleaned("".join(_cards(source)))
    note, text = without_drawing_data(view.note(node), view.text(node))
    target = None
    with suppress(VaultError):
        target = section_span(text, note, part)[0] if part else None
    if node.type == "conversation":
        return cleaned("".join(_turns(source, text, target)))
    return _between(source, text, note.body_start, len(text), target)


def property_html(rendering: Rendering, node: Node, name: str, value: object) -> str:
    """Text stays text, as in Obsidian, unless all of it is a link."""
    source = Source(rendering, node, is_value=True)

    def html(value: object) -> str:
        if isinstance(value, bool):
            return checkbox(value)
        if isinstance(value, list):
            return (" " if name.lower() == "tags" else ", ").join(filter(None, map(html, value)))
        if isinstance(value, dict):
            return "<br>".join(f"{html(key)}: {html(each)}" for key, each in value.items())
        text = "" if value is None else rendering.take(property_text(value))
        if text and name.lower() == "tags":
            return links.tag_anchor(text.removeprefix("#"))
        if links.OUTSIDE.match(text) and " " not in text:
            return f"{links.opening(source, text)}{escape(text)}</a>"
        if mention := whole_link(text):
            label = _LABEL.search(text)
            return links.anchor(source, mention.link, (label[1] or label[2] or "") if label else "")
        return escape(text)

    return cleaned(html(value))


def _between(source: Source, text: str, start: int, end: int, target: int | None) -> str:
    line = text.count("\n", start, target) if target is not None and start <= target < end else None
    return markdown_html(source, text[start:end], target_line=line)


def _turns(source: Source, text: str, target: int | None) -> Iterator[str]:
    note = source.view.note(source.node)
    headings = [each for each in note.headings if each.level == 2 and speaker_of(each.text)]
    starts = [*(each.start for each in headings), len(text)]
    yield _between(source, text, note.body_start, starts[0], target)
    for heading, end in zip(headings, starts[1:], strict=True):
        if not source.rendering.characters_left:
            source.rendering.is_cut = True
            return
        speaker, _, time = heading.text.partition(" · ")
        start = heading.start + len(text[heading.start : end].partition("\n")[0])
        # What was said is kept in a code block if Obsidian would make links, tasks or queries of it.
        if (said := from_literal(text[start:end])) != text[start:end].strip():
            html = markdown_html(source, said, plain=True)
        else:
            html = _between(source, text, start, end, target)
        marks = f'data-speaker="{escape(speaker)}"' + (" data-target" if heading.start == target else "")
        who = f'<div class="speaker"><b>{escape(speaker)}</b> <small>{escape(time)}</small></div>'
        yield f'<section class="turn" {marks}>{who}{html}</section>'


def _cards(source: Source) -> Iterator[str]:
    """A canvas's cards, one under the other."""
    # Broken JSON is a problem of the file, which the page shows as a notice.
    with suppress(ValueError):
        for card, key in linking_nodes(source.view.text(source.node)):
            if key == "text":
                text = card[key].encode(errors="replace").decode()
                yield f'<div class="embed">{markdown_html(source, text)}</div>'
            else:
                yield f"<div>{embed_html(source, node_links(card, key)[0], '')}</div>"
