"""Several writes as one commit."""
