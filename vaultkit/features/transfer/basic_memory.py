"""A basic-memory project: relations become typed edges where they stand, and links get file names."""

import re
from datetime import UTC

from msgspec.structs import replace

from vaultkit.features.transfer.bundle import Bundle, as_list, edge_type, file_name
from vaultkit.index.read.node import name_of
from vaultkit.notes.body import Body
from vaultkit.notes.frontmatter import read_frontmatter
from vaultkit.notes.names import fold
from vaultkit.notes.properties import set_properties
from vaultkit.notes.text import Splice, line_end, line_start, splice

_LABEL = re.compile(r"""[ \t>]*+(?:[-*+]|\d{1,9}[.)])[ \t]++("[^"]++"|'[^']++'|[^\s\[\]]++)[ \t]*+""")
_CONTEXT = re.compile(r"[ \t]*+(?:\((?:[^()]|\([^()]*+\))*+\))?[ \t]*+")


def recognises(folder: Bundle) -> bool:
    marked = [each for each in folder.properties.values() if {"title", "type", "permalink"} <= each.keys()]
    return 2 * len(marked) >= len(folder.notes)


def convert(folder: Bundle) -> Bundle:
    titles, permalinks = (
        {path: str(each[name]) for path, each in folder.properties.items() if each.get(name)}
        for name in ("title", "permalink")
    )
    # To Obsidian a "#" starts a heading's name, so a title with one is swapped whole.
    swaps = {
        f"[[{title}]]": f"[[{permalinks[path]}]]"
        for path, title in titles.items()
        if "#" in title and path in permalinks
    }
    texts = dict(folder.texts)
    for path, text in folder.notes.items():
        text = splice(text, _rewrites(text, swaps))
        aliases = as_list(folder.properties[path].get("aliases"))
        if (title := titles.get(path)) and title not in (file_name(name_of(path)), *aliases):
            text = set_properties(text, {"aliases": [*aliases, title]})
        texts[path] = text
    return replace(folder, format="basic-memory", texts=texts, other_names=_names(titles, permalinks))


def _names(titles: dict[str, str], permalinks: dict[str, str]) -> dict[str, str]:
    """A permalink may be written without its first folders, of which the very first is the project."""
    names = {}
    for path, permalink in permalinks.items():
        parts = fold(permalink).split("/")
        names.update({"/".join(parts[start:]): path for start in range(1, len(parts))})
    names.update({fold(name): path for known in (titles, permalinks) for path, name in known.items()})
    return names | {f"memory://{name}": path for name, path in names.items()}


def _rewrites(text: str, swaps: dict[str, str]) -> list[Splice]:
    splices = []
    for mention in Body(text, read_frontmatter(text).body_start, UTC).mentions:
        if mention.markdown or mention.link.embed:
            continue
        start, link = mention.start, text[mention.start : mention.end]
        link = swaps.get(link, link)
        label = _LABEL.fullmatch(text, line_start(text, start), start)
        ends_item = _CONTEXT.fullmatch(text, mention.end, line_end(text, mention.end))
        if label and ends_item and mention.link.origin == "body" and any(map(str.isalnum, label[1])):
            # Without a space, the context would read as a Markdown link's destination.
            gap = " " if text.startswith("(", mention.end) else ""
            start, link = label.start(1), f"[{edge_type(label[1])}:: {link}]{gap}"
        splices.append((start, mention.end, link))
    return splices
