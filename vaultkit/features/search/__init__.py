"""Finding notes by what they say."""
