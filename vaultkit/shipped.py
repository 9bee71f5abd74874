"""Finds the folders that come with vaultkit."""

from pathlib import Path
from typing import Literal

_PACKAGE = Path(__file__).resolve().parent


def shipped(name: Literal["templates", "sample-vault"]) -> Path:
    """A wheel holds them inside the package; a checkout has them beside it."""
    inside = _PACKAGE / "_shipped"
    return (inside if inside.is_dir() else _PACKAGE.parent) / name
