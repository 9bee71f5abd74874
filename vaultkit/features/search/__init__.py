"""Finding notes by what they say."""

from vaultkit.features.search.likeness import COMPARED_CHARACTERS, similar
from vaultkit.features.search.ranking import Hit, Hits, rank

__all__ = ["COMPARED_CHARACTERS", "Hit", "Hits", "rank", "similar"]
