"""Import and export. Each format's module turns what it reads into a Bundle; `placing` stages that."""

from vaultkit.features.transfer.empty_folder import filling

__all__ = ["filling"]
