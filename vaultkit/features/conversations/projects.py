"""What this machine knows of a connected project. It lies outside the vault, and holds no one's words."""

import os
import shutil
import time
from contextlib import suppress
from hashlib import sha1
from pathlib import Path

from vaultkit.core.workspace import Workspace
from vaultkit.errors import VaultError
from vaultkit.notes.names import legal_name
from vaultkit.notes.secrets import find_secrets

_KEPT_SECONDS = 30 * 24 * 3600  # as long as Claude Code keeps a transcript


class Project:
    def __init__(self, workspace: Workspace, folder: Path) -> None:
        self.folder = folder.resolve()
        self._state = workspace.local_state / "projects" / _digest(self.folder)
        self._watched = self._state / "transcripts"
        self._since = self._state / "recording"

    def connect(self, initiative: str | None, *, record: bool) -> None:
        self._state.mkdir(parents=True, exist_ok=True)
        (self._state / "initiative").write_text(initiative or "", encoding="utf-8")
        if not record:
            self.stop_recording()
        elif not self._since.exists():
            self._since.touch()

    def stop_recording(self) -> None:
        self._since.unlink(missing_ok=True)
        shutil.rmtree(self._watched, ignore_errors=True)

    @property
    def initiative(self) -> str | None:
        """Raises OSError if the folder was never connected."""
        return (self._state / "initiative").read_text(encoding="utf-8") or None

    def watch(self, transcript: Path) -> None:
        """From now on, the next start records whatever this transcript has gained."""
        if not (self._watched / _digest(transcript)).exists():
            self.mark_recorded(transcript, 0)

    def mark_recorded(self, transcript: Path, size: int) -> None:
        self._watched.mkdir(parents=True, exist_ok=True)
        (self._watched / _digest(transcript)).write_bytes(b"%d %s" % (size, os.fsencode(transcript)))

    def grown(self) -> list[Path]:
        """The watched transcripts that have changed since they were last recorded."""
        found = []
        for mark in self._watched.glob("*"):
            size, _, path = mark.read_bytes().partition(b" ")
            transcript = Path(os.fsdecode(path))
            if transcript.is_file() and str(transcript.stat().st_size).encode() != size:
                found.append(transcript)
            elif time.time() - mark.stat().st_mtime > _KEPT_SECONDS:
                mark.unlink(missing_ok=True)
        return found

    def unwatched_beside(self, transcript: Path) -> list[Path]:
        """Those written since recording began, in which no hook ran. They may be another project's."""
        if not self._since.exists():
            return []
        since = max(self._since.stat().st_mtime, time.time() - _KEPT_SECONDS)
        return [
            other
            for other in transcript.parent.glob("*.jsonl")
            if other.stat().st_mtime > since and not (self._watched / _digest(other)).exists()
        ]


def initiative_at(workspace: Workspace, folder: str) -> str | None:
    """The one that `connect` gave that folder or one above it, else the one that it would give."""
    if not folder.strip("/\\") or not folder.isprintable() or find_secrets(folder):
        return None
    path, home = Path(folder), Path.home()
    if path.is_absolute():
        for place in (path, *(each for each in path.parents if each not in (home, *home.parents))):
            with suppress(OSError):
                return Project(workspace, place).initiative
    with suppress(VaultError):
        if path not in (home, workspace.root):
            return legal_name(folder.replace("\\", "/").rstrip("/").rpartition("/")[2])
    return None


def _digest(path: Path) -> str:
    return sha1(os.fsencode(path)).hexdigest()
