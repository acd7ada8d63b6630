"""Colour Doppler over a sector, and the strips of spectral Doppler and M-mode."""

import cv2
import numpy as np

from echoview.arrays import Array, Picture
from echoview.simulate.beam import blur
from echoview.simulate.dice import Dice

_STOPS = [-1, -0.55, -0.01, 0.01, 0.55, 1]
_COLOURS = [(90, 235, 255), (20, 90, 235), (5, 15, 90), (95, 8, 5), (235, 60, 15), (255, 235, 60)]


class ColourBox:
    def __init__(self, shape: tuple[int, ...], dice: Dice) -> None:
        height, width = shape
        middle, half, top = dice(0.3, 0.7), dice(0.1, 0.28), dice(0.1, 0.66) ** 2
        self._corners = (
            (int(max(middle - half, 0.02) * width), int(top * height)),
            (
                int(min(middle + half, 0.98) * width),
                int(min(top + dice(0.35, 1.1), 0.97) * height),
            ),
        )
        self._box = cv2.rectangle(np.zeros(shape, np.uint8), *self._corners, (1,), -1) > 0
        self._scale, self._threshold = dice(0.4, 1.4), dice(0.03, 0.35)
        self._outline = (dice.integer(40, 190),) * 3
        self._turbulence, self._bleed = dice(0, 1) ** 2, dice(0.7, 3.2)

    def paint(self, beams: Picture, velocity: Array, dice: Dice) -> None:
        """Colour the beam grid in place."""
        shape = velocity.shape
        moving = blur((velocity != 0).astype(np.float32), self._bleed, self._bleed) > 0.25
        speed = blur(velocity, 2, 3) * self._scale * (1 + 0.6 * dice.clouds(shape, 7, 12))
        speed += 0.2 * dice.clouds(shape, 12, 14) + 0.07 * dice.clouds(shape, 60, 50)
        speed += self._turbulence * speed**2 * dice.clouds(shape, 50, 40)
        shown = self._box & moving & (np.abs(speed) > self._threshold)
        aliased = (speed[shown] + 1) % 2 - 1
        channels = [np.interp(aliased, _STOPS, channel) for channel in np.transpose(_COLOURS)]
        beams[shown] = np.column_stack(channels)
        cv2.rectangle(beams, *self._corners, self._outline, 1)


def spectral_strip(height: int, width: int, dice: Dice) -> Array:
    beat = (np.arange(width) / (width / dice(2, 6))) % 1
    envelope = np.zeros(width)
    for _ in range(dice.integer(1, 4)):
        envelope += dice.normal(0.4) * np.exp(-(((beat - dice(0.1, 0.9)) / dice(0.04, 0.14)) ** 2))
    envelope *= 1 + 0.08 * dice.noise(width)
    velocity = dice(0.25, 0.75) - np.linspace(0, 1, height)[:, None]
    share = velocity / np.where(np.abs(envelope) < 0.02, 0.02, envelope)
    filled = (share > 0) & (share < 1)
    grey = filled * (dice(0.2, 0.7) + 0.4 * share) + dice(0, 0.12) + (np.abs(velocity) < 0.012)
    return np.asarray(np.clip(grey * (1 + 0.35 * dice.noise(height, width)), 0, 1), np.float32)


def m_mode_strip(height: int, width: int, dice: Dice) -> Array:
    phase = np.arange(width) / width * dice(2, 6) * 2 * np.pi
    rows = np.arange(height)[:, None]
    travel = np.sin(rows / height * dice(3, 9)) * dice(0, 0.07) * height
    depth = (rows + travel * (np.sin(phase) + 0.3 * np.sin(2 * phase + 1))).astype(int) % height
    profile = 0.3 + 0.25 * dice.clouds((height, 1), 9, 1) + 0.15 * dice.noise(height, 1)
    grey = profile[depth, 0] * (1 + 0.25 * dice.noise(height, width))
    return np.asarray(np.clip(grey, 0, 1), np.float32)
