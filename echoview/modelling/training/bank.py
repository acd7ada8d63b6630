"""Uncertainty-guided segment selection: Algorithm 1 of the STFM paper.

The bank stays in the main process and hands the loader finished choices. Inside a Dataset, its
updates would never reach the loader's workers.
"""

from collections.abc import Sequence

import numpy as np

from echoview.modelling.simulate.rng import Rng

UNSEEN = -0.1
SMOOTHING = 0.3


class SegmentBank:
    def __init__(self, segment_counts: Sequence[int], epsilon: float) -> None:
        self._epsilon = epsilon
        self._starts = np.cumsum([0, *segment_counts])
        self.confidence = np.full(self._starts[-1], UNSEEN)

    def choose(self, clip: int, rng: Rng, *, guided: bool) -> int:
        scores = self.confidence[self._starts[clip] : self._starts[clip + 1]]
        if not guided or rng.chance(self._epsilon) or scores.max() == UNSEEN:
            return rng.integer(0, len(scores))
        return int(scores.argmax())

    def update(self, clip: int, segment: int, uncertainty: float) -> None:
        slot, new = self._starts[clip] + segment, 1 - uncertainty
        old = self.confidence[slot]
        self.confidence[slot] = new if old == UNSEEN else SMOOTHING * new + (1 - SMOOTHING) * old
