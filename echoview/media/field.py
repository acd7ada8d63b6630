"""Finds the scan among the text and menus of a scanner's screen."""

from dataclasses import dataclass

import cv2
import numpy as np

from echoview.arrays import Array, Picture
from echoview.media.clip import Clip

_WORKING_SIZE = 160  # at this size a line of text is thinner than `_THICKER_THAN_TEXT`
_THICKER_THAN_TEXT = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_SAMPLED_FRAMES = 5


@dataclass(frozen=True, eq=False)
class ScanField:
    outline: Array  # a convex polygon in pixels, (corners, 2)
    black: float  # the grey levels that the scan spans
    white: float
    found: bool  # False when nothing looks like a scan; the outline is then the whole picture

    def mask(self, height: int, width: int) -> Array:
        return cv2.fillConvexPoly(
            np.zeros((height, width), np.uint8), self.outline.astype(np.int32), (255,)
        )


def find_field(clip: Clip) -> ScanField:
    indices = np.unique(np.linspace(0, clip.frame_count - 1, _SAMPLED_FRAMES).astype(int))
    boxes = np.array([region.box for region in clip.regions] or [(0, 0, clip.width, clip.height)])
    box = (*boxes[:, :2].min(axis=0), *boxes[:, 2:].max(axis=0))
    return field_in(list(clip.frames(indices.tolist())), box)


def field_in(pictures: list[Picture], box: tuple[int, ...] | None = None) -> ScanField:
    left, top, right, bottom = box or (0, 0, *pictures[0].shape[1::-1])
    extent = np.array([right - left, bottom - top])
    size = np.maximum(extent * _WORKING_SIZE // extent.max(), 1)
    greys = [
        cv2.cvtColor(picture[top:bottom, left:right], cv2.COLOR_RGB2GRAY) for picture in pictures
    ]
    small = np.stack(
        [cv2.resize(grey, size.tolist(), interpolation=cv2.INTER_AREA) for grey in greys]
    )
    scan = _scan_pixels(small)
    if found := bool(scan.any()):
        scan = cv2.dilate(scan, _NEIGHBOURS)
    else:
        scan[:] = 1
    hull = cv2.convexHull(cv2.findNonZero(scan))
    inside = cv2.fillConvexPoly(scan, hull, (1,)) > 0
    black, white = np.percentile(small[:, inside], [3, 99.3])
    outline = hull[:, 0] / np.maximum(size - 1, 1) * (extent - 1) + (left, top)
    return ScanField(outline, float(black), float(white), found)


def _scan_pixels(frames: Array) -> Array:
    """A scan is unlike the background, textured, thicker than text and, in a cine, moving."""
    brightest, darkest = frames.max(axis=0), frames.min(axis=0)
    flat = cv2.morphologyEx(brightest, cv2.MORPH_GRADIENT, _NEIGHBOURS) <= 1
    background = int(np.bincount(brightest[flat]).argmax()) if flat.mean() > 0.03 else 0
    lit = (np.abs(brightest.astype(int) - background) > 3) & ~flat
    mask = cv2.morphologyEx(lit.astype(np.uint8), cv2.MORPH_OPEN, _THICKER_THAN_TEXT)
    count, labels = cv2.connectedComponents(mask, connectivity=4)
    weight = np.bincount(labels[mask > 0], minlength=count).astype(float)
    moving = np.bincount(labels[(mask > 0) & (brightest - darkest > 8)], minlength=count)
    if moving.sum() > 0.1 * weight.sum():
        weight = moving.astype(float)
    kept = (weight > 0.1 * weight.max()) & (weight.max() > 0.01 * mask.size)
    return np.asarray(kept[labels], np.uint8)
