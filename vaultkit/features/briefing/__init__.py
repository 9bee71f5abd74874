"""What an agent reads first, and what it leaves for the next."""

from vaultkit.features.briefing.branch_handoffs import BranchHandoffs

__all__ = ["BranchHandoffs"]
