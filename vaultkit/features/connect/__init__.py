"""Giving a vault to an MCP client."""

from vaultkit.features.connect.clients import is_clients_own
from vaultkit.features.connect.presence import has_hooks, has_server

__all__ = ["has_hooks", "has_server", "is_clients_own"]
