"""Starting a vault, committing hand edits, and checking its state."""
