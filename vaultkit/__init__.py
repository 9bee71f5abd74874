"""Memory for AI agents that people can read."""

from importlib import import_module
from typing import TYPE_CHECKING

from vaultkit.errors import VaultError

if TYPE_CHECKING:
    from vaultkit.results import Listing, NoteRef, Result, Written
    from vaultkit.vault import Vault
else:  # Every process imports this first, also a worker that needs only the parser.

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("vaultkit.vault" if name == "Vault" else "vaultkit.results"), name)

    def __dir__():
        return [*globals(), *__all__]


__all__ = ["Listing", "NoteRef", "Result", "Vault", "VaultError", "Written"]
