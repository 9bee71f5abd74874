"""Finding notes by what they say."""

from vaultkit.features.search.likeness import COMPARED_CHARACTERS, similar
from vaultkit.features.search.ranking import rank
from vaultkit.features.search.verbs import DEFAULT_LIMIT, Hit, Hits

__all__ = ["COMPARED_CHARACTERS", "DEFAULT_LIMIT", "Hit", "Hits", "rank", "similar"]
