"""What runs away from the GUI thread: opening, decoding, analysing."""
