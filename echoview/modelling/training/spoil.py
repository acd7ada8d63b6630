"""Turns a window into one from which no view should be read."""

from collections.abc import Callable

import cv2
import numpy as np

from echoview.arrays import Array, Picture
from echoview.modelling.simulate.rng import Rng

Change = Callable[[Picture], Picture]


def spoilt(squares: list[Picture], rng: Rng) -> list[Picture]:
    kind = rng.weighted({_lifted: 3, _smeared: 3, _turned: 2.5, _doubled: 1.5})
    return list(map(kind(squares[0], rng), squares))


def _lifted(first: Picture, rng: Rng) -> Change:
    """Without contact only the near field still rings."""
    start = rng(0, 0.15)
    stops = [start, start + rng(0.05, 0.22)]
    fade = np.interp(np.linspace(0, 1, len(first)), stops, [1, rng(0, 0.07)])[:, None, None]
    return lambda square: (square * fade).astype(np.uint8)


def _smeared(first: Picture, rng: Rng) -> Change:
    """A probe that is swept too fast. The scan's outline may stay sharp."""
    size = len(first)
    across, down = rng(0.055, 0.13), rng(0.045, 0.1)
    outline = cv2.convexHull(np.argwhere(first.max(axis=2).T > 4).astype(np.int32))
    mask: Array = np.full(first.shape[:2], 255, np.uint8)
    if outline is not None and rng.chance(0.7):
        mask = cv2.fillConvexPoly(np.zeros_like(mask), outline, (255,))
    gain = rng(0.9, 1.8)

    def smear(square: Picture) -> Picture:
        small = cv2.resize(square, (32, 32), interpolation=cv2.INTER_AREA)
        small = cv2.GaussianBlur(small, (0, 0), sigmaX=32 * across, sigmaY=32 * down)
        large = cv2.convertScaleAbs(cv2.resize(small, (size, size)), alpha=gain)
        return cv2.bitwise_and(large, large, mask=mask)

    return smear


def _turned(first: Picture, rng: Rng) -> Change:
    """On its side or upside down, one view passes for another."""
    turn = rng.pick([cv2.ROTATE_90_CLOCKWISE, cv2.ROTATE_90_COUNTERCLOCKWISE, None])
    return lambda square: cv2.flip(square, 0) if turn is None else cv2.rotate(square, turn)


def _doubled(first: Picture, rng: Rng) -> Change:
    """A dual screen, whose halves need not show the same view."""
    size, scale, apart = len(first), rng(0.48, 0.75), rng(0.24, 0.33)
    margin = size * (1 - scale) / 2
    places = [
        np.array([[scale, 0, margin + side * apart * size], [0, scale, margin]]) for side in (-1, 1)
    ]
    return lambda square: cv2.max(*(cv2.warpAffine(square, at, (size, size)) for at in places))
