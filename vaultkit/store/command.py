"""Running the `git` command, unattended. Most reads run none, so `subprocess` is imported when one does."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from vaultkit.errors import VaultError

if TYPE_CHECKING:
    from subprocess import CompletedProcess, Popen

Folder = str | os.PathLike[str]

# A hook or an editor that starts us leaves these set for its own repository.
_INHERITED = frozenset({
    "GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE",
    "GIT_CONFIG", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_CEILING_DIRECTORIES",
    "GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
})  # fmt: skip
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "GIT_EDITOR": ":",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
}

# A partial clone fetches what it lacks in the middle of any command. Only these may use the network.
_TRANSFERS = ("clone", "fetch", "push", "ls-remote", "lfs")
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}


def partial_clone() -> VaultError:
    return VaultError(
        "git_state",
        "This partial clone (`git clone --filter`) lacks part of its history, and vaultkit fetches nothing "
        "unasked. Run `git fetch --refetch --no-filter` once, or clone without --filter.",
    )


def _subcommand(args: tuple[Folder, ...]) -> str:
    return next((arg for arg in map(str, args) if arg[:1] != "-" and "=" not in arg), "")


def start_git(
    folder: Folder, *args: Folder, env: Mapping[str, str] | None = None, **streams: Any
) -> Popen[bytes]:
    """Starts git in a process group of its own, with no terminal and none of our streams."""
    import subprocess

    inherited = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    if _subcommand(args) not in _TRANSFERS:
        inherited |= _OFFLINE
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL) | streams
    try:
        return subprocess.Popen(
            ["git", "-C", folder, *args],
            env={**inherited, **_NO_PROMPTS, **(env or {})},
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            **streams,
        )
    except OSError as error:
        message = f"Cannot run git: {error.strerror}. Install git and put it on the PATH."
        raise VaultError("git_state", message) from error


def run_git(
    folder: Folder,
    *args: Folder,
    input: bytes | None = None,
    timeout: float | None = None,
    env: Mapping[str, str] | None = None,
    check: bool = True,
) -> CompletedProcess[bytes]:
    """`env` adds to the environment. A failure raises `git_state` with git's words, a time-out `io`."""
    from subprocess import DEVNULL, PIPE, CompletedProcess, TimeoutExpired

    # Only the subcommand is named in errors: the other arguments can hold a password.
    name = _subcommand(args)
    stdin = DEVNULL if input is None else PIPE
    with start_git(folder, *args, env=env, stdin=stdin, stdout=PIPE, stderr=PIPE) as process:
        try:
            output, errors = process.communicate(input, timeout)
        except TimeoutExpired:
            _kill_group(process)
            raise VaultError("io", f"git {name} did not finish in {timeout:g} s. Try again.") from None
        except BaseException:
            _kill_group(process)
            raise
    if check and process.returncode:
        said = (errors or output).decode(errors="replace").strip()
        if "promisor" in said or "lazy fetching" in said:
            raise partial_clone()
        raise VaultError("git_state", f"git {name} failed: {said or f'exit status {process.returncode}'}")
    return CompletedProcess(process.args, process.returncode, output, errors)


def _kill_group(process: Popen[bytes]) -> None:
    import signal
    import subprocess

    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
        return
    # SIGTERM comes first because git removes its lock files on it.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.5)
        os.killpg(process.pid, signal.SIGKILL)
