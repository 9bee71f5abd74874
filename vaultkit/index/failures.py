"""How using the index can fail."""

import sqlite3

# What the sidecar raises, the text index included.
IndexFailure = sqlite3.DatabaseError
