"""Starting a vault, committing hand edits, and checking its state."""

from vaultkit.features.upkeep.commands import adopt

__all__ = ["adopt"]
