"""A file becomes a Clip: frames, times, scale and identity."""
