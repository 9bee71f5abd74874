"""Makes changes that were written against earlier files on today's, keeping what happened since.

An undo replays commits backwards; an approval replays a proposal.
"""

import posixpath
from collections.abc import Callable, Collection, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from vaultkit.core.transaction import Transaction
from vaultkit.core.view import View
from vaultkit.editing.renaming import move_notes, with_initiatives_renamed
from vaultkit.index.kinds import PARSED_KINDS, ending_of
from vaultkit.index.read.commits import commit_id
from vaultkit.index.read.history import first_named, version_of
from vaultkit.index.read.node import Node, name_of
from vaultkit.notes.note import Link
from vaultkit.notes.resolution import is_relative, name_key, resolve_link
from vaultkit.notes.text import decode, encode
from vaultkit.store import File


class Patch(Struct, frozen=True):
    """Turn `base` into `goal`. None is no file."""

    lineage: int | None
    base: File | None
    goal: File | None
    base_position: int  # whose names the links in `base` use
    goal_position: int
    moves: Mapping[str, str]  # the renames that go with it, from path to path; it may only follow them
    needs_repair: bool = False  # `goal` may link to a name that another of the patches takes away


class Outcome(Struct, frozen=True):
    today: File | None
    result: File | None
    exact: bool = True  # nothing had changed since, so `result` is right to the byte
    repair: bool = True  # only links follow a rename


class Conflict(Exception):
    """Its text says what stands in the way, as a clause."""


def outcomes(view: View, patches: Sequence[Patch], read: Callable[[str], bytes | None]) -> list[Outcome]:
    """What applying the patches in order would make of each file. Raises Conflict."""
    renamed = {each.lineage for each in patches if _renames(each.base, each.goal)}
    by_note: dict[object, Outcome] = {}
    for number, patch in enumerate(patches):
        note = patch.lineage or f"new {number}"
        if note not in by_note:
            today = _today(view, patch, read)
            by_note[note] = Outcome(today, today)
        by_note[note] = _applied(view, by_note[note], patch, renamed)
    for lineage, last in {patch.lineage: patch for patch in patches}.items():
        if last.needs_repair:
            by_note[lineage] = replace(by_note[lineage], exact=False)
    vacated = {each.today.path for each in by_note.values() if each.today}
    taken: set[str] = set()
    for path in (each.result.path for each in by_note.values() if each.result):
        if path in taken or (path not in vacated and read(path) is not None):
            raise Conflict(f"another file is now at {path}")
        taken.add(path)
    return list(by_note.values())


def stage(tx: Transaction, planned: Sequence[Outcome], *, since: int) -> None:
    """Links follow a renamed note, but not in files that are untouched since the position `since`."""
    moves = {}
    for each in planned:
        if each.today and not each.result:
            tx.write(each.today.path, None)
        elif each.today and each.result:
            if not each.repair:
                tx.write(each.today.path, each.result.data)
            if each.today.path != each.result.path:
                moves[each.today.path] = each.result.path
    in_order, swapped = _ordered(moves)
    for path in swapped:
        tx.write(path, None)
    move_notes(tx, in_order | swapped)
    everything = tx.view.but(hide=False)
    for path in list(tx.repairs):
        if (node := everything.file(path)) and node.first <= since:
            tx.write(path, tx.changes[path].before if path in tx.changes else tx.read(path))
    for each in planned:
        as_planned = each.exact or not each.today or each.today.path in swapped
        if each.result and as_planned and tx.read(each.result.path) != each.result.data:
            tx.write(each.result.path, each.result.data)


def file_of(view: View, node: Node) -> File:
    """A committed version, with what a filter such as git-crypt did to it undone."""
    return File(node.path, view.index.store.file_at(commit_id(view, node.first), node.path) or b"")


def is_link_repair(view: View, patch: Patch) -> bool:
    """Whether it changes only links, and each so that it leads where it led once the moves are made."""
    base, goal, moves = patch.base, patch.goal, patch.moves
    if not (moves and base and goal):
        return False
    rest, old_targets = _split_at_targets(view, _with_moved_hubs(view, base, moves))
    new_rest, new_targets = _split_at_targets(view, _with_moved_hubs(view, goal, moves))
    then = view.but(position=patch.base_position, hide=False)

    def follows(old: str, new: str) -> bool:
        if old == new or not (meant := then.follow(old, base.path)):
            return old == new
        candidates = {*(then.named(name_key(new)).keys() - moves.keys()), *moves.values()}
        return resolve_link(new, goal.path, list(candidates)) == moves.get(meant.path, meant.path)

    return rest == new_rest and all(map(follows, old_targets, new_targets))


def _today(view: View, patch: Patch, read: Callable[[str], bytes | None]) -> File | None:
    node = version_of(view, patch.lineage) if patch.lineage else patch.goal and view.file(patch.goal.path)
    data = read(node.path) if node else None
    return File(node.path, data) if node and data is not None else None


def _applied(view: View, so_far: Outcome, patch: Patch, renamed: Collection[int | None]) -> Outcome:
    now = so_far.result
    base = _with_todays_names(view, patch.base, patch.base_position, renamed)
    goal = _with_todays_names(view, patch.goal, patch.goal_position, renamed)
    if not (now and base and goal):
        if _same(now, goal):
            return so_far
        if _same(now, base) or _same(now, patch.base):
            return Outcome(so_far.today, goal, so_far.exact, repair=False)
        path = next(file.path for file in (now, base, goal) if file)
        raise Conflict(f"{path} has been {'changed' if now else 'removed'} since")
    path = _merged_path(base.path, now.path, goal.path)
    repair = is_link_repair(view, patch)
    if untouched := _same(now, base) or _same(now, patch.base):
        data = goal.data if now.data in (base.data, patch.base and patch.base.data) else _like(goal, now)
    else:
        data = now.data if repair or base.data == goal.data else _merged(base, now, goal)
    return Outcome(so_far.today, File(path, data), so_far.exact and untouched, so_far.repair and repair)


def _merged_path(base: str, now: str, goal: str) -> str:
    """A later move stands, and so does a later name, each by itself."""
    parts = zip(posixpath.split(base), posixpath.split(now), posixpath.split(goal), strict=True)
    return posixpath.join(*(wanted if today == then else today for then, today, wanted in parts))


def _same(file: File | None, stored: File | None) -> bool:
    """Git may store a file with other line endings than it has on disk."""
    if file and stored:
        return stored.data in (file.data, file.data.replace(b"\r\n", b"\n"))
    return file is stored


def _like(stored: File, file: File) -> bytes:
    text = _text(stored)
    return stored.data if text is None else encode(text, file.data)


def _merged(base: File, now: File, goal: File) -> bytes:
    from vaultkit.notes.merge import merge_texts

    texts = [text for file in (base, now, goal) if (text := _text(file)) is not None]
    if len(texts) == 3 and (merged := merge_texts(texts[0], texts[1], texts[2])).clean:
        return encode(merged.text, now.data)
    raise Conflict(f"{now.path} has been changed in the same place since")


def _with_todays_names(
    view: View, file: File | None, position: int, renamed: Collection[int | None]
) -> File | None:
    """The file with the link repairs that it would have had, for renames that the patches do not touch."""
    from vaultkit.notes.relink import target_after_move

    if file is None:
        return None
    then = view.but(position=position)

    def first_to_come(link: Link) -> Node | None:
        """What a link that led nowhere yet came to mean."""
        first = first_named(view, name_key(link.target), after=position)
        return view.but(position=first).follow(link.target, file.path) if first else None

    def new_target(link: Link) -> str | None:
        meant = (then.follow(link.target, file.path) or first_to_come(link)) if link.target else None
        today = version_of(view, meant.lineage) if meant and meant.lineage not in renamed else None
        if not (meant and today) or today.path == meant.path or view.follow(link.target, file.path) == today:
            return None
        usual = view.config.obsidian.links.format == "relative"
        relative = is_relative(link.target, file.path, meant.path, usual=usual)
        candidates = list(view.named(name_key(today.path)))
        return target_after_move(link, today.path, file.path, candidates, needs_path=False, relative=relative)

    return File(file.path, _retargeted(view, file, new_target))


def _with_moved_hubs(view: View, file: File, moves: Mapping[str, str]) -> File:
    """A plain name under `initiatives` follows its hub as a link does."""
    if view.index.rules.kind(file.path) != "note" or (text := _text(file)) is None:
        return file
    names = {name_key(path): name_of(new) for old, new in moves.items() for path in (new, old)}
    return File(file.path, encode(with_initiatives_renamed(text, names), file.data))


def _split_at_targets(view: View, file: File) -> tuple[bytes, list[str]]:
    """The file with one stand-in for every link's target, and the targets."""
    targets = []

    def stand_in(link: Link) -> str:
        targets.append(link.target)
        return "any"

    return _retargeted(view, file, stand_in), targets


def _retargeted(view: View, file: File, new_target: Callable[[Link], str | None]) -> bytes:
    from vaultkit.notes.relink import retarget, retarget_base, retarget_canvas

    kind, is_base = view.index.rules.kind(file.path), ending_of(file.path) == ".base"
    if not (kind in PARSED_KINDS or is_base) or (text := _text(file)) is None:
        return file.data
    change = retarget_base if is_base else retarget_canvas if kind == "canvas" else retarget
    changed = change(text, new_target)
    return file.data if changed == text else encode(changed, file.data)


def _text(file: File) -> str | None:
    try:
        return None if b"\0" in file.data else decode(file.data)
    except UnicodeDecodeError:
        return None


def _renames(before: File | None, after: File | None) -> bool:
    return bool(before and after and before.path != after.path)


def _ordered(moves: dict[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    """The moves in an order that finds each new path free, and those that swap places."""
    in_order, waiting = dict[str, str](), dict(moves)
    while free := [old for old, new in waiting.items() if new not in waiting]:
        in_order.update((old, waiting.pop(old)) for old in free)
    return in_order, waiting
