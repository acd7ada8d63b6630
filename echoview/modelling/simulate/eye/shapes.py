"""Soft edges and random textures, from which echo maps are built."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from echoview.arrays import Array
from echoview.modelling.simulate.rng import Rng


def step(distance_mm: Array, softness_mm: float) -> Array:
    """0 well below zero and 1 well above."""
    return np.asarray((0.5 + distance_mm * (0.5 / softness_mm)).clip(0, 1))


def ridge(distance_mm: Array, half_width_mm: float) -> Array:
    return np.asarray(np.maximum(1 - np.square(distance_mm / (1.6 * half_width_mm)), 0))


@dataclass(frozen=True)
class Maps:
    """Arrays with a value for each pixel."""

    def parts(self) -> list[Array]:
        return [getattr(self, item.name) for item in fields(self)]

    def rows(self, span: slice) -> Self:
        return type(self)(*(part[span] for part in self.parts()))


@dataclass(frozen=True)
class Textures(Maps):
    """Noise of about unit deviation."""

    broad: Array
    layers: Array  # long and level
    rays: Array  # along the beams
    patches: Array  # a few millimetres across
    grain: Array  # short, level streaks
    beads: Array

    @staticmethod
    def cells_mm(rng: Rng) -> list[tuple[float, float]]:
        """The height and width of a blob of each texture."""
        grain, beads = (rng(0.2, 0.6), rng(0.7, 2.2)), (rng(0.25, 0.55), rng(0.4, 0.9))
        return [(5, 4), (0.6, 5), (25, 1.3), (rng(1.5, 3.5), 2), grain, beads]

    @classmethod
    def random(cls, x: Array, z: Array, cells_mm: list[tuple[float, float]], rng: Rng) -> Self:
        depth, width = np.ptp(z), np.ptp(x)
        return cls(
            *(
                rng.clouds((z.size, x.size), int(depth / down) + 1, int(width / across) + 1)
                for down, across in cells_mm
            )
        )

    def mixed(self, other: Self, out_of_plane_mm: float) -> Self:
        """Tissue changes as the plane moves, and fine textures change soonest."""
        phases = np.array([0.45, 0.45, 0.45, 0.7, 1.2, 1.6]) * out_of_plane_mm
        return type(self)(
            *(
                a * float(np.cos(phase)) + b * float(np.sin(phase))
                for a, b, phase in zip(self.parts(), other.parts(), phases, strict=True)
            )
        )
