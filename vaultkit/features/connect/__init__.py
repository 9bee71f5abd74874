"""Giving a vault to an MCP client."""

from vaultkit.features.connect.presence import has_hooks, has_server

__all__ = ["has_hooks", "has_server"]
