"""Notes as several verbs show them: in full, or as entries of a list."""
