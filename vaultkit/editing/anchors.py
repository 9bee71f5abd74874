"""Stages a note's new text, and keeps the links to its headings and blocks leading there."""

from vaultkit.core.transaction import Transaction
from vaultkit.index.read.edges import links_to
from vaultkit.notes.note import Link
from vaultkit.notes.relink import reanchor, reanchor_canvas
from vaultkit.notes.renamed_parts import RenamedParts


def rewrite_note(tx: Transaction, path: str, text: str) -> None:
    parts, view = RenamedParts(tx.text(path), text), tx.view.but(hide=False)
    tx.write(path, text)
    if not parts.may_break_links or not (node := view.file(path)):
        return
    sources = {path, *(link.source.path for link in links_to(view, node))}
    dangling: dict[str, None] = {}
    for source in sorted(sources - tx.store.ignored(sources)):

        def new_anchor(link: Link, source: str = source) -> str | None:
            if not (meant := view.follow(link.target, source)) or meant.path != path:
                return None
            anchor = parts.follow(link.subpath)
            if anchor is None and tx.view.file(source):
                dangling[f"{link.subpath} in {source}"] = None
            return anchor

        if tx.read(source) is not None:
            old = tx.text(source)
            new = (reanchor_canvas if view.index.rules.kind(source) == "canvas" else reanchor)(
                old, new_anchor
            )
            if new != old:
                tx.repair(source, new)
    if dangling:
        more = ", …" if len(dangling) > 10 else ""
        tx.notices.append(f"Links to parts that are gone now dangle: {', '.join(list(dangling)[:10])}{more}")
