"""Sharing chosen notes with a team, and one person's vault between devices, through git remotes."""

from vaultkit.features.team.clouds import Clouds

__all__ = ["Clouds"]
