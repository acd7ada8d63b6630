"""The sides of the window."""
