"""One folder for each feature, with its verbs, commands, results and logic."""
