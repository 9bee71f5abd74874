"""What was changed, and how a person accepts it, approves it or takes it back."""

from vaultkit.features.review.reversals import undone

__all__ = ["undone"]
