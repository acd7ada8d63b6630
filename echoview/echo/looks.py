"""Small zooms and tilts of an anchor. Evidence summed over them depends less on the framing."""

import math

import cv2

from echoview.arrays import Picture

_LOOKS = ((1.0, 0), (1.12, 6), (0.9, -6), (1.12, -6), (0.9, 6), (1.2, 0))  # zoom, degrees


def share_out(anchors: list[int], wanted: int) -> dict[int, list[int]]:
    """Each anchor gets other looks than its neighbour, so a clip's cost hardly grows."""
    each, kinds = math.ceil(wanted / len(anchors)), min(wanted, len(_LOOKS))
    return {
        anchor: [(place * each + step) % kinds for step in range(each)]
        for place, anchor in enumerate(anchors)
    }


def seen(square: Picture, look: int) -> Picture:
    """Look 0 is the square as it is."""
    if not look:
        return square
    (zoom, degrees), size = _LOOKS[look], len(square)
    matrix = cv2.getRotationMatrix2D(((size - 1) / 2,) * 2, degrees, zoom)
    return cv2.warpAffine(square, matrix, (size, size))
