"""Walks, paths and chains over the edges between notes."""
