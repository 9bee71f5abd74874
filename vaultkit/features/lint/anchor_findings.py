"""Links that reach their file, but not the heading, block or view that they name."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from vaultkit.core.view import View
from vaultkit.features.lint.base_findings import lacks_view
from vaultkit.features.lint.findings import Flaw, look_at
from vaultkit.index.kinds import ending_of
from vaultkit.index.read.links import Links
from vaultkit.index.read.node import Node
from vaultkit.index.read.records import written_links
from vaultkit.index.read.where import marked, one_of
from vaultkit.notes.block_ids import block_ids
from vaultkit.notes.sections import linked_heading


def anchor_flaws(view: View, links: Links) -> Iterator[Flaw]:
    """Which part was meant is a guess, so the fix only shows the note."""
    anchored = [*_anchored(view, links)]
    wanted = defaultdict[Node, set[str]](set)
    for *_, subpath, target in anchored:
        wanted[target].add(subpath)
    missing = {target: dict(_missing(view, target, subpaths)) for target, subpaths in wanted.items()}
    for node, line, text, subpath, target in anchored:
        if part := missing[target].get(subpath):
            detail = f"[[{text}{subpath}]]: {target.path} has no such {part}"
            yield Flaw("broken_anchor", node, detail, look_at(target), line or None)


def _anchored(view: View, links: Links) -> Iterator[tuple[Node, int, str, str, Node]]:
    """The source, line, text, subpath and target of each link to a part, without a note's repeats."""
    for node in view.files(marked("anchors") & one_of("kind", "note", "canvas")):
        lines: dict[tuple[str, str], int] = {}
        for link in written_links(view, node):
            if link.subpath.strip("#"):
                lines.setdefault((link.target, link.subpath), link.line)
        for (text, subpath), line in lines.items():
            if target := links.follow(text, node):
                yield node, line, text, subpath, target


def _missing(view: View, target: Node, subpaths: Collection[str]) -> Iterator[tuple[str, str]]:
    """Those that the file lacks, each with the kind of part that it names."""
    from rapidfuzz import process

    if ending_of(target.path) == ".base":
        yield from ((each, "view") for each in subpaths if lacks_view(view, target, each[1:]))
        return
    if target.kind != "note" or view.is_unread(target):
        return
    note = view.note(target)
    text = view.text(target) if any(each.startswith(("#[^", "#^")) for each in subpaths) else ""
    ids = block_ids(text, note.body_start)
    for subpath in subpaths:
        if subpath.startswith("#[^"):
            if f"{subpath[1:]}:" not in text:
                yield subpath, "footnote"
        elif subpath.startswith("#^"):
            # Excalidraw names parts of a drawing as in #^group=id.
            if subpath[2:].lower() not in ids and "=" not in subpath:
                yield subpath, "block"
        elif linked_heading(note.headings, subpath) is None:
            titles = [each.text for each in note.headings]
            near = process.extractOne(
                subpath.rpartition("#")[2], titles, processor=str.lower, score_cutoff=80
            )
            yield subpath, f'heading; "{near[0][:80]}" is close' if near else "heading"
