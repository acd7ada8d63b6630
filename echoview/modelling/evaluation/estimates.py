"""A measured value with its 95% interval and the count behind it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from echoview.arrays import Array

_Z = 1.96
_RESAMPLES = 1000


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    count: int

    def __str__(self) -> str:
        return f"{self.value:.2f} ({self.low:.2f} to {self.high:.2f}, n={self.count})"


def share(outcomes: Sequence[bool] | Array) -> Estimate | None:
    """With Wilson's interval, which holds for small counts."""
    if not (count := len(outcomes)):
        return None
    value, spread = float(np.mean(outcomes)), _Z**2 / count
    centre = (value + spread / 2) / (1 + spread)
    half = float(np.sqrt(spread * value * (1 - value) + spread**2 / 4)) / (1 + spread)
    return Estimate(
        round(value, 4), round(max(centre - half, 0), 4), round(min(centre + half, 1), 4), count
    )


def bootstrap(items: Array, statistic: Callable[[Array], float] = np.mean) -> Estimate | None:
    if not (count := len(items)):
        return None
    picks = np.random.default_rng(0).integers(0, count, (_RESAMPLES, count))
    low, high = np.percentile([statistic(items[pick]) for pick in picks], [2.5, 97.5])
    return Estimate(
        round(float(statistic(items)), 4), round(float(low), 4), round(float(high), 4), count
    )


def area_under_roc(positives: Array, negatives: Array) -> float:
    ordered = np.sort(negatives)
    below = np.searchsorted(ordered, positives, "left") + np.searchsorted(
        ordered, positives, "right"
    )
    return float(below.mean() / (2 * len(ordered)))
