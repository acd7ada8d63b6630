"""Finds rows of letters in a picture. It reads none of them."""

import cv2
import numpy as np

from echoview.arrays import Array

_LEAST_LETTERS = 3
_CONTRASTS = (40, 80, 130)  # thin letters break at the higher; bold ones merge at the lower


def lettering(grey: Array) -> Array:
    """255 in the box of each letter of a word. Speckle seldom makes a row of equal marks."""
    found = np.zeros_like(grey)
    reach = cv2.getStructuringElement(cv2.MORPH_RECT, (max(grey.shape) // 70 | 5,) * 2)
    for polarity in (cv2.MORPH_TOPHAT, cv2.MORPH_BLACKHAT):
        strokes = cv2.morphologyEx(grey, polarity, reach)
        for contrast in _CONTRASTS:
            for left, top, width, height in _in_words(_marks(strokes, contrast)):
                found[top : top + height, left : left + width] = 255
    return found


def _marks(strokes: Array, contrast: int) -> Array:
    """The left, top, width and height of each mark that has a letter's size."""
    found = cv2.connectedComponentsWithStats((strokes > contrast).astype(np.uint8))[2][1:]
    width, height, area = found[:, 2:].T
    sized = (height >= max(6, len(strokes) / 100)) & (height < len(strokes) / 10)
    shaped = (width < 1.6 * height) & (width > 0.3 * height) & (area > 0.25 * width * height)
    return np.asarray(found[sized & shaped, :4][:2000])


def _in_words(boxes: Array) -> Array:
    left, top, _, height = boxes.T
    bottom = top + height
    level = np.abs(bottom - bottom[:, None]) <= height // 14
    alike = np.abs(height - height[:, None]) <= 0.35 * height
    near = np.abs(left - left[:, None]) < 3.5 * height
    return np.asarray(boxes[(level & alike & near).sum(axis=1) >= _LEAST_LETTERS])
