"""Colour Doppler over a sector, and the strips of spectral Doppler and M-mode."""

import cv2
import numpy as np

from echoview.arrays import Array, Picture
from echoview.modelling.simulate.beam import blur
from echoview.modelling.simulate.rng import Rng

_STOPS = [-1, -0.55, -0.01, 0.01, 0.55, 1]
_COLOURS = [
    (90, 235, 255),
    (20, 90, 235),
    (5, 20, 120),
    (125, 10, 5),
    (235, 60, 15),
    (255, 235, 60),
]


class ColourBox:
    def __init__(self, shape: tuple[int, ...], rng: Rng) -> None:
        height, width = shape
        middle, half = rng(0.3, 0.68), rng(0.1, 0.3)
        top = rng(0.03, 0.15) if rng.chance(0.5) else rng(0.15, 0.45)
        bottom = min(top + rng(0.4, 1.2), 0.97)
        self._corners = (
            (int(max(middle - half, 0.02) * width), int(top * height)),
            (int(min(middle + half, 0.98) * width), int(bottom * height)),
        )
        self._box = cv2.rectangle(np.zeros(shape, np.uint8), *self._corners, (1,), -1) > 0
        self._scale, self._threshold = rng(0.4, 1.3), rng(0.03, 0.3)
        self._outline, self._outline_share = rng.integer(90, 230), rng(0, 0.7)
        self._turbulence, self._bleed = rng(0, 1) ** 2, rng(0.7, 4.5)
        self._eddies = rng(0.15, 0.2) if rng.chance(0.5) else rng(0.2, 0.55)
        self._brightness = rng(0.75, 1)
        rows, columns = np.indices(shape, np.float32)
        down = (rows / height - rng(top, bottom)) / rng(0.08, 0.25)
        across = (columns / width - middle - rng.normal(half / 3)) / rng(0.03, 0.12)
        self._jet = np.exp(-(down**2) - across**2) * rng.sign() * rng(0.7, 2) * rng.chance(0.35)

    def paint(self, beams: Picture, velocity: Array, rng: Rng) -> None:
        """Colour the beam grid in place."""
        shape = velocity.shape
        moving = blur((velocity != 0).astype(np.float32), self._bleed, self._bleed) > 0.25
        speed = blur(velocity, 2, 3) * self._scale * (1 + 0.5 * rng.clouds(shape, 6, 12))
        speed += self._jet * rng(0, 1.2)
        speed += self._eddies * rng.clouds(shape, 9, 14) + 0.06 * rng.clouds(shape, 60, 50)
        speed += self._turbulence * speed**2 * rng.clouds(shape, 50, 40)
        shown = self._box & moving & (np.abs(speed) > self._threshold)
        aliased = (speed[shown] + 1) % 2 - 1
        channels = [np.interp(aliased, _STOPS, channel) for channel in np.transpose(_COLOURS)]
        beams[shown] = np.column_stack(channels) * self._brightness
        framed = cv2.rectangle(beams.copy(), *self._corners, (self._outline,) * 3, 1)
        cv2.addWeighted(beams, 1 - self._outline_share, framed, self._outline_share, 0, beams)


def spectral_strip(height: int, width: int, rng: Rng) -> Array:
    beat = (np.arange(width) / (width / rng(2, 6))) % 1
    envelope = np.zeros(width)
    for _ in range(rng.integer(1, 4)):
        envelope += rng.normal(0.4) * np.exp(-(((beat - rng(0.1, 0.9)) / rng(0.04, 0.14)) ** 2))
    envelope *= 1 + 0.08 * rng.noise(width)
    velocity = rng(0.25, 0.75) - np.linspace(0, 1, height)[:, None]
    share = velocity / np.where(np.abs(envelope) < 0.02, 0.02, envelope)
    filled = (share > 0) & (share < 1)
    grey = filled * (rng(0.2, 0.7) + 0.4 * share) + rng(0, 0.12) + (np.abs(velocity) < 0.012)
    return np.asarray(np.clip(grey * (1 + 0.35 * rng.noise(height, width)), 0, 1), np.float32)


def m_mode_strip(height: int, width: int, rng: Rng) -> Array:
    phase = np.arange(width) / width * rng(2, 6) * 2 * np.pi
    rows = np.arange(height)[:, None]
    travel = np.sin(rows / height * rng(3, 9)) * rng(0, 0.07) * height
    depth = (rows + travel * (np.sin(phase) + 0.3 * np.sin(2 * phase + 1))).astype(int) % height
    profile = 0.3 + 0.25 * rng.clouds((height, 1), 9, 1) + 0.15 * rng.noise(height, 1)
    grey = profile[depth, 0] * (1 + 0.25 * rng.noise(height, width))
    return np.asarray(np.clip(grey, 0, 1), np.float32)
