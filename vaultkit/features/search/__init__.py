"""Finding notes by what they say."""

from vaultkit.features.search.gathered import Excerpt, Gathered
from vaultkit.features.search.gathering import gather_passages
from vaultkit.features.search.likeness import COMPARED_CHARACTERS, similar
from vaultkit.features.search.ranking import Hit, Hits, rank

__all__ = ["COMPARED_CHARACTERS", "Excerpt", "Gathered", "Hit", "Hits", "gather_passages", "rank", "similar"]
