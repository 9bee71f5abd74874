"""Finding notes by what they say."""

from vaultkit.features.search.gathered import Excerpt, Gathered
from vaultkit.features.search.gathering import gather_passages
from vaultkit.features.search.likeness import MEANT_TO_REPEAT, content_of, repeated_by
from vaultkit.features.search.ranking import Hit, Hits, rank

__all__ = [
    "MEANT_TO_REPEAT",
    "Excerpt",
    "Gathered",
    "Hit",
    "Hits",
    "content_of",
    "gather_passages",
    "rank",
    "repeated_by",
]
