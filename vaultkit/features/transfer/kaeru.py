"""A kaeru export: `<tier>/<type>/<slug>.md`, with edges listed at the end of each note."""

import re
from datetime import UTC
from itertools import pairwise
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from vaultkit.features.transfer.bundle import Bundle, as_list, edge_type, malformed
from vaultkit.index.read.node import name_of
from vaultkit.notes.blocks import scan_blocks
from vaultkit.notes.frontmatter import read_frontmatter
from vaultkit.notes.identity import is_uuid
from vaultkit.notes.links import whole_link
from vaultkit.notes.names import fold
from vaultkit.notes.note import TIERS
from vaultkit.notes.parse import parse_note
from vaultkit.notes.properties import set_properties
from vaultkit.notes.resolution import link_text, name_key
from vaultkit.notes.times import read_time, short_time

_REPORTS = ("readme.md", "index.md", "log.md")
_SIDES = ("outgoing", "incoming")
_TITLE = re.compile(r"\s*+#[ \t]++(.+)")
_LISTS_AT_END = re.compile(
    r"(?im)^## (?:outgoing|incoming)\s++(?=### )(?:(?:## incoming|### .++|[-*+] \[\[.++)\s*+)++\Z"
)
_STATE_TAG = re.compile(r"(status|due):\s*(\S.*)", re.IGNORECASE)


class _Page(Struct, frozen=True):
    head: str
    title: str
    body: str
    edges: dict[str, list[tuple[str, str]]]  # by side: the type and the other note's slug


def recognises(folder: Bundle) -> bool:
    notes = [path for path in folder.notes if fold(path) not in _REPORTS]
    return 2 * sum(_is_node(folder, path) for path in notes) > len(notes)


def convert(folder: Bundle, source: Path) -> Bundle:
    reports = dict.fromkeys((path for path in folder.notes if fold(path) in _REPORTS), "a report of kaeru's")
    pages = {path: _page(path, text) for path, text in folder.notes.items() if _is_node(folder, path)}
    leftovers = _leftovers(folder, pages, source)
    texts = {path: text for path, text in folder.texts.items() if path not in reports}
    for path, page in pages.items():
        written = folder.properties[path]
        changes = {"initiatives": None, **_state(as_list(written.get("tags")))}
        if page.title and page.title != name_of(path):
            changes["aliases"] = [*as_list(written.get("aliases")), page.title]
        if path in leftovers:
            changes["id"] = None
        changes |= _edges(folder, pages, leftovers, path)
        texts[path] = set_properties(page.head + page.body, changes)
    return replace(
        folder,
        format="kaeru",
        texts=texts,
        initiatives={path: list(parse_note(page.head, UTC).initiatives) for path, page in pages.items()},
        skipped=folder.skipped | reports,
        notices=tuple(
            f"{old} has the id of {new} and looks like an earlier export's, so it goes without the id."
            for old, new in leftovers.items()
        ),
    )


def _is_node(folder: Bundle, path: str) -> bool:
    parts = fold(path).split("/")
    return len(parts) == 3 and parts[0] in TIERS and {"id", "tier"} <= folder.properties[path].keys()


def _page(path: str, text: str) -> _Page:
    start = read_frontmatter(text).body_start
    headings, end = scan_blocks(text, start)[1], len(text)
    # The body may have sections of its own, so only the last two can be the lists.
    sections = [(each, after) for each, after in pairwise([*headings, *headings[-1:]]) if each.level <= 2]
    for side in reversed(_SIDES):
        if sections and fold(sections[-1][0].text) == side and sections[-1][1].level == 3:
            end = sections.pop()[0].start
    # A code fence or a comment that the body leaves open hides their headings.
    if lists := _LISTS_AT_END.search(text, start):
        end = min(end, lists.start())
    title = _TITLE.match(text, start, end)
    body = text[title.end() if title else start : end].strip("\n")
    edges = _listed_edges(path, text[end:], text.count("\n", 0, end) + 1)
    return _Page(text[:start], title[1].strip() if title else "", f"{body}\n" if body else "", edges)


def _listed_edges(path: str, lists: str, first_line: int) -> dict[str, list[tuple[str, str]]]:
    edges: dict[str, list[tuple[str, str]]] = {side: [] for side in _SIDES}
    side = kind = ""
    for number, line in enumerate(lists.split("\n"), first_line):
        marker, _, rest = line.strip().partition(" ")
        if marker == "##" and fold(rest.strip()) in _SIDES:
            side = fold(rest.strip())
        elif marker == "###":
            kind = edge_type(rest)
        elif marker in ("-", "*", "+") and side and (mention := whole_link(rest)):
            edges[side].append((kind, mention.link.target))
        elif marker:
            raise malformed([(path, number, 'a list of edges holds only "### type" and "- [[note]]" lines')])
    return edges


def _state(tags: list[object]) -> dict[str, object]:
    """`status` and `due` as properties, and the tags that are left."""
    found = {tag: state for tag in map(str, tags) if (state := _STATE_TAG.fullmatch(tag))}
    changes: dict[str, object] = {fold(state[1]): state[2].strip() for state in found.values()}
    if "status" in changes:
        changes["status"] = fold(str(changes["status"]))
    if "due" in changes:
        changes["due"] = _plain_date(str(changes["due"]))
    return changes | {"tags": [tag for tag in tags if str(tag) not in found] or None} if found else {}


def _plain_date(written: str) -> str:
    """Obsidian reads one spelling of a date. Anything else stays as it is written."""
    try:
        plain = short_time(read_time(written, UTC), UTC)
    except ValueError:
        return written
    return written if "T" in plain or ":" in written else plain


def _leftovers(folder: Bundle, pages: dict[str, _Page], source: Path) -> dict[str, str]:
    """An export overwrites but never removes. Maps each stale twin to the file written last."""
    twins: dict[str, list[str]] = {}
    for path in pages:
        if is_uuid(id := folder.properties[path]["id"]):
            twins.setdefault(fold(str(id)), []).append(path)
    index = next((text for path, text in folder.notes.items() if fold(path) == "index.md"), "")
    listed = {name_key(link.target) for link in parse_note(index, UTC).links}
    leftovers = {}
    for paths in (paths for paths in twins.values() if len(paths) > 1):
        *old, new = sorted(
            paths, key=lambda path: (name_key(path) in listed, (source / path).stat().st_mtime)
        )
        leftovers.update(dict.fromkeys(old, new))
    return leftovers


def _edges(
    folder: Bundle, pages: dict[str, _Page], leftovers: dict[str, str], path: str
) -> dict[str, list[str]]:
    links: dict[str, dict[str, None]] = {}
    for kind, slug in pages[path].edges["outgoing"]:
        meant = [each for each in folder.by_key.get(name_key(slug), ()) if each in pages and each != path]
        if len(meant) > 1:
            meant = [each for each in meant if _lists_incoming(pages[each], kind, path)]
        meant = [leftovers.get(each, each) for each in meant]
        texts = [link_text(each, path, folder.by_key[name_key(each)]) for each in meant]
        links.setdefault(kind, {}).update(dict.fromkeys(f"[[{text}]]" for text in texts or [slug]))
    return {kind: list(each) for kind, each in links.items()}


def _lists_incoming(page: _Page, kind: str, source: str) -> bool:
    return (kind, name_key(source)) in ((each, name_key(slug)) for each, slug in page.edges["incoming"])
