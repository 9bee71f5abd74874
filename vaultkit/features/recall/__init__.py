"""Reading one note, and listing notes by property, time or tag."""
