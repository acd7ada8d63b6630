"""How strongly each part of an eye or a phantom echoes, in dB relative to the tissue behind it."""

import numpy as np

from echoview.arrays import Array
from echoview.modelling.simulate.eye.anatomy import HUMAN, SHADOW, TUBE, Cut, Eye, Plane
from echoview.modelling.simulate.rng import Rng


def step(distance_mm: Array, softness_mm: float) -> Array:
    """0 well below zero and 1 well above."""
    return np.asarray(np.clip(0.5 + distance_mm / (2 * softness_mm), 0, 1))


def ridge(distance_mm: Array, half_width_mm: float) -> Array:
    return np.asarray(np.maximum(1 - (distance_mm / (1.6 * half_width_mm)) ** 2, 0))


class Echoes:
    """One subject under one scanner. Equal seeds keep its random traits through a sweep."""

    def __init__(self, eye: Eye, x: Array, z: Array, rng: Rng) -> None:
        self._eye, self._x, self._z, self._seed = eye, x, z, rng.seed()
        shape = np.broadcast_shapes(x.shape, z.shape)
        self._textures = [
            [rng.clouds(shape, rows, columns) for _ in range(2)]
            for rows, columns in (
                (9, 9),
                (rng.integer(30, 70), rng.integer(10, 24)),
                (70, 7),
                (2, 26),
            )
        ]

    def __call__(self, plane: Plane) -> tuple[Array, Array]:
        """Echo in dB, and a mask: 1 for the globe, 2 for the sheath near it."""
        eye, rng = self._eye, Rng(self._seed)
        # Two textures mixed by the probe's place, so that tissue changes as the plane moves.
        phase = float(plane.locate(eye.site)[1]) * 0.45
        broad, grain, layers, streaks = (
            a * float(np.cos(phase)) + b * float(np.sin(phase)) for a, b in self._textures
        )
        cut = Cut.through(eye, plane, self._x, self._z)
        vitreous = step(-cut.globe, 0.25)
        behind = np.minimum(np.cumsum(vitreous, axis=0) * float(self._z[1, 0]) / rng(9, 20), 1)
        if eye.specimen == HUMAN:
            echo = (
                self._orbit(cut, behind, layers, rng) + broad * rng(0.5, 3) + grain * rng(0.8, 4.2)
            )
        else:
            echo = self._gel(cut, behind, plane, grain, rng) + broad * rng(0, 1.5)
        echo += streaks * rng(0, 1.8) * behind + self._false_shadows(cut, plane, behind, rng)
        nerve = {HUMAN: self._nerve, TUBE: self._tube, SHADOW: self._disc}[eye.specimen]
        change, sheath = nerve(cut, plane, rng)
        echo += change * (1 + broad * rng(0, 0.12))
        echo += ridge(cut.globe - 0.4, rng(0.25, 0.7)) * rng(0, 12) * np.abs(cut.facing) ** 4
        echo += vitreous * (self._contents(cut, broad, layers, rng) - echo)
        mask = np.where(cut.globe < 0, 1, 2 * (sheath & (cut.along < 9)))
        return echo.astype(np.float32), mask.astype(np.uint8)

    def _orbit(self, cut: Cut, behind: Array, layers: Array, rng: Rng) -> Array:
        """Fat is bright only in the column behind the globe; the lid lies in layers on top."""
        back_wall = self._eye.centre[2] + self._eye.radius_mm
        beside_db = rng(16, 40) if rng.chance(0.7) else rng(2, 14)
        echo = -(1 - behind ** rng(1, 2.5)) * beside_db - np.maximum(
            self._z - back_wall - 3, 0
        ) * rng(0.1, 1.2)
        cone = np.abs(self._x - self._eye.disc[0] - rng.normal(1.5)) - rng(7, 13)
        echo -= step(cone, rng(2, 5)) * behind * rng(8, 30) * rng.chance(0.5)
        lid = step(
            rng(2, 9) - self._z + (self._x - self._eye.centre[0]) ** 2 * rng(0, 0.02), rng(1, 4)
        )
        arcs = np.sin(cut.globe * rng(2.5, 6)) * step(3 - cut.globe, 1) * rng(0, 6)
        echo += lid * (rng(-14, 3) + layers * rng(1, 7) + arcs - echo)
        return np.asarray(
            echo + ridge(self._z, 0.7) * rng(0, 12) - ridge(cut.globe - 1.3, 0.4) * rng(-3, 5)
        )

    def _gel(self, cut: Cut, behind: Array, plane: Plane, grain: Array, rng: Rng) -> Array:
        smooth = self._eye.specimen == SHADOW or rng.chance(0.3)
        echo = -(1 - behind) * rng(0, 5 if smooth else 18) - self._z * rng(0, 0.25)
        specks = np.maximum(grain - rng(0.8, 1.6), 0) * rng(5, 22) * (1 - 0.8 * behind)
        echo = echo + (grain * rng(0, 1) if smooth else grain * rng(0.5, 2) + specks)
        floor = self._z - plane.locate(self._eye.disc)[2] - rng(6, 26) + self._x * rng.normal(0.07)
        if rng.chance(0.45):
            echo += ridge(floor, rng(0.25, 0.9)) * rng(5, 18) + step(floor - 1, 0.5) * rng(-25, 5)
        return np.asarray(echo)

    def _false_shadows(self, cut: Cut, plane: Plane, behind: Array, rng: Rng) -> Array:
        """Edge refraction, an eye muscle, a thin shadow and a blot: none is the nerve."""
        across, out, down = plane.locate(self._eye.centre)
        radius = self._eye.radius_mm
        edge = np.sqrt(max(radius**2 - out**2, 1))
        x, z = self._x - across, self._z - down
        echo = -ridge(np.abs(x) - edge, rng(0.3, 1.4)) * step(z, 2) * rng(0, 12)
        muscle = x * rng.sign() - radius - rng(0, 3) + z * rng(0.1, 0.4)
        echo -= ridge(muscle, rng(0.8, 1.8)) * step(z, 3) * rng(4, 14) * rng.chance(0.35)
        echo -= ridge(x - rng(-10, 10), rng(0.25, 0.7)) * behind * rng(3, 10) * rng.chance(0.25)
        echo -= (
            step(x * rng.sign() - rng(4, 11), 0.8) * rng(4, 16) * rng.chance(0.12)
        )  # poor contact
        blot = np.hypot(x - rng(-12, 12), (z - radius - rng(7, 18)) * rng(0.7, 1.6))
        return np.asarray(echo + step(rng(1, 3) - blot, 0.8) * rng(-14, 8) * rng.chance(0.3))

    def _nerve(self, cut: Cut, plane: Plane, rng: Rng) -> tuple[Array, Array]:
        outer, softness = self._eye.sheath_mm / 2, rng(0.15, 0.6)
        # The sheath narrows to the nerve as it enters the globe, and a little far behind it.
        radius = outer * np.interp(
            cut.along, [0, 2.2, 4.5, 14], [rng(0.4, 0.9), 1, 1, rng(0.75, 1.1)]
        )
        begun = step(cut.along - rng(-1.5, 1.2), 0.6)
        strength = begun * (1 - step(cut.along - rng(6, 22), rng(2, 7)) * rng(0.3, 1))
        sheath, core = (
            step(radius - cut.radial, softness),
            step(0.63 * radius - cut.radial, softness),
        )
        dark_db, share = rng(6, 22), rng(0.75, 1)
        echo = np.zeros_like(sheath)
        if rng.chance(0.45):  # bright stripes beside the nerve, with the dark dura outside them
            share = rng(-0.1, 0.45)
            echo -= ridge(cut.radial - radius + 0.3, 0.25) * rng(3, 9)
        echo -= dark_db * (share * sheath + (1 - share) * core)
        echo += ridge(cut.radial - radius - 0.7, 0.6) * rng(0, 4)
        shadow = np.minimum(
            np.cumsum(core * begun * (cut.globe > 0), axis=0) * float(self._z[1, 0]) / 8, 1
        )
        return echo * strength - shadow * rng(0, 7), (cut.radial < radius) & (cut.along > -1)

    def _tube(self, cut: Cut, plane: Plane, rng: Rng) -> tuple[Array, Array]:
        radius, gap = self._eye.sheath_mm / 2, rng(-1, 1.3)
        cap = (
            np.minimum(cut.along - gap - (rounding := min(radius, 3.4 - gap)), 0)
            * radius
            / rounding
        )
        wall = np.hypot(cut.radial, cap) - radius
        upper = np.clip(-np.gradient(wall, axis=0) / float(self._z[1, 0]), 0, 1)
        glint = rng(1, 10) + upper * rng(2, 20)
        echo = ridge(wall - 0.5, rng(0.25, 0.6)) * glint - step(-wall, rng(0.15, 0.5)) * rng(9, 32)
        return echo * (1 - step(cut.along - rng(10, 28), 2)), wall < 0

    def _disc(self, cut: Cut, plane: Plane, rng: Rng) -> tuple[Array, Array]:
        """A plastic disc on the back wall, whose shadow stands for the nerve."""
        across, out, down = plane.locate(self._eye.disc)
        radius = self._eye.sheath_mm / 2
        inside = radius - np.hypot(self._x - across, out)
        depth = self._z - down
        column = step(inside, rng(0.15, 0.5))
        ringing = ridge(depth - 0.4, rng(0.3, 1.2)) * rng(2, 20) * (1 + 0.3 * np.sin(depth * 7))
        shadow = step(depth - rng(0.8, 2), 0.4) * rng(3.5, 15)
        # The beam is thick, so the disc still glints in planes that its shadow has left.
        rim = step(radius + rng(0, 1.5) - np.hypot(self._x - across, out * rng(0.35, 1)), 0.4)
        return rim * ringing - column * shadow, (inside > 0) & (depth > -2)

    def _contents(self, cut: Cut, broad: Array, layers: Array, rng: Rng) -> Array:
        """Vitreous, with the iris, the lens and at times a detached retina."""
        radius = self._eye.radius_mm
        floor = rng(-45, -24) if rng.chance(0.7) else rng(-24, -13)
        floor_db = floor + broad * 2 + layers * rng(0, 2) - cut.forward * rng(-0.5, 0.2)
        iris = ridge(cut.forward - radius + 3.4, 0.45) * step(cut.sideways - rng(1, 3), 0.4)
        lens = ridge(cut.forward - radius + 7.2 - cut.sideways**2 * 0.09, 0.25) * step(
            rng(1.5, 4.5) - cut.sideways, 1
        )
        bright = np.maximum(iris * rng(0.3, 1), lens * rng(0.3, 1)) * (self._eye.specimen == HUMAN)
        if rng.chance(0.2):
            folds = cut.globe + rng(1, 9) + broad * rng(0.5, 4)
            bright = np.maximum(
                bright,
                ridge(folds, rng(0.2, 0.5)) * step(rng(-4, 6) - cut.forward, 2) * rng(0.6, 1.1),
            )
        return np.asarray(floor_db * (1 - bright))
