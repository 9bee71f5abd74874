"""Typed questions to the catalog. Time, validity and hiding are applied here, once."""
