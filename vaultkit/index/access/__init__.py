"""What agents may do with each note. This package alone decides that; docs/access.md has the rules."""

from vaultkit.index.access.intent import follow_intent
from vaultkit.index.access.policy import AccessPolicy
from vaultkit.index.access.rules import STRICTNESS, AccessTable, literal_pattern, pattern_matcher

__all__ = ["STRICTNESS", "AccessPolicy", "AccessTable", "follow_intent", "literal_pattern", "pattern_matcher"]
