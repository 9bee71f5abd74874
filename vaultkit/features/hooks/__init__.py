"""What a client runs by itself: at the start of a session, at each prompt, and at its end."""

from vaultkit.features.hooks.declarations import EVENTS, Hook, hooks_for
from vaultkit.features.hooks.failure_log import failures

__all__ = ["EVENTS", "Hook", "failures", "hooks_for"]
