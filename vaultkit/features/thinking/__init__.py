"""Doubts, hypotheses, and settling what was learnt."""

from vaultkit.features.thinking.open_reviews import as_review, under_review

__all__ = ["as_review", "under_review"]
