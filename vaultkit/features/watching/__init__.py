"""The background work of `serve` and `watch`."""
