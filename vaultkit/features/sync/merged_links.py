"""Keeps the links that one device wrote leading to the files that the other one moved."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress

from msgspec import Struct

from vaultkit.notes.note import Link
from vaultkit.notes.relink import NewTarget, retarget, retarget_base, retarget_canvas, target_after_move
from vaultkit.notes.resolution import is_relative, name_key, resolve_link
from vaultkit.notes.text import decode, encode

_RETARGET = {"md": retarget, "canvas": retarget_canvas, "base": retarget_base}


class Names:
    """The files of one tree, as links find them."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_key: dict[str, list[str]] = defaultdict(list)
        for path in sorted(paths):
            self._by_key[name_key(path)].append(path)

    def like(self, path_or_link: str) -> list[str]:
        return self._by_key.get(name_key(path_or_link), [])


class Origin(Struct, frozen=True):
    """One side's version of a file. `moves` says where that side's files are after the merge."""

    path: str
    data: bytes
    names: Names
    moves: Mapping[str, str]


def holds_links(path: str) -> bool:
    return _kind(path) in _RETARGET


def relinked(path: str, data: bytes, origins: Iterable[Origin], names: Names) -> bytes:
    """The merged file, with each link leading where it did on the side that has it."""
    meanings: dict[str, set[str]] = defaultdict(set)
    relative: set[str] = set()
    for origin in origins:

        def note(link: Link, origin: Origin = origin) -> None:
            meant = link.target and resolve_link(link.target, origin.path, origin.names.like(link.target))
            if meant:
                meanings[link.target].add(origin.moves.get(meant, meant))
                if is_relative(link.target, origin.path, meant, usual=False):
                    relative.add(link.target)

        _retargeted(path, origin.data, note)

    def new_target(link: Link) -> str | None:
        meant = meanings.get(link.target, set())
        # If the sides mean two files by one text, a link that leads to either is left alone.
        if not meant or resolve_link(link.target, path, names.like(link.target)) in meant:
            return None
        wanted = min(meant)
        if wanted not in names.like(wanted):
            return None
        needs_path = _kind(path) == "canvas" and link.origin == "property"
        target = target_after_move(
            link, wanted, path, names.like(wanted), needs_path=needs_path, relative=link.target in relative
        )
        return target if needs_path or set(target).isdisjoint("#|[]") else None

    return _retargeted(path, data, new_target)


def _retargeted(path: str, data: bytes, new_target: NewTarget) -> bytes:
    with suppress(UnicodeDecodeError):
        text = decode(data)
        if (changed := _RETARGET[_kind(path)](text, new_target)) != text:
            return encode(changed, data)
    return data


def _kind(path: str) -> str:
    return path.lower().rpartition(".")[2]
