"""One module for each client's format. None of the formats is a published one, so each skips and counts."""
