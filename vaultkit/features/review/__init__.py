"""What was changed, and how a person accepts it, approves it or takes it back."""

from vaultkit.features.review.reversals import undone
from vaultkit.features.review.review import waiting_changes

__all__ = ["undone", "waiting_changes"]
