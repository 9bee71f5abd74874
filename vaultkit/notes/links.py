"""How one link is written: a wikilink, or a Markdown link to a file in the vault."""

import re
from unicodedata import normalize
from urllib.parse import quote, unquote

from msgspec import Struct

from vaultkit.notes.note import Link

WIKILINK = r"\[\[(?!\[)(?P<wiki>(?:[^\[\]\n]++|\[(?!\[)|\](?!\]))++)\]\]"
# The second half of a Markdown link. Its text can hold other markup, so the "[" is looked for afterwards.
DESTINATION = (
    r"\]\([ \t]*+(?P<destination><[^<>\n]*+>|(?:[^ \t\n()\\]++|\\.|\([^ \t\n()]*+\))++)"
    r"""(?:[ \t]++(?:"[^"\n]*+"|'[^'\n]*+'))?[ \t]*+\)"""
)

_WHOLE_LINK = re.compile(rf"\s*+!?(?:{WIKILINK}|\[(?:[^\[\]\n]|\[[^\[\]\n]*+\])*+{DESTINATION})\s*+")
_EXTERNAL = re.compile(r"<?(?:[a-zA-Z][a-zA-Z0-9+.-]*+:|//)")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_LONGEST_TEXT = 1000


class Mention(Struct, frozen=True, gc=False):
    """A link and where it is written."""

    link: Link
    start: int
    end: int
    path_start: int
    path_end: int
    anchor_end: int  # "#Heading" lies between `path_end` and here
    markdown: bool = False
    in_base: bool = False


def read_wikilink(found: re.Match[str], line: int) -> Mention | None:
    destination, bar, _ = found["wiki"].partition("|")
    if bar and destination.endswith("\\"):
        destination = destination[:-1]
    path, mark, anchor = destination.partition("#")
    target = _tidy(path)
    if not target and not anchor:
        return None
    inside, end = found.span("wiki")
    embed = _is_embed(found.string, inside - 2)
    link = Link(target, "refers_to", "body", line, mark and mark + _tidy(anchor), embed)
    written = path.strip()
    path_start = inside + path.find(written)
    return Mention(
        link, inside - 2 - embed, end + 2, path_start, path_start + len(written), inside + len(destination)
    )


def read_markdown_link(found: re.Match[str], line: int) -> Mention | None:
    if _EXTERNAL.match(found["destination"]):
        return None
    start = _opening_bracket(
        found.string, found.string.rfind("](", found.start(), found.start("destination"))
    )
    return None if start is None else read_destination(found, start, line)


def read_destination(found: re.Match[str], start: int, line: int) -> Mention | None:
    """The Markdown link that begins at `start`, and whose path is the group "destination"."""
    text, destination, path_start = found.string, found["destination"], found.start("destination")
    if destination.startswith("<") and destination.endswith(">"):
        destination, path_start = destination[1:-1], path_start + 1
    path, mark, anchor = destination.partition("#")
    target, anchor = (_tidy(unquote(_ESCAPE.sub(r"\1", part))) for part in (path, anchor))
    if _EXTERNAL.match(destination) or not (target or anchor):
        return None
    embed = _is_embed(text, start)
    link = Link(target, "refers_to", "body", line, mark + anchor, embed)
    ends = path_start + len(path), path_start + len(destination)
    return Mention(link, start - embed, found.end(), path_start, *ends, markdown=True)


def written_link(target: str, *, markdown: bool) -> str:
    """A new link to a note."""
    if not markdown:
        return f"[[{target}]]"
    path = target.removesuffix(".md")
    return f"[{path.rpartition('/')[2]}]({escaped(path)}.md)"


def escaped(text: str, *, in_angles: bool = False) -> str:
    """As the path or the heading of a Markdown link."""
    unsafe = r"[<>%#\\|]" if in_angles else r"[\s<>%#\\|()]"
    return re.sub(unsafe, lambda found: quote(found[0]), text)


def whole_link(value: str, line: int = 0) -> Mention | None:
    """The link that fills `value`, as one must in a property."""
    if "[" not in value or not (found := _WHOLE_LINK.fullmatch(value)):
        return None
    return read_wikilink(found, line) if found["wiki"] else read_markdown_link(found, line)


def _tidy(text: str) -> str:
    return text.strip() if text.isascii() else normalize("NFC", text.replace("\xa0", " ").strip())


def _is_embed(text: str, start: int) -> bool:
    return start > 0 and text[start - 1] == "!" and not text.endswith("\\!", 0, start)


def _opening_bracket(text: str, closing: int) -> int | None:
    start = closing
    for _ in range(8):
        start = text.rfind("[", max(closing - _LONGEST_TEXT, 0), start)
        if start < 0 or "\n\n" in (label := text[start + 1 : closing]):
            return None
        opened, closed = label.count("[") - label.count("\\["), label.count("]") - label.count("\\]")
        if opened == closed and not text.endswith("\\", 0, start):
            return start
    return None
