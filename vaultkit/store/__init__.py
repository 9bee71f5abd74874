"""Files and git. The store knows paths, bytes and commits, and nothing of notes."""

from vaultkit.store.command import run_git
from vaultkit.store.files import Change, File, Stamp
from vaultkit.store.history import Recorded
from vaultkit.store.message import REVEALED, Commit, Message, stated_access
from vaultkit.store.repository import create_repository
from vaultkit.store.store import Store
from vaultkit.store.trees import blob_id
from vaultkit.store.writers import BETWEEN_ACTORS, writer_of

__all__ = [
    "BETWEEN_ACTORS", "REVEALED", "Change", "Commit", "File", "Message", "Recorded", "Stamp", "Store",
    "blob_id", "create_repository", "run_git", "stated_access", "writer_of",
]  # fmt: skip
