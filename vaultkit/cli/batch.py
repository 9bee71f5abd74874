"""batch: many calls in one process and one session."""

import sys
from codecs import BOM_UTF8
from contextlib import suppress
from typing import Any

import msgspec

from vaultkit.cli.output import as_refusal, print_envelope
from vaultkit.core.call import Call
from vaultkit.declare.declaration import verb
from vaultkit.declare.registry import LASTING, find_command
from vaultkit.errors import VaultError
from vaultkit.results import Report, Result
from vaultkit.vault import Vault

_SHAPE = '{"verb": ..., "args": {...}}'


class Batched(Report, frozen=True, kw_only=True):
    failures: int

    def failed(self) -> bool:
        return self.failures > 0


class _Line(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    verb: str
    args: dict[str, Any] | None = None


@verb
def batch(call: Call) -> Batched:
    """Read lines of {"verb": ..., "args": {...}} from stdin, and answer each with a line of JSON.

    The writes are one session. It goes on after a bad line, and exits with 1 if any call failed.
    """
    vault = Vault(call.workspace, call.caller, call.initiative, call.sources)
    failures = 0
    with suppress(BrokenPipeError):  # With no reader left, no further line is run.
        for line in sys.stdin.buffer:
            if line := line.removeprefix(BOM_UTF8).strip():
                try:
                    result = _answer(vault, line)
                    print_envelope(result)
                    failures += result.failed()
                except Exception as error:
                    print_envelope(as_refusal(error))
                    failures += 1
    return Batched(failures=failures)


def _answer(vault: Vault, line: bytes) -> Result:
    try:
        asked = msgspec.json.decode(line, type=_Line)
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        raise VaultError("usage", f"This line is not {_SHAPE} in UTF-8: {error}.") from error
    command = find_command(asked.verb)
    if command.name in LASTING:
        raise VaultError("usage", f"{command.name} cannot run inside a batch.")
    return vault.run(command, asked.args or {})
