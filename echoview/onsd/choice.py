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
    """The best frame and the unbroken run of good frames round it, thinned evenly if it is long."""
    best = int(scores.argmax())
    poor = np.flatnonzero(scores < max(threshold, _NEARLY_BEST * scores[best]))
    if best in poor:
        return [best]
    first, last = (
        poor[poor < best].max(initial=-1) + 1,
        poor[poor > best].min(initial=len(scores)) - 1,
    )
    return sorted(
        {best, *np.linspace(first, last, MOST_NEIGHBOURS - 1).round().astype(int).tolist()}
    )


def _are_separate(scores: Array, times_s: Array, lower: int, higher: int) -> bool:
    between = scores[min(lower, higher) : max(lower, higher)]
    return bool(
        abs(times_s[lower] - times_s[higher]) >= _LEAST_GAP_S
        and between.min() < _VALLEY * scores[lower]
    )
