"""Search by meaning: the model, and a vector for each passage."""
