"""Screens that show no sector of tissue: Doppler and M-mode strips, and menus."""

import cv2
import numpy as np

from echoview.arrays import Picture
from echoview.modelling.simulate import beam
from echoview.modelling.simulate.heart.clip import EchoScan
from echoview.modelling.simulate.heart.doppler import m_mode_strip, spectral_strip
from echoview.modelling.simulate.rng import Rng
from echoview.modelling.simulate.screen import INKS, Screen, words, write

HEIGHT, WIDTH = 200, 264


def strip_screen(rng: Rng, *, spectral: bool) -> Picture:
    """A small sector above a strip that sweeps through time."""
    screen, top = Screen(rng, HEIGHT, WIDTH), int(HEIGHT * rng(0.25, 0.5))
    grey = np.zeros((HEIGHT, WIDTH), np.float32)
    draw = spectral_strip if spectral else m_mode_strip
    grey[top:-8, 6:-18] = draw(HEIGHT - top - 8, WIDTH - 24, rng)
    picture = screen.tinted(beam.blur(grey, 0.6, 0.6))
    sector = EchoScan(rng.pick(["A4C", "PLAX", "A5C", "PSAX_AV"]), rng).frame(0)
    left, width = int(WIDTH * rng(0.15, 0.35)), int(top * 1.3)
    picture[:top, left : left + width] = cv2.resize(
        sector, (width, top), interpolation=cv2.INTER_AREA
    )
    screen.add_settings()
    screen.add_ecg()
    return screen.overlaid(picture)


def menu(rng: Rng) -> Picture:
    """Panels and text, or the smooth shapes of a photograph."""
    shade = rng.pick([0, 25, 60, 235])
    picture = np.full((HEIGHT, WIDTH, 3), shade, np.uint8)
    if rng.chance(0.4):
        blobs = rng.integer(2, 30)
        layers = np.dstack([rng.clouds((HEIGHT, WIDTH), blobs, blobs) for _ in range(3)])
        layers += rng(0, 1) * (layers[..., :1] - layers)
        picture = np.clip(rng(40, 170) + layers * rng(10, 70), 0, 255).astype(np.uint8)
    for _ in range(rng.integer(0, 9)):
        corner, size = rng.generator.integers(0, HEIGHT, 2), rng.generator.integers(8, 130, 2)
        ink = (rng.integer(0, 200) + rng.generator.integers(0, 55, 3)).tolist()
        if rng.chance(0.7):
            cv2.rectangle(
                picture, corner.tolist(), (corner + size).tolist(), ink, rng.pick([-1, 1])
            )
        else:
            cv2.ellipse(picture, corner.tolist(), (size // 2).tolist(), 0, 0, 360, ink, -1)
    text_ink = (10, 10, 10) if shade > 128 else rng.pick(INKS)
    for line in range(rng.integer(0, 16)):
        write(picture, words(rng, 30), rng.pick([8, 8, 130]), 14 + 12 * line, 0.33, text_ink)
    return picture
