"""Recognises what a trash, an editor or a sync service has kept of a note."""

import re
from collections.abc import Iterable, Set
from datetime import UTC
from posixpath import dirname

from vaultkit.index.kinds import is_dotted
from vaultkit.index.read.node import name_of
from vaultkit.notes.frontmatter import read_frontmatter
from vaultkit.notes.names import CONFLICT_COPY, fold
from vaultkit.notes.parse import parse_note
from vaultkit.notes.resolution import name_key
from vaultkit.notes.text import clean
from vaultkit.store import File

# Name.md~, Name.md.bak, .Name.md.swp, #Name.md#, Name.md.~2~
_BACKUP = re.compile(r"[.#]?(.+\.md)(?:~|#|\.(?:bak|backup|old|orig|rej|save|tmp|sw[a-p]|un~|~?\d+~?)[.\d]*)")
# What a trash or a folder of versions adds to tell namesakes apart: a number or a time.
_NUMBERED = re.compile(r"[ ~_.-]\(?\d[\d ._-]*\)?(?=\.md$)")


def stands_for(path: str) -> str | None:
    """The folded path of the note that a backup or a conflicted copy is named after."""
    folder, slash, name = fold(path).rpartition("/")
    backup = _BACKUP.fullmatch(name)
    original = re.sub(CONFLICT_COPY, "", backup[1] if backup else name)
    return folder + slash + original if original != name else None


def names_of_stray(path: str) -> set[str]:
    """The folded names that a file which is kept out of sight may have had as a note."""
    original = stands_for(path)
    if not (original or is_dotted(path)):
        return set()
    name = (original or fold(path)).rpartition("/")[2]
    if not name.endswith(".md"):
        return set()
    cut = {name[:at] for at in range(1, len(name)) if _NUMBERED.match(name, at)}
    return {name.removesuffix(".md"), *cut}


class Copies:
    """Purging a file cannot be undone, so a name alone counts only where no other note can be meant."""

    def __init__(self, versions: Iterable[File], ids: Set[str], path: str, *, is_trashed: bool) -> None:
        """`path` is the note's last. `is_trashed`: it is gone, and no other note has had its name."""
        self._ids, self._path, self._is_trashed = ids, fold(path), is_trashed
        self._names: set[str] = set()
        self._lines: set[str] = set()
        self._with_properties: set[str] = set()
        for version in versions:
            self._names.add(fold(name_of(version.path)))
            self._lines |= _body_lines(text := _text(version))
            self._with_properties |= _lines(text)
        self.namesakes: set[str] = set()  # that were taken for other notes

    def __contains__(self, file: File) -> bool:
        names = names_of_stray(file.path)
        is_namesake = not names.isdisjoint(self._names)
        if not is_namesake and not (names and _is_in_trash(file.path)):
            return False
        text = _text(file)
        if self._ids and (id := parse_note(text, UTC).id):
            found = fold(id) in self._ids
        elif is_namesake:
            found = self._has_its_place(file.path) or self._share(text) >= 0.5 or self._is_dump(file, text)
        else:
            found = bool(_body_lines(text)) and _lines(text) <= self._with_properties
        if is_namesake and not found:
            self.namesakes.add(file.path)
        return found

    def _has_its_place(self, path: str) -> bool:
        is_in_its_stead = self._is_trashed and _is_in_trash(path) and name_key(path) == name_key(self._path)
        return is_in_its_stead or stands_for(path) == self._path

    def _share(self, text: str) -> float:
        """How much of the text stood in some version of the note."""
        lines = _body_lines(text)
        return sum(map(len, lines & self._lines)) / max(sum(map(len, lines)), 1)

    def _is_dump(self, file: File, text: str) -> bool:
        """An editor's swap or undo file has the lines between bytes of its own."""
        return b"\0" in file.data and 2 * sum(line in text for line in self._lines) > len(self._lines)


def _is_in_trash(path: str) -> bool:
    return fold(dirname(path)).startswith(".trash")


def _text(file: File) -> str:
    return clean(file.data.decode("utf-8-sig", errors="replace"))


def _body_lines(text: str) -> set[str]:
    return _lines(text[read_frontmatter(text).body_start :])


def _lines(text: str) -> set[str]:
    return {line.strip() for line in text.split("\n")} - {""}
