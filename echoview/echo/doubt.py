"""Why a segment has no answer, and that in words."""

from collections.abc import Sequence

import cv2
import numpy as np

from echoview.arrays import Picture

DOUBTFUL_FROM = 0.5  # the uncertainty at which the prior outweighs the evidence
REASONS = {
    "blank": "No picture: the probe may have lifted off",
    "blurred": "Too blurred to tell",
    "no_view": "Between views, or not a view that the model knows",
    "split": "It resembles more than one view",
}
_DARKEST = 30  # grey levels, of a square whose range has been stretched
_SMOOTHEST = 0.012  # fine detail as a share of brightness


def reason_for(uncertainty: float, anchors: Sequence[Picture]) -> str:
    """The model decides that there is doubt. The pixels only say which kind it is."""
    if uncertainty < DOUBTFUL_FROM:
        return "split"
    grey = np.hstack([cv2.cvtColor(square, cv2.COLOR_RGB2GRAY) for square in anchors])
    deep = grey[len(grey) * 2 // 5 :].astype(np.float32)
    if np.percentile(deep, 95) < _DARKEST:
        return "blank"
    lit = deep >= _DARKEST
    detail = np.abs(deep - cv2.blur(deep, (3, 3)))[lit] / deep[lit]
    return "blurred" if np.median(detail) < _SMOOTHEST else "no_view"
