"""Makes probabilities mean what they say, and sets how sure an accepted answer must be."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from echoview.arrays import Array
from echoview.echo.evidence import Head

_WANTED_PRECISION = 0.97
_LEAST_THRESHOLD = 0.6
_CAUTIOUS_THRESHOLD = 0.9
_ENOUGH_CLIPS = 30


def calibrate(head: Head, logits: Sequence[Array], truth: Array) -> tuple[Head, float]:
    """The head with its best sharpness, and the probability from which to accept."""
    if len(truth) < _ENOUGH_CLIPS:
        return replace(head, sharpness=1.0), _CAUTIOUS_THRESHOLD

    def probabilities(candidate: Head) -> Array:
        return np.array([candidate.fuse(anchors)[0] for anchors in logits])

    def surprise(candidate: Head) -> float:
        return float(-np.log(probabilities(candidate)[np.arange(len(truth)), truth] + 1e-6).mean())

    head = min(
        (replace(head, sharpness=round(float(power), 2)) for power in np.geomspace(0.3, 3, 25)),
        key=surprise,
    )
    shares = probabilities(head)
    confidence, right = shares.max(axis=1), shares.argmax(axis=1) == truth
    for threshold in np.arange(_LEAST_THRESHOLD, 0.96, 0.01):
        accepted = confidence >= threshold
        if accepted.any() and right[accepted].mean() >= _WANTED_PRECISION:
            break
    return head, round(float(threshold), 2)
