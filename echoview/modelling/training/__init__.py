"""Data sets, training loops, evaluation and the writing of bundles."""
