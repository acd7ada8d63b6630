"""What the window shows: its view of the catalogue, the selection, and which files are away."""
