"""What a client tells a hook on stdin."""

import json
import sys
from pathlib import Path

import msgspec

from vaultkit.errors import VaultError

_LONGEST_INPUT = 32 << 20


class Event(msgspec.Struct, frozen=True):
    hook_event_name: str = ""
    session_id: str = ""
    transcript_path: str | None = None  # Codex has none for a session that it does not keep
    cwd: str = "."
    prompt: str | None = None

    @property
    def transcript(self) -> Path | None:
        return Path(self.transcript_path).expanduser().absolute() if self.transcript_path else None


def read_event() -> Event:
    data = sys.stdin.buffer.read(_LONGEST_INPUT + 1)
    if len(data) > _LONGEST_INPUT:
        # A client may report a broken pipe as the hook's failure.
        while sys.stdin.buffer.read(1 << 20):
            pass
        raise VaultError("limit", f"Its input was over the limit of {_LONGEST_INPUT >> 20} MB.")
    try:
        return msgspec.convert(json.loads(data), Event)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise VaultError("format", f"Its input was not the JSON that a client sends: {error}.") from None
