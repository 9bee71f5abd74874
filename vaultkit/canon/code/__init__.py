"""Notes about code: which repository they mean, and whether its files are still as they were."""
