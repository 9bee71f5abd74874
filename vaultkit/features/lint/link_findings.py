"""What is wrong with links: broken and ambiguous ones, and notes that none reaches or leaves."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import accumulate

from vaultkit.core.view import View
from vaultkit.features.lint.findings import Flaw, Run, Suggestion, look_at
from vaultkit.index.read.initiatives import initiative_names, initiatives_of
from vaultkit.index.read.links import Links
from vaultkit.index.read.node import Node, name_of
from vaultkit.index.read.page import Page
from vaultkit.index.read.periodic_notes import periodic_note
from vaultkit.index.read.where import has_term, one_of, with_name
from vaultkit.notes.names import fold, legal_name
from vaultkit.notes.resolution import name_key

_FILE_ENDING = r"\.(?!md$)[a-z][a-z0-9]{1,5}$"
_DATE_PART = (
    r"\d+(?:st|nd|rd|th)?"
    r"|\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]*"
)
_PERIODS = ("@today", "@week", "@month", "@quarter")  # a year's name could be any number
_CONTEXT = 20  # characters either side of a link, which tell it from its repeats


def link_flaws(view: View, links: Links) -> Iterator[Flaw]:
    """One pass over every link. A template's links hold placeholders, so they are not judged."""
    sources = view.files(one_of("kind", "note", "canvas"), order="any")
    joined, reported = set[str](), set[tuple[str, str]]()
    for node in sources:
        for link in links.leaving(node):
            if other := link.linked_note:
                joined.update((node.path, other.path))
            is_sound = link.target is not None and not link.is_ambiguous
            if is_sound or link.type == "superseded_by" or (node.path, link.text) in reported:
                continue
            reported.add((node.path, link.text))
            if found := link.target:
                yield _ambiguous(node, link.line, link.text, found, [*view.named(link.key)])
            else:
                yield _broken(view, node, link.line, link.text, link.type)
    yield from _orphans(view, (node for node in sources if node.path not in joined))


def _orphans(view: View, unlinked: Iterable[Node]) -> Iterator[Flaw]:
    """Notes of an initiative, daily notes, conversations and records of state are found without a link."""
    hubs = {hub.path for name in initiative_names(view) if (hub := view.hub(name))}
    daily = _name_patterns(view, "@today")
    for node in unlinked:
        stands_alone = (
            node.type in ("handoff", "drift", "conversation")
            or node.path in hubs
            or _name_pattern(node.path) in daily
        )
        if node.kind == "note" and not stands_alone and not initiatives_of(view, node):
            yield Flaw("orphan", node, "no edge leads to it or from it", look_at(node))


def _name_patterns(view: View, *periods: str) -> set[str]:
    """Of the notes for these periods, such as "@today"."""
    notes = filter(None, (periodic_note(view, period) for period in periods))
    return {_name_pattern(note.path) for note in notes} - {""}


def _name_pattern(path: str) -> str:
    """Its name with 0 for each number and for each word for a day or a month. Empty if it has no number."""
    name = name_of(path)
    return re.sub(_DATE_PART, "0", name) if any(map(str.isdigit, name)) else ""


def _ambiguous(node: Node, line: int, target: str, found: Node, paths: list[str]) -> Flaw:
    """Spelling out where it leads would make a wrong guess permanent, if a nearer file may be meant."""
    folders = tuple(accumulate(f"{part}/" for part in node.path.split("/")[:-1]))

    def nearness(path: str) -> int:
        return sum(map(path.startswith, folders))

    detail = f"[[{target}]] fits {len(paths)} files, and leads to {found.path}"
    if nearness(nearest := max(sorted(paths), key=nearness)) > nearness(found.path):
        return Flaw(
            "ambiguous_link", node, f"{detail}, though {nearest} is nearer", look_at(node), line or None
        )
    return Flaw(
        "ambiguous_link", node, detail, partial(_relinking, node, line, target, found.path), line or None
    )


def _broken(view: View, node: Node, line: int, target: str, edge_type: str) -> Flaw:
    def meant() -> list[Node]:
        notes = one_of("kind", "note") & has_term("alias", target)
        return list(view.named(name_key(target)).values()) or view.files(notes, Page(2))

    near = view.remember(("meant", target), meant)
    relation = "has that name or alias" if near else "had that name"
    near = near or view.remember(("renamed", target), lambda: _once_named(view, target))
    detail = f"[[{target}]] leads nowhere"
    if len(near) == 1:
        detail += f"; {near[0].path} {relation}"
        relink = partial(_relinking, node, line, target, near[0].path)
        return Flaw("broken_link", node, detail, relink, line or None)
    # A plain note of that name would miss the period's folder and template, and stand beside the real one.
    periodic = view.remember("periodic names", lambda: _name_patterns(view, *_PERIODS))
    fix = look_at(node) if near or _name_pattern(target) in periodic else _creating(node, target, edge_type)
    return Flaw("broken_link", node, detail, fix, line or None)


def _once_named(view: View, name: str) -> list[Node]:
    """A file that is renamed outside Obsidian leaves its links behind."""
    bearers = {node.lineage: node for node in view.versions(with_name(name)) if node.lineage}
    return list(filter(None, map(view.counterpart, bearers.values())))


def _creating(node: Node, target: str, edge_type: str) -> Suggestion:
    """As Obsidian does when the link is clicked."""
    folder, _, name = target.removesuffix(".md").rpartition("/")
    if target.startswith("/") or re.search(_FILE_ENDING, fold(target)) or not _is_plain(folder):
        return look_at(node)
    if not any(map(str.isalnum, name)) or legal_name(name) != name:
        return look_at(node)
    place = {"folder": folder} if folder else {}
    kind = {"type": "initiative"} if edge_type == "initiatives" else {}
    return Run("note", {"name": name, "body": "", **place, **kind})


def _relinking(node: Node, line: int, target: str, path: str, view: View) -> Suggestion:
    """Spells the link out as a full path. It still reads as it did."""
    from rapidfuzz.distance import Postfix, Prefix

    from vaultkit.notes.relink import retarget

    def spelled(value: object) -> object:
        if isinstance(value, list):
            return [spelled(each) for each in value]
        if not isinstance(value, str):
            return value
        may_be_a_row = "|" in re.sub(r"\[\[.*?\]\]", "", value)
        bar = "\\|" if may_be_a_row else "|"
        bare = rf"(?<!!)\[\[({re.escape(target)}(?:#[^\]|]*)?)(?=\]\])"
        value = re.sub(bare, lambda link: link[0] + bar + link[1].replace("#", " > "), value)
        return retarget(value, lambda link: path.removesuffix(".md") if link.target == target else None)

    text, note = view.text(node), view.note(node)
    if node.kind != "note" or not 0 < line <= text.count("\n") + 1:
        return look_at(node)
    if line <= text.count("\n", 0, note.body_start):
        changed = {key: new for key, old in note.properties.items() if (new := spelled(old)) != old}
        return Run("revise", {"name": node.path, "properties": changed}) if changed else look_at(node)
    body, old = text[note.body_start :], text.split("\n")[line - 1].strip()
    new = str(spelled(old))
    start, end = (max(side.similarity(old, new) - _CONTEXT, 0) for side in (Prefix, Postfix))
    end = min(end, max(len(old) - start - 2 * _CONTEXT, 0))
    for before, after in ((old[start : len(old) - end], new[start : len(new) - end]), (old, new)):
        if before != after and body.count(before) == 1:
            return Run("edit", {"name": node.path, "old": before, "new": after})
    return look_at(node)


def _is_plain(folder: str) -> bool:
    return not folder or all(re.fullmatch(r"\w[\w ,()-]*(?<! )", part) for part in folder.split("/"))
