"""Turns files and commits into the catalog's rows."""
