"""Measures models, with counts and intervals."""
