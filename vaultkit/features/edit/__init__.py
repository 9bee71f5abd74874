"""Changing, linking and removing notes."""
