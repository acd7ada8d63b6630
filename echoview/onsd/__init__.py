"""ONSD: choosing a frame, and placing calipers on it."""
