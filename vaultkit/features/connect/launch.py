"""How a client starts vaultkit, and the proof that it works."""

import json
import os
import re
import shlex
import subprocess
import sys
from importlib.metadata import version

from msgspec import Struct

from vaultkit.canon import read_settings
from vaultkit.config import load_config
from vaultkit.core.call import Call
from vaultkit.errors import VaultError
from vaultkit.store import Store
from vaultkit.store.commits import identity

INITIATIVE = "VAULTKIT_INITIATIVE"
_INDEX_DIR = "VAULTKIT_INDEX_DIR"
# A client starts us in the project, whose modules must not pass for ours: hence -P.
_MODULE = ["-P", "-m", "vaultkit"]
_PATIENCE_SECONDS = 60
# PowerShell takes typographic single quotes for plain ones.
_POWERSHELL_QUOTE = re.compile("['‘’‚‛]")


class Launch(Struct, frozen=True):
    program: list[str]  # up to the verb
    initiative: str | None
    tokens: list[str]  # the variables that live sources take their tokens from

    @property
    def env(self) -> dict[str, str]:
        index_dir = os.environ.get(_INDEX_DIR)
        values = {INITIATIVE: self.initiative, _INDEX_DIR: index_dir and _absolute(index_dir)}
        return {name: value for name, value in values.items() if value}


def launch_of(call: Call, initiative: str | None) -> Launch:
    """Every path is absolute, since a client has its own PATH and working folder."""
    program = [sys.executable, *_MODULE, "--vault", str(call.workspace.root)]
    program += [f"--{flag}={_absolute(each)}" for flag, values in call.sources.items() for each in values]
    return Launch(program, initiative, _token_variables(call))


def _token_variables(call: Call) -> list[str]:
    try:
        sources = read_settings(load_config(call.workspace.root).canon, {}).sources
    except VaultError:  # The verbs that need these settings name their fault.
        return []
    return sorted({source.token_env for source in sources.values() if source.token_env})


def is_ours(args: object) -> bool:
    """Whether `connect` wrote these arguments, with any Python and any vault."""
    return isinstance(args, list) and args[: len(_MODULE)] == _MODULE


def command_fields(words: list[str]) -> dict[str, str]:
    """A hook's command as one line: for sh, or on Windows for PowerShell."""
    if sys.platform != "win32":
        return {"command": shlex.join(words)}
    quoted = ("'" + _POWERSHELL_QUOTE.sub(r"\g<0>\g<0>", word) + "'" for word in words)
    return {"command": f"& {' '.join(quoted)}", "shell": "powershell"}


def is_hook_line(line: str) -> bool:
    """Whether `connect` wrote this command line, however its words are quoted."""
    return bool(
        re.search(
            f" {' '.join(_MODULE)} .* (?:awake hook|hook (?:start|prompt|record))",
            line.replace("'", ""),
            re.DOTALL,
        )
    )


def prove(launch: Launch, environment: dict[str, str]) -> str:
    """Starts the server as a client would, and returns its answer to `status` about the whole vault."""
    client = {"name": "vaultkit connect", "version": version("vaultkit")}
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
    messages: list[dict[str, object]] = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "status", "arguments": {"initiative": "*"}}},
    ]
    try:
        done = subprocess.run(
            [*launch.program, "serve"],
            input="".join(json.dumps({"jsonrpc": "2.0"} | each) + "\n" for each in messages),
            env=environment,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_PATIENCE_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise _failure(f"no answer in {_PATIENCE_SECONDS} seconds.") from None
    try:
        result = json.loads(done.stdout.strip().rpartition("\n")[2])["result"]
        text: str = result["content"][0]["text"]
    except (ValueError, LookupError):
        raise _failure((done.stderr or done.stdout).strip()[-500:] or f"exit {done.returncode}.") from None
    if result.get("isError"):
        raise _failure(text)
    return text


def prove_signing(store: Store, environment: dict[str, str]) -> None:
    """If commits are signed, signs one that no branch holds, with the environment that the server gets."""
    if not store.settings.is_on("commit.gpgsign"):
        return
    name, email = identity(store.settings, "committer")
    git = ["git", "-C", str(store.root), "-c", f"user.name={name}", "-c", f"user.email={email}"]
    try:
        subprocess.run(
            [*git, "commit-tree", "-S", "-m", "connect: a trial", "HEAD^{tree}"],
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            start_new_session=True,  # The server has no terminal to ask on.
            timeout=_PATIENCE_SECONDS,
            check=True,
        )
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        said = (error.stderr or b"No answer.").decode(errors="replace").strip()[-500:]
        raise VaultError(
            "git_state",
            "The server could not sign a commit, so no client setting was changed. Unlock the signing key, "
            f"or add the variable that your signer needs to the entry (see --print). {said}",
        ) from None


def _failure(cause: str) -> VaultError:
    return VaultError("io", f"The server did not answer status, so no client setting was changed: {cause}")


def _absolute(path: str) -> str:
    """Not normalised: what follows the colon in FILE.py:ARG is no path."""
    return os.path.join(os.getcwd(), os.path.expanduser(path))
