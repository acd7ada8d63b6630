"""What a de-identified copy keeps of a picture: the scan itself, and nothing round it.

`field` finds the scan for the models, where a banner too many does no harm. Here it names someone.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from echoview.arrays import Array, Picture, Point
from echoview.media.clip import Clip
from echoview.media.lettering import lettering

Outline = tuple[Point, ...]
Box = tuple[int, int, int, int]

_SAMPLED_FRAMES = 5
_WORKING_SIZE = 480  # the sizes below are pixels at this size
_WINDOW = 15  # wider than a letter's stroke
_THICKER_THAN_A_LINE = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (15, 15))
_ALONG_A_LINE = np.ones((7, 41), np.uint8)  # to the letters that were missed
_BAR_REACH = 0.2  # of the picture, from its edge
_NO_SCAN = "No scan was found in the picture."
_LETTERING = "There seems to be writing inside the scan's outline."
_SCATTERED = "The scan's outline is unclear."
_NO_STRIP = "The file does not say where its strip is."


@dataclass(frozen=True)
class ScanMask:
    outlines: tuple[Outline, ...]  # polygons on the stored pixel grid
    doubt: str | None = None  # why a person should look before it is used

    @classmethod
    def drawn(cls, outlines: Iterable[Iterable[Sequence[float]]]) -> "ScanMask":
        polygons = (tuple((float(x), float(y)) for x, y in outline) for outline in outlines)
        return cls(tuple(polygon for polygon in polygons if len(polygon) > 2))

    def pixels(self, height: int, width: int) -> Array:
        """255 where the picture is kept."""
        kept = np.zeros((height, width), np.uint8)
        for outline in self.outlines:  # one at a time, or an overlap would be a hole
            cv2.fillPoly(kept, [np.rint(outline).astype(np.int32)], (255,))
        return kept

    def applied(self, picture: Picture) -> Picture:
        return cv2.bitwise_and(picture, picture, mask=self.pixels(*picture.shape[:2]))


def find_mask(clip: Clip) -> ScanMask:
    indices = np.unique(np.linspace(0, clip.frame_count - 1, _SAMPLED_FRAMES).astype(int))
    greys = [cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in clip.frames(indices.tolist())]
    strips = [region.box for region in clip.all_regions if region.kind.is_strip]
    panes = [region.box for region in clip.regions]
    mask = mask_in(greys, panes, strips)
    if clip.mode.is_strip and not strips:
        return ScanMask(mask.outlines, _NO_STRIP)
    return mask


def mask_in(greys: list[Array], panes: Sequence[Box] = (), strips: Sequence[Box] = ()) -> ScanMask:
    """A header's `panes` bound the search, but often hold text too. Its `strips` are kept whole."""
    height, width = greys[0].shape
    zoom = _WORKING_SIZE / max(height, width)
    size = max(round(width * zoom), 1), max(round(height * zoom), 1)
    small = [cv2.resize(grey, size, interpolation=cv2.INTER_AREA) for grey in greys]
    allowed = ScanMask(tuple(map(_corners, panes or [(0, 0, width, height)]))).pixels(height, width)
    allowed &= ~ScanMask(tuple(map(_corners, strips))).pixels(height, width)
    letters = np.max([lettering(grey) for grey in greys], axis=0)
    scan = np.mean([_speckled(grey) for grey in small], axis=0) > 0.3
    scan &= cv2.resize(allowed, size, interpolation=cv2.INTER_AREA) == 255
    scan &= _between_bars(small[0])[:, None] & _between_bars(small[0].T)
    scan &= cv2.dilate(cv2.resize(letters, size, interpolation=cv2.INTER_AREA), _ALONG_A_LINE) == 0
    scan = _main_parts(scan)
    outlines, doubt = list(map(_corners, strips)), None
    if scan.any():
        hull = cv2.convexHull(cv2.findNonZero(scan))[:, 0]
        outlines.append(tuple(map(tuple, ((hull + 0.5) / zoom - 0.5).tolist())))
        doubt = _SCATTERED if scan.sum() < 0.4 * cv2.contourArea(hull) else None
    elif not strips:
        return ScanMask((), _NO_SCAN)
    if (letters & ScanMask(tuple(outlines)).pixels(height, width)).any():
        doubt = _LETTERING
    return ScanMask(tuple(outlines), doubt)


def _corners(box: Box) -> Outline:
    left, top, right, bottom = box
    return (left, top), (right - 1, top), (right - 1, bottom - 1), (left, bottom - 1)


def _speckled(grey: Array) -> Array:
    """Between its strokes, writing has a plain ground, of whatever colour. Speckle has none."""
    window = _WINDOW, _WINDOW
    off = cv2.absdiff(grey, cv2.medianBlur(grey, _WINDOW)).astype(np.float32)
    spread = np.sqrt(np.maximum(cv2.blur(off * off, window), 0))
    plain = cv2.blur((off <= 0.15 * spread).astype(np.float32), window)
    faint = (spread > 0.5) & (spread < 5) & (plain < 0.7)  # too few grey levels to tell by
    return np.asarray((plain < 0.3) | faint)


def _between_bars(grey: Array) -> Array:
    """The rows between the bars at top and bottom, whose edges run straight across the picture."""
    levels = cv2.blur(grey, (9, 1)).astype(int)
    edges = np.flatnonzero((np.abs(levels[3:] - levels[:-3]) > 6).mean(axis=1) > 0.93)
    reach, rows = _BAR_REACH * len(grey), np.arange(len(grey))
    top = max(edges[edges < reach] + 2, default=0)
    bottom = min(edges[edges > len(grey) - reach] + 1, default=len(grey))
    return np.asarray((rows >= top) & (rows <= bottom))


def _main_parts(scan: Array) -> Array:
    thick = cv2.morphologyEx(
        scan.astype(np.uint8), cv2.MORPH_OPEN, _THICKER_THAN_A_LINE, borderValue=(0,)
    )
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(thick, connectivity=4)
    areas = np.append(0, boxes[1:, cv2.CC_STAT_AREA])
    kept = (areas > 0.04 * areas.max()) & (areas.max() > 0.01 * scan.size)
    return np.asarray(kept[labels], np.uint8)
