"""The Claude Code plugin and the .mcpb bundle, which install vaultkit from inside a client."""

from vaultkit.features.packages.first_start import next_step, prepare_vault
from vaultkit.features.packages.manifests import manifest_files
from vaultkit.features.packages.project import ensure_initiative, enter_project

__all__ = ["ensure_initiative", "enter_project", "manifest_files", "next_step", "prepare_vault"]
