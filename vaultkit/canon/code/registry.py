"""The projects that a person has given to this vault on this machine. Nothing of it is ever cloned."""

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import msgspec
from msgspec import Struct

from vaultkit.core.workspace import Workspace


class Registration(Struct, frozen=True):
    folder: bytes  # relative to the vault if it lies in there, so that the two can move together
    within: str  # the folder's place in its repository
    repo: str
    initiative: str | None = None
    installed: dict[str, str] = {}  # the hash of each file that connect wrote, by its path in the repository


class Registry:
    """One small file for each folder, so that two processes never write the same one."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def all(self) -> list[Registration]:
        found = []
        for file in sorted(self._home.glob("*.json")) if self._workspace.exists else ():
            with suppress(OSError, msgspec.DecodeError):  # The next connect writes it anew.
                found.append(msgspec.json.decode(file.read_bytes(), type=Registration))
        return found

    def root_of(self, registration: Registration) -> Path:
        """The top of its working tree."""
        folder = self._workspace.root / os.fsdecode(registration.folder)
        return [folder, *folder.parents][len(Path(registration.within).parts)]

    def add(
        self, folder: Path, within: str, repo: str, initiative: str | None, installed: dict[str, str]
    ) -> None:
        key = self._key(folder)
        earlier = next((each.installed for each in self.all() if each.folder == key), {})
        self._home.mkdir(parents=True, exist_ok=True)
        aside = self._file(folder).with_suffix(f".{os.getpid()}")
        aside.write_bytes(
            msgspec.json.encode(Registration(key, within, repo, initiative, earlier | installed))
        )
        aside.replace(self._file(folder))

    def remove(self, folder: Path) -> None:
        if self._workspace.exists:
            self._file(folder).unlink(missing_ok=True)

    @property
    def _home(self) -> Path:
        return self._workspace.store.own_file("projects")

    def _key(self, folder: Path) -> bytes:
        root = self._workspace.root
        return os.fsencode(folder.relative_to(root) if folder.is_relative_to(root) else folder)

    def _file(self, folder: Path) -> Path:
        return self._home / f"{sha256(self._key(folder)).hexdigest()[:32]}.json"
