"""Seeded random draws, in the forms that the simulators use."""

from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np

from echoview.arrays import Array

T = TypeVar("T")


class Rng:
    """`rng(low, high)` is a uniform draw. Equal seeds give equal draws."""

    def __init__(self, *seed: int) -> None:
        self.generator = np.random.default_rng(seed)

    def __call__(self, low: float, high: float) -> float:
        return low + (high - low) * self.generator.random()

    def chance(self, probability: float) -> bool:
        return self.generator.random() < probability

    def normal(self, deviation: float) -> float:
        return deviation * self.generator.standard_normal()

    def integer(self, low: int, stop: int) -> int:
        return int(self.generator.integers(low, stop))

    def sign(self) -> int:
        return 1 if self.chance(0.5) else -1

    def seed(self) -> int:
        return self.integer(0, 2**31)

    def pick(self, options: Sequence[T]) -> T:
        return options[self.integer(0, len(options))]

    def weighted(self, weights: dict[T, float]) -> T:
        shares = np.array(list(weights.values()))
        return list(weights)[self.generator.choice(len(shares), p=shares / shares.sum())]

    def noise(self, *shape: int) -> Array:
        return self.generator.standard_normal(shape, dtype=np.float32)

    def clouds(self, shape: tuple[int, ...], rows: int, columns: int) -> Array:
        """Smooth noise of about unit deviation, with so many blobs down and across."""
        size = (shape[1], shape[0])
        return cv2.resize(self.noise(rows, columns), size, interpolation=cv2.INTER_CUBIC)
