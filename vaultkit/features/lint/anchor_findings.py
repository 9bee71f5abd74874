"""Links that reach their file, but not the heading, block or view that they name."""

from collections.abc import Iterator

from vaultkit.core.view import View
from vaultkit.features.lint.base_findings import lacks_view
from vaultkit.features.lint.findings import Flaw, look_at
from vaultkit.index.kinds import ending_of
from vaultkit.index.read.node import Node
from vaultkit.index.read.where import marked, one_of
from vaultkit.notes.block_ids import block_ids
from vaultkit.notes.canvas import parse_canvas
from vaultkit.notes.parse import parse_note
from vaultkit.notes.sections import linked_heading


def anchor_flaws(view: View) -> Iterator[Flaw]:
    """Which part was meant is a guess, so the fix only shows the note."""
    for node in view.files(marked("anchors") & one_of("kind", "note", "canvas")):
        text, seen = view.text(node), set[tuple[str, str]]()
        for link in (parse_canvas(text) if node.kind == "canvas" else parse_note(text, view.zone)).links:
            if not link.subpath.strip("#") or (link.target, link.subpath) in seen:
                continue
            seen.add((link.target, link.subpath))
            target = view.follow(link.target, node.path)
            if target and (missing := _missing(view, target, link.subpath)):
                detail = f"[[{link.target}{link.subpath}]]: {target.path} has no such {missing}"
                yield Flaw("broken_anchor", node, detail, look_at(target), link.line or None)


def _missing(view: View, target: Node, subpath: str) -> str | None:
    from rapidfuzz import process

    if ending_of(target.path) == ".base":
        return "view" if lacks_view(view, target, subpath[1:]) else None
    if target.kind != "note" or view.is_unread(target):
        return None
    note = view.note(target)
    if subpath.startswith("#[^"):
        return None if f"{subpath[1:]}:" in view.text(target) else "footnote"
    if subpath.startswith("#^"):
        ids = view.remember(("blocks", target.version), lambda: block_ids(view.text(target), note.body_start))
        # Excalidraw names parts of a drawing as in #^group=id.
        return None if subpath[2:].lower() in ids or "=" in subpath else "block"
    if linked_heading(note.headings, subpath) is not None:
        return None
    titles = [each.text for each in note.headings]
    near = process.extractOne(subpath.rpartition("#")[2], titles, processor=str.lower, score_cutoff=80)
    return f'heading; "{near[0][:80]}" is close' if near else "heading"
