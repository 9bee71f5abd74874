"""Projects: their members, names and ends."""
