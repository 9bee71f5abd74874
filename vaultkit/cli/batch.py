"""batch: many calls in one process and one session."""

import sys
from codecs import BOM_UTF8
from contextlib import suppress

from vaultkit.cli.output import as_refusal, print_envelope
from vaultkit.core.call import Call
from vaultkit.declare.arguments import read_request
from vaultkit.declare.declaration import Command, command
from vaultkit.declare.dispatch import dispatch
from vaultkit.declare.registry import find_command
from vaultkit.errors import VaultError
from vaultkit.results import Report, Result


class Batched(Report, frozen=True, kw_only=True):
    failures: int

    def failed(self) -> bool:
        return self.failures > 0


@command(lasting=True)
def batch(call: Call) -> Batched:
    """Read lines of {"verb": ..., "args": {...}} from stdin, and answer each with a line of JSON.

    The writes are one session. It goes on after a bad line, and exits with 1 if any call failed.
    """
    failures = 0
    with suppress(BrokenPipeError):  # With no reader left, no further line is run.
        for line in sys.stdin.buffer:
            if line := line.removeprefix(BOM_UTF8).strip():
                try:
                    result = _answer(call, line)
                    print_envelope(result)
                    failures += result.failed()
                except Exception as error:
                    print_envelope(as_refusal(error))
                    failures += 1
    return Batched(failures=failures)


def _answer(call: Call, line: bytes) -> Result:
    asked = read_request(line, "This line")
    wanted = find_command(asked.verb)
    if isinstance(wanted, Command) and wanted.lasting:
        raise VaultError("usage", f"{wanted.name} cannot run inside a batch.")
    return dispatch(call, wanted, asked.args)
