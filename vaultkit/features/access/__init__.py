"""Hiding notes from agents, and revealing them."""
