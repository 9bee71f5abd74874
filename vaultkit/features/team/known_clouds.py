"""The clouds that this machine knows for one vault. They live in its git folder, and are never cloned."""

import os
import re
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory

from vaultkit.core.call import Call
from vaultkit.core.workspace import Workspace
from vaultkit.errors import VaultError
from vaultkit.features.team.cloud import Cloud
from vaultkit.features.team.remote import is_path, same_place
from vaultkit.index.sidecar import sidecar_home
from vaultkit.store import run_git
from vaultkit.store.repository import Repository

_NAME = r"\w[\w-]{0,39}"
_FOLDER = "clouds"


def cloud_names(repository: Repository) -> list[str]:
    home = repository.own_dir / _FOLDER
    return sorted(name for name in os.listdir(home) if name[0] != ".") if home.is_dir() else []


class Clouds:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._opened: dict[str, tuple[int, Cloud]] = {}

    @classmethod
    def for_call(cls, call: Call) -> "Clouds":
        return call.workspace.service(cls, lambda: cls(call.workspace))

    def names(self) -> list[str]:
        return cloud_names(self._workspace.store)

    def named(self, name: str | None) -> Cloud:
        """With only one cloud, the name may be left out."""
        name = self._known(name)
        # Another process may have put another cloud under this name.
        folder = self._home / name
        added = (folder / "notes" / ".git" / "HEAD").stat().st_mtime_ns
        if name not in self._opened or self._opened[name][0] != added:
            self._release(name)
            self._opened[name] = added, Cloud(name, folder)
        return self._opened[name][1]

    def all(self) -> list[Cloud]:
        return [self.named(name) for name in self.names()]

    def add(self, name: str, url: str) -> Cloud:
        name, url = name.strip().lower(), url.strip()
        if not re.fullmatch(_NAME, name):
            raise VaultError(
                "usage", "A cloud's name is 1 to 40 letters, digits, _ and -, such as design-team."
            )
        if not url or url[0] == "-" or not url.isprintable():
            raise VaultError("usage", "That is no git address. Give an SSH or HTTPS URL, or a path.")
        if name in self.names():
            raise VaultError("exists", f'There is a cloud "{name}" already. Remove it, or use another name.')
        url = str(Path(url).expanduser().resolve()) if is_path(url) else url
        self._workspace.create_if_blank()
        self._require_not_own_remote(url)
        self._home.mkdir(parents=True, exist_ok=True)
        # Made aside and renamed in, so that a failure leaves nothing.
        with TemporaryDirectory(prefix=".", dir=self._home) as aside:
            (folder := Path(aside, name)).mkdir(0o700)
            cloud = Cloud(name, folder)
            try:
                cloud.join(url)
                _discard_outside_sidecar(cloud)
            finally:
                cloud.mirror.close()
            folder.rename(self._home / name)
        return self.named(name)

    def remove(self, name: str) -> None:
        cloud = self.named(name)
        _discard_outside_sidecar(cloud)
        self._release(cloud.name)
        with TemporaryDirectory(prefix=".", dir=self._home) as aside:
            (self._home / cloud.name).rename(Path(aside, cloud.name))

    def close(self) -> None:
        for name in list(self._opened):
            self._release(name)

    @property
    def _home(self) -> Path:
        return self._workspace.store.own_dir / _FOLDER

    def _known(self, name: str | None) -> str:
        names = self.names()
        if not names:
            message = "This vault has no cloud. A person adds one with `vaultkit cloud add NAME URL`."
            raise VaultError("not_found", message)
        if name is None and len(names) > 1:
            raise VaultError("ambiguous", f"There are several clouds: {', '.join(names)}. Name one as cloud.")
        if (wanted := names[0] if name is None else name.strip().lower()) not in names:
            raise VaultError(
                "not_found", f'There is no cloud "{wanted[:50]}". Use one of: {", ".join(names)}.'
            )
        return wanted

    def _release(self, name: str) -> None:
        if opened := self._opened.pop(name, None):
            opened[1].mirror.close()

    def _require_not_own_remote(self, url: str) -> None:
        top = self._workspace.store.work_tree
        listing = os.fsdecode(run_git(top, "remote", "--verbose").stdout)
        if any(same_place(url, own, top) for own in re.findall(r"\t(.+) \((?:fetch|push)\)", listing)):
            raise VaultError(
                "forbidden",
                "That is this vault's own remote, which receives all of it. Use another repository.",
            )


def _discard_outside_sidecar(cloud: Cloud) -> None:
    """With VAULTKIT_INDEX_DIR, the index of the team's notes would outlive their folder."""
    cloud.mirror.close()
    if not (home := sidecar_home(cloud.mirror.root)).is_relative_to(cloud.mirror.root):
        rmtree(home, ignore_errors=True)
