"""Taking a note or a text out of the files and the whole history."""
