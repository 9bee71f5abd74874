"""Doubts, hypotheses, and settling what was learnt."""
