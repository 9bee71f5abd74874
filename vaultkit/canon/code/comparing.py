"""Compares a pin with the working tree: where its file is now, whether it has changed, and by how much."""

import time
from math import inf
from typing import Any, Literal

from msgspec import Struct

from vaultkit.canon.code.checkout import Stamp
from vaultkit.canon.code.pins import Pin, hash_of
from vaultkit.canon.code.project import Project

# A file saved twice within one tick of the file system's clock can keep its stamp.
_TICK_SECONDS = 2
# No stamp says that a missing file has turned up under another name.
_GONE_SECONDS = 5
_MOST_RENAMES = 20
_MOST_NEW_FILES = 200
_MOST_VERSIONS = 30


class Found(Struct, frozen=True):
    state: Literal["holds", "changed", "gone"]
    path: str | None  # where the file is now
    hash: str  # of the pinned part as it is now


class _Kept(Struct, frozen=True):
    found: Found
    stamps: tuple[tuple[str, Stamp], ...]
    until: float


def look_up(project: Project, pin: Pin, commit: str) -> Found:
    """While git's state and the file's stamp stay the same, this costs one look at that stamp."""
    kept: dict[tuple[Pin, str], _Kept] = project.checkout.remember(project.rights, dict)
    if (last := kept.get((pin, commit))) and time.time() < last.until:
        for path, stamp in last.stamps:
            if project.stamp(path) != stamp:
                break
        else:
            return last.found
    now, before = time.time(), project.stamp(pin.path)
    data = project.read(pin.path)
    place = pin.path if data is not None else _renamed(project, pin, commit)
    stamps = {pin.path: before}
    if place and data is None:
        stamps[place] = project.stamp(place)
        data = project.read(place)
    part = pin.part_of(data)
    if part is None:
        found = Found("gone", place, "")
    else:
        found = Found("holds" if pin.fits(part) else "changed", place, hash_of(part))
    if all(stamp is None or abs(now - stamp[0] / 1e9) > _TICK_SECONDS for stamp in stamps.values()):
        kept[pin, commit] = _Kept(found, tuple(stamps.items()), inf if place else now + _GONE_SECONDS)
    return found


def extent(project: Project, pin: Pin, commit: str, found: Found) -> dict[str, Any]:
    """Of a change: `since` which commit, and the lines `added` and `removed`, as far as git knows.

    It is `exact` if a commit holds what was pinned, and else measured from the commit of that time.
    """

    def measured() -> dict[str, Any]:
        from rapidfuzz.distance import LCSseq

        since, old, exact = _as_pinned(project, pin, commit)
        new = pin.part_of(project.read(found.path or pin.path))
        if old is None or new is None or b"\0" in old or b"\0" in new or (old == new and not exact):
            return {"since": since, "exact": exact}
        before, after = old.splitlines(), new.splitlines()
        same = LCSseq.similarity(before, after)
        return {"since": since, "exact": exact, "added": len(after) - same, "removed": len(before) - same}

    return project.checkout.remember(("extent", pin, commit, found), measured)


def _as_pinned(project: Project, pin: Pin, commit: str) -> tuple[str, bytes | None, bool]:
    """A note is often written before the code that it describes is committed."""
    checkout, path = project.checkout, project.allowed(pin.path)
    base = commit if checkout.has(commit) else None
    then = pin.part_of(checkout.contents(path, [base])[0]) if base else None
    if pin.fits(then):
        return commit, then, True
    later = checkout.commits_touching(path, base, _MOST_VERSIONS)
    for each, data in zip(later, checkout.contents(path, later), strict=True):
        if pin.fits(part := pin.part_of(data)):
            return each, part, True
    return commit, then, False


def _renamed(project: Project, pin: Pin, commit: str) -> str | None:
    """Follows the commits that moved it, and then a move that is not committed."""
    checkout = project.checkout
    path = start = project.allowed(pin.path)
    for _ in range(_MOST_RENAMES):
        if not (moved := checkout.last_rename(path)) or not project.may_read(moved):
            break
        if project.stamp(path := moved):
            return path
    # This branch may still have the name from before the note was written.
    moved = checkout.changed_since(commit).get(start) if checkout.has(commit) else None
    if moved and project.may_read(moved) and project.stamp(moved):
        return moved
    return _moved_by_hand(project, pin, path)


def _moved_by_hand(project: Project, pin: Pin, path: str) -> str | None:
    """The new file that is most like it, if at least half of its lines are the same, as git reckons."""
    new = [each for each, how in project.uncommitted.items() if how[0] in "?A" and project.stamp(each)]
    new.sort(key=lambda each: each.rpartition("/")[2] != path.rpartition("/")[2])
    new = [each for each in new[:_MOST_NEW_FILES] if (project.stamp(each) or (0, 0, 0))[2] < 1 << 20]
    if not new:
        return None
    from rapidfuzz.distance import Indel

    old = project.checkout.contents(path, ["HEAD"])[0] if path in project.uncommitted else None

    def likeness(other: str) -> float:
        data = (project.checkout.root / other).read_bytes() if _is_plain_file(project, other) else b""
        if pin.hash and data and pin.fits(pin.part_of(data)):
            return 1
        return Indel.normalized_similarity(old.splitlines(), data.splitlines()) if old else 0

    ranked = sorted(((likeness(each), each) for each in new), key=lambda pair: -pair[0])
    return next((each for score, each in ranked if score >= 0.5 and project.may_read(each)), None)


def _is_plain_file(project: Project, path: str) -> bool:
    file = project.checkout.root / path
    return file.is_file() and not file.is_symlink()
