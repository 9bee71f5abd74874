"""Bases and Dataview queries, and the properties that they can ask about."""

from vaultkit.features.query.dispatch import check_base, run_embedded, shared_budget, with_embeds
from vaultkit.features.query.embeds import FENCE_LANGUAGES, Embedded, embedded_queries, inline_language
from vaultkit.features.query.limits import Budget
from vaultkit.features.query.writing import create_base, write_base

__all__ = [
    "FENCE_LANGUAGES",
    "Budget",
    "Embedded",
    "check_base",
    "create_base",
    "embedded_queries",
    "inline_language",
    "run_embedded",
    "shared_budget",
    "with_embeds",
    "write_base",
]
