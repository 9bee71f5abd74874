"""Giving a vault to an MCP client."""
