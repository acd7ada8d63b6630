"""Regions with round scales, and shapes to draw in them."""

import numpy as np

from echoview.media.regions import Mode, Region
from echoview.review.decisions import Measurement

FLAT = Region((0, 0, 400, 400), (0.5, 0.5))
SPECTRUM = Region((0, 400, 400, 800), (0.005, -1), Mode.SPECTRAL, (0, 500))
M_MODE = Region((0, 400, 400, 800), (0.005, 0.5), Mode.M_MODE, (0, 400))


def drawn(points, name="", frame=0):
    shape = {1: "point", 2: "line"}.get(len(points), "trace")
    return Measurement(frame, tuple(map(tuple, np.array(points, float).tolist())), name, shape)


def half_ellipse(radius_mm, length_mm, degrees=0):
    """A ventricle in FLAT, open at its base."""
    turn = np.linspace(0, np.pi, 181)
    outline = radius_mm * np.cos(turn) - 1j * length_mm * (np.sin(turn) - 0.5)
    tilted = 200 + 200j + 2 * outline * np.exp(1j * np.radians(degrees))
    return np.column_stack([tilted.real, tilted.imag])


def half_sine(peak_cm_per_s, seconds):
    """One beat in SPECTRUM."""
    share = np.linspace(0, 1, 101)
    heights = (peak_cm_per_s * np.sin(np.pi * share)).round(9)
    return np.column_stack([100 + 200 * seconds * share, 500 - heights])
