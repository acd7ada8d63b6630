"""A closed outline's area, and a ventricle's volume by the method of discs. All in millimetres."""

import math
from dataclasses import dataclass

import numpy as np

from echoview.arrays import Array
from echoview.measuring.errors import MeasuringError

DISC_COUNT = 20
_NARROWEST_ANNULUS = 0.12  # of the long axis; ends closer than this were joined by the hand


@dataclass(frozen=True)
class Discs:
    length_mm: float
    diameters_mm: tuple[float, ...]  # from the base to the apex

    def volume_mm3(self, other: "Discs | None" = None) -> float:
        """With a second plane the discs are ellipses, stacked along the longer axis."""
        other = other or self
        faces = math.pi / 4 * float(np.dot(self.diameters_mm, other.diameters_mm))
        return faces * max(self.length_mm, other.length_mm) / DISC_COUNT


def area_mm2(outline: Array) -> float:
    x, y = outline.T
    area = abs(float(x @ np.roll(y, -1) - y @ np.roll(x, -1))) / 2
    # The lobes of a figure of eight cancel in that sum, but not in a sum of chords.
    by_chords = float(_chords(outline, y.min(), y.max(), 400).mean() * np.ptp(y))
    if not area or abs(by_chords - area) > 0.03 * area:
        raise MeasuringError("The trace crosses itself or encloses nothing. Draw it again.")
    return area


def long_axis(outline: Array) -> tuple[Array, Array]:
    """From midway between the trace's ends, which lie on the annulus, to its farthest point."""
    base = (outline[0] + outline[-1]) / 2
    return base, outline[np.linalg.norm(outline - base, axis=1).argmax()]


def discs(outline: Array) -> Discs:
    base, apex = long_axis(outline)
    length = math.dist(base, apex)
    if math.dist(outline[0], outline[-1]) <= _NARROWEST_ANNULUS * length:
        raise MeasuringError(
            "Trace from one side of the mitral annulus, round the apex, to the other side."
        )
    along = (apex - base) / length
    upright = (outline - base) @ np.array([[along[1], -along[0]], along]).T
    return Discs(length, tuple(_chords(upright, 0, length, DISC_COUNT).tolist()))


def _chords(outline: Array, low: float, high: float, count: int) -> Array:
    """The width that lies inside the outline, at the middle of each of `count` equal slices."""
    (x0, y0), (x1, y1) = outline.T, np.roll(outline, -1, axis=0).T
    levels = (low + (np.arange(count) + 0.5) * (high - low) / count)[:, None]
    cut = (y0 <= levels) != (y1 <= levels)
    crossings = x0 + (levels - y0) * (x1 - x0) / np.where(y0 == y1, 1, y1 - y0)
    # A level crosses an even number of edges; the edges that it misses pair up at zero width.
    edges = np.sort(np.where(cut, crossings, x0.max()), axis=1)[:, : len(outline) // 2 * 2]
    return np.asarray((edges[:, 1::2] - edges[:, ::2]).sum(axis=1))
