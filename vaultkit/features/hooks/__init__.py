"""What a client runs by itself: at the start of a session, at each prompt, and at its end."""

from vaultkit.features.hooks.declarations import EVENTS, Hook, hooks_for
from vaultkit.features.hooks.failure_log import failures
from vaultkit.features.hooks.idle import only_reply

__all__ = ["EVENTS", "Hook", "failures", "hooks_for", "only_reply"]
