"""The second pass's input: an upright square round the measuring site, of a set size in mm."""

import math

import cv2
import numpy as np

from echoview.arrays import Array, Picture
from echoview.media.field import ScanField

SPAN_MM = 15.0
BELOW_SITE_MM = 1.5  # its middle, so that it holds the globe's wall and 9 mm of the nerve
_LEAST_WHITE = 20  # grey levels; stretching less than this would only show noise


class Patch:
    def __init__(
        self,
        site: Array,
        mm_per_px: float,
        pixel_aspect: float,
        size: int,
        span_mm: float = SPAN_MM,
    ) -> None:
        """`site` is in the picture's pixels, and `mm_per_px` is measured across them."""
        self._size, self.px_per_mm = size, size / span_mm
        self._step = np.array([1, 1 / pixel_aspect]) / (mm_per_px * self.px_per_mm)
        self._origin = (
            site + (np.array([0, BELOW_SITE_MM]) * self.px_per_mm - (size - 1) / 2) * self._step
        )

    def __call__(self, picture: Picture, field: ScanField) -> Picture:
        """Grey, on black outside the scan."""
        grey = cv2.subtract(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), np.array([field.black]))
        return levelled(self.fit(grey & field.mask(*grey.shape)))

    def fit(self, picture: Array) -> Array:
        """Move and scale only. Fine speckle is averaged, so that it cannot alias."""
        finer = min(math.ceil(self._step.max()), 8)
        step = self._step / finer
        matrix = np.column_stack([np.diag(step), self._origin - step * (finer - 1) / 2])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        large = cv2.warpAffine(picture, matrix, (self._size * finer,) * 2, flags=flags)
        return cv2.resize(large, (self._size, self._size), interpolation=cv2.INTER_AREA)

    def to_picture(self, points: Array) -> Array:
        return np.asarray(self._origin + points * self._step)


def levelled(grey: Array) -> Picture:
    """The same brightness whatever the scanner's gain, in three equal channels."""
    mean, deviation = (value.item() for value in cv2.meanStdDev(grey))
    gain = 200 / max(mean + 2 * deviation, _LEAST_WHITE)
    return cv2.cvtColor(cv2.convertScaleAbs(grey, alpha=gain), cv2.COLOR_GRAY2RGB)
