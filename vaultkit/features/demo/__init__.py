"""A vault to try things in."""
