"""How using the index can fail."""

import sqlite3

# What the sidecar raises, the text index included.
IndexFailure = sqlite3.DatabaseError


class Outdated(Exception):
    """A read met a file that has changed since the index saw it."""

    def __init__(self, path: str) -> None:
        self.path = path


def is_damage(error: IndexFailure) -> bool:
    """Whether building the sidecar anew would help, as it would not for a full disk."""
    return type(error) is sqlite3.DatabaseError or str(error).startswith("no such table")
