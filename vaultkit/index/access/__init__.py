"""What agents may do with each note. This package alone decides that; docs/access.md has the rules."""

from vaultkit.index.access.intent import follow_intent
from vaultkit.index.access.local_record import forget_sightings
from vaultkit.index.access.policy import AccessPolicy
from vaultkit.index.access.rules import STRICTNESS, AccessTable, literal_pattern, pattern_matcher

__all__ = [
    "STRICTNESS",
    "AccessPolicy",
    "AccessTable",
    "follow_intent",
    "forget_sightings",
    "literal_pattern",
    "pattern_matcher",
]
