"""Stage: the changes of a write, held in memory until its Transaction commits them."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha256

from vaultkit.config import MAX_FILE_BYTES
from vaultkit.core.caller import Caller
from vaultkit.core.lookup import ANY_FILE, resolve
from vaultkit.core.view import View
from vaultkit.errors import VaultError
from vaultkit.index.kinds import is_dotted
from vaultkit.notes.note import Note
from vaultkit.notes.resolution import name_key
from vaultkit.notes.text import decode, encode
from vaultkit.store import Change

UNNAMED = "A note that links here"


class Stage:
    """Files are named by path. `view` stays the state before; `pending()` is the state after."""

    def __init__(self, view: View, caller: Caller, verb: str, why: str = "") -> None:
        self.view, self.caller, self.verb, self.why = view, caller, verb, why
        self.store = view.index.store
        self.renamed: dict[str, str] = {}
        self.repairs: set[str] = set()  # changed only so that their links still lead where they did
        self.notices: list[str] = []
        self._follows: dict[tuple[str, str], None] = {}
        self._before: dict[str, bytes | None] = {}
        self._after: dict[str, bytes | None] = {}
        self._staged_by_key: dict[str, set[str]] = {}

    @property
    def changes(self) -> dict[str, Change]:
        before = self._before
        return {
            path: Change(before[path], after) for path, after in self._after.items() if after != before[path]
        }

    def read(self, path: str) -> bytes | None:
        if path not in self._before:
            self._before[path] = self._load(path)
        return self._after.get(path, self._before[path])

    def text(self, path: str) -> str:
        if (data := self.read(path)) is None:
            raise VaultError(
                "stale", f"{self._shown(path)} has just been moved or removed. Look it up again."
            )
        try:
            return decode(data)
        except UnicodeDecodeError as error:
            raise VaultError(
                "format", f"{self._shown(path)} is not UTF-8, so it is left alone. Save it as UTF-8."
            ) from error

    def note(self, path: str) -> Note:
        from vaultkit.notes.parse import parse_note

        return parse_note(self.text(path), self.view.zone)

    def paths_named(self, key: str) -> list[str]:
        """The files that will have this name key, hidden ones too: a link must hold for every reader."""
        known = self.view.but(hide=False).named(key).keys() | self._staged_by_key.get(key, set())
        return sorted(path for path in known if self._after.get(path, b"") is not None)

    def expect(self, name: str, hash: str) -> None:
        path = resolve(self.view, name, ANY_FILE).path
        actual = sha256(self.read(path) or b"").hexdigest()
        if len(hash.strip()) < 8 or not actual.startswith(hash.strip().lower()):
            raise VaultError("stale", f"{path} has changed since it had that hash. Read it again with at.")

    def write(self, path: str, content: str | bytes | None) -> None:
        """Text keeps the file's BOM and line endings. None removes the file."""
        present = self.read(path)
        data = encode(content, present) if isinstance(content, str) else content
        if data and len(data) > MAX_FILE_BYTES:
            raise _too_large(path)
        self._after[path] = data
        self._staged_by_key.setdefault(name_key(path), set()).add(path)
        self.repairs.discard(path)

    def repair(self, path: str, text: str) -> None:
        untouched = path not in self._after or path in self.repairs
        self.write(path, text)
        if untouched:
            self.repairs.add(path)

    def set_properties(self, path: str, properties: Mapping[str, object]) -> None:
        """None removes one."""
        from vaultkit.notes.properties import set_properties

        text = self.text(path)
        try:
            self.write(path, set_properties(text, properties))
        except VaultError as error:
            raise VaultError(error.code, f"{path}: {error}") from error

    def move(self, old: str, new: str) -> None:
        if self.read(new) is not None:
            raise VaultError("exists", f"{new} exists already. Choose another name.")
        self.write(new, self.read(old))
        self.write(old, None)
        self.renamed[old] = new

    def derive(self, path: str, source: str) -> None:
        """The new note is made from `source`, so whatever restricts that, now or later, restricts it too."""
        for origin in (source, self.view.index.access.origin(source)):
            self._follows[origin, path] = None

    def take_over(self, later: "Stage") -> None:
        """Adds the changes of a stage whose state before is this one's state after."""
        for path, change in later.changes.items():
            is_repair = path in later.repairs and (path in self.repairs or path not in self._after)
            self.write(path, change.after)
            if is_repair:
                self.repairs.add(path)
        first_path = {new: old for old, new in self.renamed.items()}
        self._take_over_origins(later, first_path)
        self._take_over_renames(later, first_path)

    @contextmanager
    def pending(self) -> Iterator[View]:
        """The vault as it will be, but for full-text search. Use no other view meanwhile."""
        with self.view.index.supposing({path: change.after for path, change in self.changes.items()}):
            yield self.view.but()

    def _load(self, path: str) -> bytes | None:
        """The file's state before."""
        require_inside(path)
        stamp = self.store.stamp(path)
        if stamp and stamp[0] > MAX_FILE_BYTES:
            raise _too_large(path)
        return self.store.read(path) if stamp else None

    def _take_over_origins(self, later: "Stage", first_path: Mapping[str, str]) -> None:
        for source, made in later._follows:
            self.derive(made, first_path.get(source, source))
            # What restricts a note that was made here restricts what is made from it later.
            self._follows |= {(origin, made): None for origin, each in self._follows if each == source}
        moved = ((origin, later.renamed.get(made, made)) for origin, made in self._follows)
        self._follows = {(origin, made): None for origin, made in moved if self.read(made) is not None}

    def _take_over_renames(self, later: "Stage", first_path: Mapping[str, str]) -> None:
        """Two renames of a note are one. There is none of a note that is new, gone, or back where it was."""
        for old, new in later.renamed.items():
            if old in first_path:
                self.renamed[first_path[old]] = new
            elif old not in self.renamed and self._before[old] is not None:
                self.renamed[old] = new
        self.renamed = {
            old: new for old, new in self.renamed.items() if old != new and self.read(new) is not None
        }

    def _shown(self, path: str) -> str:
        return path if self._may_be_named(path) else UNNAMED

    def _may_be_named(self, path: str) -> bool:
        return not (self.view.hide and self.view.index.access.level(path) == "hidden")


def require_inside(path: str) -> None:
    parts = path.replace("\\", "/").split("/")
    if ".." in parts or "" in parts or os.path.splitdrive(path)[0]:
        raise VaultError("forbidden", f'"{path[:200]}" is outside the vault. Give a path within it.')
    if is_dotted(path):
        raise VaultError("forbidden", f'"{path[:200]}" is in a dot-folder, which holds no notes.')


def _too_large(path: str) -> VaultError:
    return VaultError("limit", f"{path} is over the limit of {MAX_FILE_BYTES >> 20} MB for a note. Split it.")
