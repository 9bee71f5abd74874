"""The background work of `serve` and `watch`."""

from vaultkit.features.watching.background import start_watching
from vaultkit.features.watching.commands import watching_until_stopped

__all__ = ["start_watching", "watching_until_stopped"]
