"""What git does to a file on its way in: line-ending rules, clean filters and re-encoding."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple, Self

import pygit2

from vaultkit.errors import VaultError
from vaultkit.store.command import run_git
from vaultkit.store.repository import Repository
from vaultkit.store.settings import Settings
from vaultkit.store.trees import blob_id

FSYNC = ("-c", "core.fsync=loose-object", "-c", "core.fsyncMethod=fsync")
FILTER_SECONDS = 120
CONVERSIONS = ("filter", "working-tree-encoding", "ident")


class Conversion(NamedTuple):
    """A path's attributes that make the stored bytes differ from the file by more than line endings."""

    filter: str | None = None
    encoding: str | None = None
    ident: bool = False

    @classmethod
    def of(cls, *values: str | bool | None) -> Self:
        """From the values of CONVERSIONS, as libgit2 or `git check-attr` gives them."""
        name, encoding = (
            value if isinstance(value, str) and value not in ("set", "unset", "unspecified") else None
            for value in values[:2]
        )
        return cls(name, encoding, values[2] in (True, "set"))


class Locked(VaultError):
    """Only the stored form of a file is here, such as its ciphertext."""

    def __init__(self, path: str, cause: str, remedy: str = "") -> None:
        remedy = remedy or "Install the filter or unlock the repository, as with `git-crypt unlock`."
        self.detail = f"cannot be read, because {cause}. {remedy}".rstrip(".")
        super().__init__("git_state", f'"{path}" {self.detail}.')


def is_placeholder(data: bytes) -> bool:
    """git-crypt's ciphertext and LFS's pointers say what they are."""
    return data.startswith((b"\0GITCRYPT\0", b"version https://git-lfs.github.com/spec/v1\noid sha256:"))


class Filters:
    """Remembers the settings that it has seen, so make one for each operation. Paths are the repository's."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._attributed: dict[str, bool] = {}

    def store(self, path: str, data: bytes, add: Callable[[bytes], str] | None = None) -> str:
        """The id of the blob that `git add` would make. With `add` the blob is stored, too."""
        attributed = self._has_attributes(path.rpartition("/")[0])
        # pygit2 cuts a filtered file off at its first NUL, so such a file must never reach it.
        binary = b"\0" in data
        if attributed and (self._needs_git(path) or (binary and self._is_declared_text(path))):
            options = (*self._insisting(path), *FSYNC, "hash-object", "-w") if add else ("hash-object",)
            return self._git(*options, "--stdin", f"--path={path}", input=data).decode().strip()
        crlf = (attributed or self._settings.is_on("core.autocrlf")) and b"\r\n" in data
        if not binary and (crlf or (attributed and b"$Id" in data)):
            try:
                if rules := self._fresh_repo.load_filter_list(path):
                    data = rules.apply_to_buffer(data)
            except (pygit2.GitError, OSError) as error:
                message = f'git\'s line-ending rules refuse "{path}": {error}. See core.safecrlf.'
                raise VaultError("git_state", message) from error
        return (add or blob_id)(data)

    def conversion(self, path: str) -> Conversion:
        if not self._has_attributes(path.rpartition("/")[0]):
            return Conversion()
        if not any(self._repo.get_attr(path, name) for name in CONVERSIONS):
            return Conversion()
        # libgit2 also heeds the .gitattributes in its copy of git's index, which may be old.
        return Conversion.of(*(self._fresh_repo.get_attr(path, name) for name in CONVERSIONS))

    def is_set_up(self, name: str, direction: str = "clean") -> bool:
        return any(self._settings.values.get(f"filter.{name}.{kind}") for kind in (direction, "process"))

    def is_locked(self, path: str, data: bytes) -> bool:
        """Whether a working file was checked out without its filter, and so holds the stored bytes."""
        if is_placeholder(data):
            return True
        name = self.conversion(path).filter
        return bool(name and data and not self.is_set_up(name) and blob_id(data) in self._repo)

    def _needs_git(self, path: str) -> bool:
        conversion = self.conversion(path)
        return bool(conversion.filter or conversion.encoding)

    def _is_declared_text(self, path: str) -> bool:
        text = self._repo.get_attr(path, "text")
        return text is True or (text is None and self._repo.get_attr(path, "eol") is not None)

    def _insisting(self, path: str) -> tuple[str, ...]:
        """git would store the plain text if an encrypting filter were missing or failed."""
        if not (name := self.conversion(path).filter):
            return ()
        if not self.is_set_up(name):
            raise VaultError(
                "git_state",
                f'"{path}" must pass the git filter "{name}", which is not set up in this repository. '
                "Install or unlock it, or take it out of .gitattributes.",
            )
        return "-c", f"filter.{name}.required=true"

    def _git(self, *args: str, input: bytes | None = None) -> bytes:
        return run_git(self._repository.work_tree, *args, input=input, timeout=FILTER_SECONDS).stdout

    def _has_attributes(self, folder: str) -> bool:
        """Most vaults have no attributes file, and asking libgit2 would load git's whole index."""
        if folder not in self._attributed:
            above = (
                self._has_attributes(folder.rpartition("/")[0]) if folder else self._has_general_attributes()
            )
            own = os.path.join(self._repository.work_tree, folder, ".gitattributes")
            self._attributed[folder] = above or os.path.exists(own)
        return self._attributed[folder]

    def _has_general_attributes(self) -> bool:
        system = pygit2.settings.search_path[pygit2.enums.ConfigLevel.SYSTEM].split(os.pathsep)
        files = [
            f"{self._repository.common_dir}/info/attributes",
            self._settings.personal_file("core.attributesfile", "attributes"),
            *(f"{folder}/gitattributes" for folder in system),
        ]
        return any(map(os.path.exists, files))

    @cached_property
    def _repo(self) -> pygit2.Repository:
        return self._repository.repo

    @cached_property
    def _settings(self) -> Settings:
        return self._repository.settings

    @cached_property
    def _fresh_repo(self) -> pygit2.Repository:
        """The rules spare a file that has CRLF in the index, of which an open repository has an old copy."""
        return self._repository.open_afresh()
