"""Lengths on a picture. Millimetres come only from a scale that is trusted."""

import math
from dataclasses import dataclass

from echoview.arrays import Point
from echoview.media.clip import Clip, Region


@dataclass(frozen=True)
class Length:
    px: float
    mm: float | None

    def __str__(self) -> str:
        return f"{self.px:.0f} px" if self.mm is None else f"{self.mm:.1f} mm"


def scaled_regions(clip: Clip, mm_per_px: float | None) -> tuple[Region, ...]:
    """A scale that a person gives, measured across, serves a clip that has none of its own."""
    if clip.regions or not mm_per_px:
        return clip.regions
    return (Region((0, 0, clip.width, clip.height), (mm_per_px, mm_per_px * clip.pixel_aspect)),)


def measure(regions: tuple[Region, ...], start: Point, end: Point) -> Length:
    across, down = end[0] - start[0], end[1] - start[1]
    scales = [region.mm_per_px for region in regions if region.holds(start) and region.holds(end)]
    mm = math.hypot(across * scales[0][0], down * scales[0][1]) if scales else None
    return Length(math.hypot(across, down), mm)
