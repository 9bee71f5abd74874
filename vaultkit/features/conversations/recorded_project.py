"""What this machine knows of a recorded project. It lies outside the vault, and holds no one's words."""

import os
import shutil
import time
from collections.abc import Collection
from hashlib import sha1
from pathlib import Path

from vaultkit.core.workspace import Workspace

_KEPT_SECONDS = 30 * 24 * 3600  # as long as Claude Code keeps a transcript
_RECORDED, _STOPPED = b"recorded", b"stopped"


class RecordedProject:
    def __init__(self, workspace: Workspace, folder: Path) -> None:
        self.folder = folder.resolve()
        self._state = _state_of(workspace, self.folder)
        self._watched = self._state / "transcripts"

    @classmethod
    def around(cls, workspace: Workspace, folder: Path) -> "RecordedProject":
        """The nearest one that `connect` has set up, since an agent may have gone into a subfolder."""
        folder = folder.resolve()
        known = (
            each for each in (folder, *folder.parents) if any(_state_of(workspace, each).glob("client-*"))
        )
        return cls(workspace, next(known, folder))

    def set_recorded(self, clients: Collection[str]) -> None:
        """Recording stops for every other client that was recorded."""
        before = self._recorded()
        if not before and any(map(self.has_stopped, clients)):
            self.unwatch_all()  # What was said meanwhile stays unrecorded.
        for client in before.keys() ^ set(clients):
            self._state.mkdir(parents=True, exist_ok=True)
            (self._state / f"client-{client}").write_bytes(_RECORDED if client in clients else _STOPPED)

    def _recorded(self) -> dict[str, float]:
        """The clients that are recorded, each with the time since when."""
        marks = (mark for mark in self._state.glob("client-*") if mark.read_bytes() == _RECORDED)
        return {mark.name.removeprefix("client-"): mark.stat().st_mtime for mark in marks}

    def has_stopped(self, client: str) -> bool:
        """Whether --no-record was given, since a running client keeps the hooks that it started with."""
        if "CLAUDE_PLUGIN_ROOT" in os.environ:  # The plugin has a switch of its own.
            return False
        mark = self._state / f"client-{client}"
        return mark.exists() and mark.read_bytes() == _STOPPED

    def watch(self, transcript: Path) -> None:
        """From now on, the next start records whatever this transcript has gained."""
        if not (self._watched / _hash_of(transcript)).exists():
            self.mark_recorded(transcript, 0)

    def mark_recorded(self, transcript: Path, size: int) -> None:
        self._watched.mkdir(parents=True, exist_ok=True)
        (self._watched / _hash_of(transcript)).write_bytes(b"%d %s" % (size, os.fsencode(transcript)))

    def unwatch(self, transcript: Path) -> None:
        (self._watched / _hash_of(transcript)).unlink(missing_ok=True)

    def unwatch_all(self) -> None:
        shutil.rmtree(self._watched, ignore_errors=True)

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
        """Transcripts in the same folder, written since recording began, in which no hook ran.

        They may be another project's.
        """
        if not (recorded := self._recorded()):
            return []
        since = max(*recorded.values(), time.time() - _KEPT_SECONDS)
        return [
            other
            for other in transcript.parent.glob("*.jsonl")
            if other.stat().st_mtime > since and not (self._watched / _hash_of(other)).exists()
        ]


def _state_of(workspace: Workspace, folder: Path) -> Path:
    return workspace.local_state / "projects" / _hash_of(folder)


def _hash_of(path: Path) -> str:
    return sha1(os.fsencode(path)).hexdigest()
