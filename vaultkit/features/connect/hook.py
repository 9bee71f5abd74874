"""awake hook: what a client's hook puts before the model when a session starts."""

from collections.abc import Iterator
from typing import Annotated

from msgspec.structs import replace

from vaultkit.core.call import Call
from vaultkit.core.caller import Caller
from vaultkit.declare.declaration import command
from vaultkit.declare.dispatch import dispatch
from vaultkit.errors import VaultError
from vaultkit.features.connect.habits import AFTER_COMPACTION
from vaultkit.results import Report, clip

# Claude Code takes 10,000 characters from a hook. These are bytes, less room for the line breaks.
_ROOM = 9_700


class Context(Report, frozen=True, kw_only=True):
    text: str

    def _lines(self) -> Iterator[str]:
        yield self.text


@command(reaches_out=True)
def awake_hook(call: Call, compacted: Annotated[bool, "Also ask for a handoff"] = False) -> Context:
    """What a client's hook runs: awake and the digest, as an agent sees them, in 10,000 characters."""
    agent = replace(call, caller=Caller(agent=True, read_only=True))
    parts = [AFTER_COMPACTION] if compacted else []
    parts.append(str(dispatch(agent, "awake")))
    if call.sources or call.workspace.config.canon:
        room = _ROOM - len("".join(parts).encode())
        try:
            digest = dispatch(agent, "state_onboard").reply(room)
        except VaultError as error:  # The notes are still worth having.
            digest = clip(error.message, room)
        parts.append(f"## Live systems\n{digest}")
    return Context(text="\n\n".join(parts))
