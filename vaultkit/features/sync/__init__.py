"""One person's whole vault on several devices."""
