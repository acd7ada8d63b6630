"""The middle of the window: pictures, calipers and timelines."""
