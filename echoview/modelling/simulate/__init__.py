"""Beating hearts and eye sweeps with known truth."""
