"""Sharing chosen notes with a team through a git remote."""

from vaultkit.features.team.copies import copy_in_cloud
from vaultkit.features.team.initiatives import change_team_wide
from vaultkit.features.team.known_clouds import Clouds, cloud_names
from vaultkit.features.team.remote import Remote, attempts, is_cloud, is_unused, same_place

__all__ = [
    "Clouds",
    "Remote",
    "attempts",
    "change_team_wide",
    "cloud_names",
    "copy_in_cloud",
    "is_cloud",
    "is_unused",
    "same_place",
]
