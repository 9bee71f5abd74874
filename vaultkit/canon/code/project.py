"""Project: a working tree as one call may read it. Every read of a project's file passes its guard."""

import os
from functools import cache, cached_property
from pathlib import Path

from vaultkit.canon.code.checkout import Checkout, Stamp, stamp_of
from vaultkit.errors import VaultError

_MOST_BYTES = 64 << 20


class Project:
    def __init__(
        self, checkout: Checkout, folder: Path, off_limits: tuple[Path, ...], *, agent: bool
    ) -> None:
        """Only what lies in `folder` is read. `off_limits` is a vault with hidden notes, and its copy."""
        self.checkout, self.folder, self.off_limits, self._agent = checkout, folder, off_limits, agent
        # A key for caches, so that no caller gets what was read with another's rights.
        self.rights = repr((folder, off_limits, agent))
        self._root = str(checkout.root)
        self._stamps: dict[str, Stamp] = {}
        self._is_ignored = cache(checkout.is_ignored)

    def stamp(self, path: str) -> Stamp:
        if path not in self._stamps:
            self._stamps[path] = stamp_of(f"{self._root}/{path}")
        return self._stamps[path]

    @cached_property
    def uncommitted(self) -> dict[str, str]:
        return self.checkout.uncommitted()

    def allowed(self, path: str, *, pinning: bool = False) -> str:
        """The file's real path in the repository. A refusal is the same whether or not the file exists.

        Nobody may pin an ignored file: its hash, in a note, would let a reader test guesses at a secret.
        """
        root, shown = self.checkout.root, path[:200]
        if "\0" in path or "\n" in path:
            raise VaultError("usage", f"{shown!r} is no file name.")
        named = Path(os.path.normpath(root / path))
        # A link's target is looked up only for a name that lies inside.
        file = Path(os.path.realpath(named)) if named.is_relative_to(self.folder) else named
        if not file.is_relative_to(self.folder) or any(map(_is_git, file.relative_to(root).parts)):
            raise VaultError("forbidden", f"{shown} is outside the working tree of {self.folder.name}.")
        if any(_lies_in(each, vault) for vault in self.off_limits for each in (named, file)):
            raise VaultError("forbidden", "This vault has hidden notes, so an agent cannot check its files.")
        real = file.relative_to(root).as_posix()
        if (self._agent or pinning) and file != root and self._is_ignored(real):
            raise VaultError(
                "forbidden",
                f"git ignores {shown}, so it may hold secrets and is not read. Name another file.",
            )
        return real

    def may_read(self, path: str) -> bool:
        try:
            return bool(self.allowed(path))
        except VaultError:
            return False

    def read(self, path: str, *, pinning: bool = False) -> bytes | None:
        file = self.checkout.root / self.allowed(path, pinning=pinning)
        if not os.path.isfile(file):
            return None
        if file.stat().st_size > _MOST_BYTES:
            raise VaultError("limit", f"{path[:200]} is over the limit of {_MOST_BYTES >> 20} MB.")
        return file.read_bytes()


def _is_git(part: str) -> bool:
    return part.lower().rstrip(". ") in (".git", "git~1")


def _lies_in(file: Path, folder: Path) -> bool:
    """In any spelling, since a file system may ignore case."""
    return Path(str(file).casefold()).is_relative_to(str(folder).casefold())
