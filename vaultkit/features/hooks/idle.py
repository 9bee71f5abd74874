"""A hook that has nothing to do."""

from contextlib import suppress

from vaultkit.core.call import Call
from vaultkit.errors import VaultError
from vaultkit.features.hooks.deadline import Deadline
from vaultkit.features.hooks.event import read_event
from vaultkit.results import Report


def only_reply(call: Call, reply: str) -> Report:
    """It reads its input all the same, since a client may report a broken pipe as the hook's failure."""
    with Deadline(call.workspace, "plugin", reply), suppress(VaultError):
        read_event()
    return Report()
