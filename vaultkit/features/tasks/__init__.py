"""Notes of type task, and checkboxes in any note."""
