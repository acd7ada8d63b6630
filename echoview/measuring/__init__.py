"""Shapes that a person draws become values, and a study's values become its worksheet."""
