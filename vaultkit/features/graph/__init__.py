"""Walks, paths and chains over the edges between notes."""

from vaultkit.features.graph.chain_steps import members_of, saved_as, steps_of

__all__ = ["members_of", "saved_as", "steps_of"]
