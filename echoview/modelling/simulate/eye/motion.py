"""The nine kinds of sweep: three ways to move the probe, each in three rhythms."""

from itertools import product

import cv2
import numpy as np

from echoview.arrays import Array
from echoview.modelling.simulate.eye.anatomy import Eye, Plane
from echoview.modelling.simulate.rng import Rng

KINDS = tuple(map("-".join, product(("translate", "fan", "rotate"), ("pass", "return", "pause"))))


def wobble(rng: Rng, count: int, knots: int) -> Array:
    return rng.clouds((count, 1), max(knots, 2), 1)[:, 0]


def offsets_mm(rhythm: str, count: int, rng: Rng) -> Array:
    """How far the plane is from the site in each frame."""
    start, end = -rng(4, 10), rng(4, 10)
    stops = {
        "pass": [start, start * rng(0.2, 0.8), end * rng(0.2, 0.8), end],
        "return": [start, end * rng(0.3, 1), start * rng(0.3, 1), *[end] * rng.chance(0.5)],
        "pause": [start, *[rng(-6, -2)] * 2, *[rng.normal(0.4)] * 2, end],
    }[rhythm]
    times = np.cumsum([rng(0.5, 1.5) for _ in stops])
    path = np.interp(np.linspace(times[0], times[-1], count), times, stops)
    tremor = wobble(rng, count, count // 3) * rng(0.05, 0.3)
    return np.asarray(rng.sign() * (cv2.blur(path[:, None], (1, 5))[:, 0] + tremor))


def planes(eye: Eye, move: str, offsets: Array, rng: Rng) -> list[Plane]:
    count = len(offsets)
    slide = wobble(rng, count, count // 15) * rng(0.2, 1.5) + wobble(rng, count, count // 2) * 0.1
    press, rock = wobble(rng, count, count // 10) * 0.3, wobble(rng, count, count // 15) * 0.025
    arm = rng.sign() * rng(14, 22)  # from the site to the point that the probe turns about
    found = []
    for offset, aside, depth, rocked in zip(offsets, slide, press, rock, strict=True):
        turn, pivot, origin = np.zeros(3), np.zeros(3), np.array([aside, 0, depth])
        if move == "translate":
            origin[1] = offset
        elif move == "fan":
            turn[0] = np.arcsin(np.clip(offset / eye.site[2], -0.7, 0.7))
        else:
            turn[2], pivot[0] = np.arcsin(np.clip(offset / arm, -0.8, 0.8)), eye.site[0] + arm
        matrix = cv2.Rodrigues(turn)[0] @ cv2.Rodrigues(np.array([0, rocked, 0], float))[0]
        found.append(Plane(pivot + matrix @ (origin - pivot), matrix[:, 0], matrix[:, 2]))
    return found
