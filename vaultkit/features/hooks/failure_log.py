"""The last failure of each hook, for `doctor`. It is kept outside the vault, which may be the trouble."""

import time
from contextlib import suppress
from pathlib import Path

import msgspec

from vaultkit.core.workspace import Workspace

_TOLD_FOR_SECONDS = 7 * 24 * 3600


class Failure(msgspec.Struct):
    hook: str
    time: float
    cause: str
    has_worked_since: bool = False


def failures(workspace: Workspace) -> list[Failure]:
    found = map(_read, sorted(workspace.local_state.glob("hook-*.json")))
    return [each for each in found if each and time.time() - each.time < _TOLD_FOR_SECONDS]


def note_failure(workspace: Workspace, hook: str, cause: str) -> None:
    _write(workspace, Failure(hook, time.time(), cause.encode(errors="replace").decode()[:500]))


def note_success(workspace: Workspace, hook: str) -> None:
    if (failure := _read(_file(workspace, hook))) and not failure.has_worked_since:
        failure.has_worked_since = True
        _write(workspace, failure)


def _file(workspace: Workspace, hook: str) -> Path:
    return workspace.local_state / f"hook-{hook}.json"


def _read(file: Path) -> Failure | None:
    try:
        return msgspec.json.decode(file.read_bytes(), type=Failure)
    except (OSError, msgspec.DecodeError):
        return None


def _write(workspace: Workspace, failure: Failure) -> None:
    with suppress(OSError):
        workspace.local_state.mkdir(parents=True, exist_ok=True)
        _file(workspace, failure.hook).write_bytes(msgspec.json.encode(failure))
