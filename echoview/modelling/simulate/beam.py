"""Ultrasound's look: an echo map in decibels, one column a beam, becomes a grey picture."""

from dataclasses import dataclass

import cv2
import numpy as np

from echoview.arrays import Array
from echoview.modelling.simulate.rng import Rng

NEPERS_PER_DB = float(np.log(10) / 20)


@dataclass(frozen=True)
class Imaging:
    """A scanner's settings. Lengths are in samples of the beam grid."""

    axial: float
    lateral: float
    side_lobes_db: float
    noise_db: float
    range_db: float
    gain_db: float
    gamma: float
    smoothing: float  # the share of speckle that the scanner's filter removes
    sharpening: float


def blur(image: Array, across: float, down: float) -> Array:
    return cv2.GaussianBlur(image, (0, 0), sigmaX=across, sigmaY=down)


def speckle(echo_db: Array, scatterers: Array, imaging: Imaging, rng: Rng) -> Array:
    """Received level in dB. `scatterers` holds a complex reflectivity as two channels."""
    amplitude = np.exp(echo_db * NEPERS_PER_DB)
    field = blur(scatterers * amplitude[..., None], imaging.lateral, imaging.axial)
    # Blurring white noise takes away this much of its power.
    loss = 2 * np.pi * max(imaging.axial, 0.4) * max(imaging.lateral, 0.4)
    power = (field[..., 0] ** 2 + field[..., 1] ** 2) * loss
    mean_power = blur(amplitude * amplitude, imaging.lateral, imaging.axial)
    power += imaging.smoothing * (mean_power - power)
    lobes = cv2.blur(power, (power.shape[1] // 6, 3))
    power += lobes * 10 ** (imaging.side_lobes_db / 10)
    noise = blur(rng.generator.standard_exponential(power.shape, dtype=np.float32), 0.7, 0.5)
    power += noise * 10 ** (imaging.noise_db / 10)
    return np.asarray(np.log(power + 1e-12) / (2 * NEPERS_PER_DB))


def compress(level_db: Array, white_db: float, imaging: Imaging) -> Array:
    """Map levels to grey values from 0 to 1."""
    level_db = level_db + imaging.sharpening * (level_db - blur(level_db, 2, 2))
    grey = 1 + (level_db - white_db + imaging.gain_db) / imaging.range_db
    return np.asarray(np.clip(grey, 0, 1) ** imaging.gamma, dtype=np.float32)
