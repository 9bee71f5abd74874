"""Making new notes."""
