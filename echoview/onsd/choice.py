"""From a score a frame to the best frame and a few alternatives."""

import numpy as np

from echoview.arrays import Array

MOST_CANDIDATES = 3
MOST_NEIGHBOURS = 15
_NEARLY_BEST = 0.85  # of the best score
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


def neighbours(scores: Array, threshold: float) -> list[int]:
    """The best frame and those nearly as good, thinned evenly if they are many.

    A probe that passes the nerve twice gives two peaks, and which is higher is chance, so both
    count. Frames beyond an unusable one do not: the probe may have moved to the other eye.
    """
    best = int(scores.argmax())
    runs = np.cumsum(scores < threshold)
    nearly = scores >= max(threshold, _NEARLY_BEST * scores[best])
    if not len(good := np.flatnonzero(nearly & (runs == runs[best]))):
        return [best]
    places = np.linspace(0, len(good) - 1, MOST_NEIGHBOURS - 1).round().astype(int)
    return sorted({best, *good[places].tolist()})


def _are_separate(scores: Array, times_s: Array, lower: int, higher: int) -> bool:
    between = scores[min(lower, higher) : max(lower, higher)]
    return bool(
        abs(times_s[lower] - times_s[higher]) >= _LEAST_GAP_S
        and between.min() < _VALLEY * scores[lower]
    )
