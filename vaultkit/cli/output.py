"""Results and errors as plain text or as the JSON envelope."""

import os
import re
import sys

import msgspec

from vaultkit.cli.printable import printable
from vaultkit.errors import VaultError
from vaultkit.results import Result


def as_refusal(error: Exception) -> VaultError:
    if isinstance(error, VaultError):
        return error
    if isinstance(error, BrokenPipeError) or os.environ.get("VAULTKIT_DEBUG"):
        raise error
    if isinstance(error, OSError):
        return VaultError("io", f"{error}.")
    return VaultError("io", f"A fault in vaultkit: {error!r}. VAULTKIT_DEBUG=1 shows where, for a report.")


def print_envelope(outcome: Result | VaultError) -> None:
    if isinstance(outcome, VaultError):
        message = outcome.message.encode(errors="replace").decode()
        line = msgspec.json.encode({"ok": False, "error": {"code": outcome.code, "message": message}})
    else:
        line = msgspec.json.encode({"ok": True, "result": outcome})
    # JSON lets these stand bare, but terminals obey some, and `splitlines` breaks a line at others.
    bare = rb"\xc2[\x80-\x9f]|\xe2\x80[\xa8\xa9]"
    sys.stdout.buffer.write(re.sub(bare, lambda found: b"\\u%04x" % ord(found[0].decode()), line) + b"\n")
    sys.stdout.buffer.flush()


def print_result(result: Result) -> None:
    if sys.stdout.isatty():
        from vaultkit.cli.terminal import show

        show(result)
    elif text := str(result):
        print(printable(text))
    sys.stdout.flush()


def print_error(error: VaultError, hint: str = "") -> None:
    label = f"{error.code}:"
    if sys.stderr.isatty():
        from vaultkit.cli.terminal import show_error

        show_error(label, error.message + hint)
    else:
        print(label, printable(error.message + hint), file=sys.stderr)
