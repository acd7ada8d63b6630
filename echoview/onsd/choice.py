"""From a score a frame to the best frame and a few alternatives."""

import numpy as np

from echoview.arrays import Array

MOST_CANDIDATES = 3
_LEAST_GAP_S = 0.4
_VALLEY = 0.75  # between separate moments, the score falls under this share of the lower peak


def candidates(scores: Array, times_s: Array, threshold: float) -> list[int]:
    """Frames that reach the threshold, from separate moments, the best first."""
    chosen: list[int] = []
    for index in np.argsort(-scores, kind="stable").tolist():
        if scores[index] < threshold or len(chosen) == MOST_CANDIDATES:
            break
        if all(_are_separate(scores, times_s, index, other) for other in chosen):
            chosen.append(index)
    return chosen


def _are_separate(scores: Array, times_s: Array, lower: int, higher: int) -> bool:
    between = scores[min(lower, higher) : max(lower, higher)]
    return bool(
        abs(times_s[lower] - times_s[higher]) >= _LEAST_GAP_S
        and between.min() < _VALLEY * scores[lower]
    )
