"""awake hook: what a client's hook puts before the model when a session starts."""

from collections.abc import Iterator
from typing import Annotated

from vaultkit.core.call import Call
from vaultkit.declare.declaration import verb
from vaultkit.errors import VaultError
from vaultkit.features.connect.habits import AFTER_COMPACTION
from vaultkit.results import Report, clip
from vaultkit.vault import Vault

# Claude Code takes 10,000 characters from a hook. These are bytes, less room for the line breaks.
_ROOM = 9_700


class Context(Report, frozen=True, kw_only=True):
    text: str

    def _lines(self) -> Iterator[str]:
        yield self.text


@verb(reaches_out=True)
def awake_hook(call: Call, compacted: Annotated[bool, "Also ask for a handoff"] = False) -> Context:
    """What a client's hook runs: awake and the digest, as an agent sees them, in 10,000 characters."""
    agent = Vault(call.workspace, call.caller, call.initiative, call.sources).as_agent(read_only=True)
    parts = [AFTER_COMPACTION] * compacted + [str(agent.call("awake"))]
    if call.sources or call.workspace.config.canon:
        room = _ROOM - len("".join(parts).encode())
        try:
            digest = agent.call("state_onboard").reply(room)
        except VaultError as error:  # The notes are still worth having.
            digest = clip(error.message, room)
        parts.append(f"## Live systems\n{digest}")
    return Context(text="\n\n".join(parts))
