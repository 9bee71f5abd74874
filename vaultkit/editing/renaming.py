"""Stages a move, and keeps every link leading where it led."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC

from vaultkit.core.transaction import Transaction
from vaultkit.editing.linking import BY_NAME, link_to
from vaultkit.errors import VaultError
from vaultkit.index.kinds import PARSED_KINDS
from vaultkit.index.read.edges import links_to
from vaultkit.index.read.node import name_of
from vaultkit.index.read.page import Page
from vaultkit.index.read.where import has_term, in_folder, one_of, path_ends_with
from vaultkit.notes.names import fold
from vaultkit.notes.note import Link
from vaultkit.notes.parse import parse_note
from vaultkit.notes.properties import set_properties
from vaultkit.notes.relink import retarget, retarget_base, retarget_canvas, retarget_from, target_after_move
from vaultkit.notes.resolution import is_relative, name_key, resolve_link
from vaultkit.notes.text import decode


def move_notes(tx: Transaction, moves: dict[str, str]) -> None:
    """`moves` maps old paths to new ones."""
    moves = {old: new for old, new in moves.items() if old != new}
    view = tx.view.but(hide=False)
    sources = set(moves)
    for old, new in moves.items():
        tx.move(old, new)
        # The new path may also attract links that lead to another note of that name.
        for node in filter(None, (view.file(old), *view.named(name_key(new)).values())):
            sources.update(link.source.path for link in links_to(view, node))
    ignored = tx.store.ignored(sources)
    for source in sorted(sources - ignored):
        _repair_links(tx, source, moves)
    if ignored and not tx.view.hide:
        tx.notices.append(f"Links in git-ignored notes were left alone: {', '.join(sorted(ignored)[:10])}")
    _repair_bases(tx, moves)
    _repair_from_paths(tx, moves)
    for old, new in moves.items():
        if name_key(old) != name_key(new) and not tx.paths_named(name_key(old)):
            for member in view.files(has_term("initiative", name_key(old))):
                if not tx.store.is_ignored(member.path):
                    _repair_plain_initiative(tx, moves.get(member.path, member.path), old, new)


def _repair_links(tx: Transaction, source: str, moves: dict[str, str]) -> None:
    view, moved_to = tx.view.but(hide=False), moves.get(source, source)
    is_canvas = view.index.rules.kind(source) == "canvas"
    prefers_relative = view.config.obsidian.links.format == "relative"
    if source in moves and view.index.rules.kind(source) not in PARSED_KINDS:
        return
    if tx.read(moved_to) is None or (source in moves and (node := view.file(source)) and not view.text(node)):
        return

    def new_target(link: Link) -> str | None:
        if not link.target or not (meant := view.follow(link.target, source)):
            return None
        wanted = moves.get(meant.path, meant.path)
        candidates = tx.paths_named(name_key(wanted))
        needs_path = is_canvas and link.origin == "property"
        # Rewriting such a link for its form alone would show that the hidden note exists.
        usual = prefers_relative and not _is_hidden_from(tx, source, meant.path)
        relative = is_relative(link.target, source, meant.path, usual=usual and link.edge_type not in BY_NAME)
        still_leads_there = (
            name_key(link.target) == name_key(wanted)
            and resolve_link(link.target, moved_to, candidates) == wanted
            # Obsidian would find it by its name, but other programs take the way as it is written.
            and (not (relative and usual) or is_relative(link.target, moved_to, wanted, usual=True))
        )
        if still_leads_there and not (needs_path and wanted != meant.path):
            return None
        _require_no_leak(tx, link, source, meant.path)
        target = target_after_move(
            link, wanted, moved_to, candidates, needs_path=needs_path, relative=relative
        )
        # link_to refuses a name that no link can spell.
        return target if needs_path or set(target).isdisjoint("#|[]") else link_to(tx, wanted, moved_to)[2:-2]

    text = tx.text(moved_to)
    if (repaired := (retarget_canvas if is_canvas else retarget)(text, new_target)) != text:
        tx.repair(moved_to, repaired)


def _repair_bases(tx: Transaction, moves: dict[str, str]) -> None:
    view = tx.view.but(hide=False)
    bases = {node.path for node in view.files(one_of("kind", "attachment") & path_ends_with(".base"))}
    for base in sorted(bases - tx.store.ignored(bases)):

        def new_target(link: Link, base: str = base) -> str | None:
            if not link.target or not (meant := view.follow(link.target, base)):
                return None
            wanted, moved_to = moves.get(meant.path, meant.path), moves.get(base, base)
            if resolve_link(link.target, moved_to, tx.paths_named(name_key(link.target))) == wanted:
                return None
            _require_no_leak(tx, link, base, meant.path)
            return link_to(tx, wanted, moved_to)[2:-2]

        with suppress(UnicodeDecodeError):
            text = decode(tx.read(moves.get(base, base)) or b"")
            if (changed := retarget_base(text, new_target)) != text:
                tx.repair(moves.get(base, base), changed)


def _repair_from_paths(tx: Transaction, moves: dict[str, str]) -> None:
    """To Dataview, a path without ".md" is a folder if there is one."""
    view = tx.view.but(hide=False)
    notes = {fold(old): old for old in moves if view.index.rules.kind(old) == "note"}

    def is_folder(path: str) -> bool:
        return bool(view.files(in_folder(path) & one_of("kind", "note"), Page(1)))

    def has_twin(path: str) -> bool:
        return sum(fold(each) == fold(path) for each in view.named(name_key(path))) > 1

    def new_path(written: str) -> str | None:
        old = notes.get(fold(written)) or notes.get(fold(f"{written}.md"))
        if not old or is_folder(written) or has_twin(old):
            return None
        stem = moves[old][:-3]
        is_taken = is_folder(stem) or any(fold(each).startswith(fold(f"{stem}/")) for each in moves.values())
        return moves[old] if is_taken or fold(written) == fold(old) else stem

    terms = (has_term("from", path) for old in notes for path in (old, old[:-3]))
    sources = {node.path for term in terms for node in view.files(term)}
    for source in sorted(moves.get(each, each) for each in sources - tx.store.ignored(sources)):
        text = "" if tx.read(source) is None else tx.text(source)
        if (repaired := retarget_from(text, new_path)) != text:
            tx.repair(source, repaired)


def _is_hidden_from(tx: Transaction, source: str, target: str) -> bool:
    """Whether the caller can read `source` but not `target`."""
    return tx.view.file(source) is not None and tx.view.file(target) is None


def _require_no_leak(tx: Transaction, link: Link, source: str, target: str) -> None:
    """A repair must not write out the folder of a hidden note, unless the link shows it already."""
    is_whole_path = fold(target) in (fold(link.target.lstrip("/") + ending) for ending in ("", ".md"))
    shows_folder = is_whole_path or is_relative(link.target, source, target, usual=False)
    if not shows_folder and _is_hidden_from(tx, source, target):
        message = f"This would change where a link in {source} leads. Choose another name or folder."
        raise VaultError("forbidden", message)


def _repair_plain_initiative(tx: Transaction, member: str, old: str, new: str) -> None:
    text = tx.text(member)
    if (repaired := with_initiatives_renamed(text, {name_key(old): name_of(new)})) != text:
        tx.repair(member, repaired)


def with_initiatives_renamed(text: str, names: Mapping[str, str]) -> str:
    """For initiatives that a note names without a link. `names` has the new ones by name key."""

    def renamed(value: object) -> object:
        return names.get(name_key(value), value) if isinstance(value, str) else value

    for key, value in parse_note(text, UTC).properties.items():
        if key.lower() == "initiatives":
            wanted = [renamed(each) for each in value] if isinstance(value, list) else renamed(value)
            if wanted != value:
                text = set_properties(text, {key: wanted})
    return text
