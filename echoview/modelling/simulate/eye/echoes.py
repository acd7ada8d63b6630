"""How strongly each part of an eye or a phantom echoes, in dB relative to the tissue behind it."""

import numpy as np

from echoview.arrays import Array
from echoview.modelling.simulate.eye import nerves
from echoview.modelling.simulate.eye.anatomy import HUMAN, SHADOW, Cut, Eye, Plane
from echoview.modelling.simulate.eye.shapes import Textures, ridge, step
from echoview.modelling.simulate.rng import Rng

GLOBE, SHEATH, NERVE = 1, 2, 3
_MARKED_MM = 9  # the sheath is marked this far behind the globe


class Echoes:
    """One subject under one scanner. Equal seeds keep its random traits through a sweep."""

    def __init__(self, eye: Eye, x: Array, z: Array, rng: Rng) -> None:
        self._eye, self._x, self._z, self._seed = eye, x, z, rng.seed()
        self._mm_per_px = float(z[1, 0])
        cells_mm = Textures.cells_mm(rng)
        self._textures = [Textures.random(x, z, cells_mm, rng) for _ in range(2)]

    def __call__(self, plane: Plane) -> tuple[Array, Array]:
        """Echo in dB, and what each pixel is: GLOBE, SHEATH, NERVE or 0."""
        eye, rng = self._eye, Rng(self._seed)
        out_mm = plane.locate(eye.site)[1]
        textures = self._textures[0].mixed(self._textures[1], out_mm)
        cut = Cut.through(eye, plane, self._x, self._z)
        vitreous = step(-cut.globe + textures.patches * rng(0, 0.12), rng(0.15, 0.4))
        chord_mm = np.cumsum(vitreous, axis=0) * self._mm_per_px
        behind = np.minimum(chord_mm / (min(eye.radius_mm, 12) * rng(0.8, 1.9)), 1)
        echo = (self._orbit if eye.specimen == HUMAN else self._gel)(
            cut, behind, plane, textures, rng
        )
        echo += textures.rays * rng(0, 1.8) * behind + self._false_shadows(plane, behind, rng)
        rim_db = rng(0, 12) * rng.chance(0.5)
        echo += ridge(cut.globe - 0.4, rng(0.25, 0.7)) * rim_db * np.square(np.square(cut.facing))

        # Only the rows from the globe's back down can hold the nerve, so the rest are spared.
        top = int((plane.locate(eye.disc)[2] - 4) / self._mm_per_px)
        deep, glint = slice(int(np.clip(top, 0, len(echo) - 2)), None), None
        if eye.specimen == SHADOW:
            drawn, glint = nerves.disc(eye, plane, self._x, self._z[deep], rng)
        else:
            draw = nerves.optic_nerve if eye.specimen == HUMAN else nerves.tube
            drawn = draw(eye, cut.rows(deep), textures.rows(deep), self._mm_per_px, rng)
        # The beam is thick, so a cut near the sheath's edge is partly filled from beside it.
        filled = float(np.interp(abs(out_mm) / eye.sheath_mm, [0.15, 0.5], [0, rng(0, 0.7)]))
        echo[deep] += drawn.change_db * (1 - filled + textures.broad[deep] * rng(0, 0.1))
        echo += vitreous * (self._contents(cut, textures, rng) - echo)
        if glint is not None:
            echo[deep] += np.minimum(glint * 1.5, 1) * (rng(2, 20) - echo[deep])

        labels = np.zeros(echo.shape, np.uint8)
        marked = drawn.sheath & (cut.along[deep] < _MARKED_MM)
        labels[deep][marked] = SHEATH
        labels[deep][marked & drawn.nerve] = NERVE
        labels[cut.globe < 0] = GLOBE
        return echo, labels

    def _orbit(self, cut: Cut, behind: Array, plane: Plane, textures: Textures, rng: Rng) -> Array:
        """Fat is bright only in the column behind the globe; the lid lies in layers on top."""
        across, _, down = plane.locate(self._eye.centre).tolist()
        x, z = self._x - across, self._z
        beside_db = rng(16, 40) if rng.chance(0.75) else rng(2, 14)
        echo = (behind ** rng(1, 2.5) - 1) * beside_db
        echo -= np.maximum(z - down - self._eye.radius_mm - 3, 0) * rng(0, 1.2)
        cone = np.abs(x - rng.normal(1.5)) - rng(9, 14)
        echo -= step(cone, rng(2, 5)) * behind * rng(8, 30) * rng.chance(0.5)
        echo += x.clip(-12, 12) * rng.normal(0.25) * behind
        streaks = np.maximum(textures.grain - rng(0.6, 1.4), 0) * rng(2, 7) * rng.chance(0.6)
        echo += textures.grain * rng(0.6, 3) + streaks + textures.beads * rng(0, 1.5)
        echo += textures.broad * rng(0.5, 2.6) + textures.patches * rng(0, 1.5)
        lid = step(rng(2, 9) - z + x * x * rng(0, 0.02), rng(1, 4))
        arcs = np.sin(cut.globe * rng(2.5, 6)) * step(3 - cut.globe, 1) * rng(0, 6)
        lid_db = rng(-14, 5) + textures.layers * rng(1, 7) + textures.broad * rng(0, 5)
        echo += lid * (lid_db + arcs - echo)
        if rng.chance(0.25):  # gel fills the space between the probe and the curved lid
            skin = np.minimum(cut.globe - rng(1.5, 4), rng(3, 8) - z)
            echo += ridge(skin, 0.3) * rng(3, 14) - step(skin - 0.6, 0.3) * rng(15, 35)
        return np.asarray(
            echo + ridge(z, 0.7) * rng(0, 12) - ridge(cut.globe - 1.3, 0.4) * rng(-3, 4)
        )

    def _gel(self, cut: Cut, behind: Array, plane: Plane, textures: Textures, rng: Rng) -> Array:
        smooth, grain = self._eye.specimen == SHADOW or rng.chance(0.3), textures.grain
        echo = (behind - 1) * rng(0, 5 if smooth else 20) - self._z * rng(0, 0.25)
        specks = np.maximum(grain - rng(0.8, 1.6), 0) * rng(5, 22) * (1 - 0.8 * behind)
        echo += grain * rng(0, 2) if smooth else grain * rng(0.5, 2) + specks
        down = float(plane.locate(self._eye.disc)[2])
        floor = self._z - down - rng(6, 26) + self._x * rng.normal(0.07)
        if rng.chance(0.45):
            echo += ridge(floor, rng(0.25, 0.9)) * rng(5, 18) + step(floor - 1, 0.5) * rng(-25, 5)
        if self._eye.specimen == SHADOW and rng.chance(0.4):  # an open bowl under water
            surface = down - rng(9, 20) - self._z + textures.rays * 0.3
            echo += ridge(surface, 0.3) * rng(0, 10) - step(surface - 0.5, 0.3) * rng(20, 40)
        if rng.chance(0.3):  # the container's wall
            wall = self._x * rng.sign() - rng(11, 19) + (self._z - down) * rng(0, 0.6)
            echo += ridge(wall + textures.broad, rng(0.3, 1)) * rng(4, 16) * step(cut.globe - 2, 1)
        return np.asarray(echo + textures.broad * rng(0, 1.8))

    def _false_shadows(self, plane: Plane, behind: Array, rng: Rng) -> Array:
        """Edge refraction, an eye muscle, a thin shadow and a blot: none is the nerve."""
        across, out, down = plane.locate(self._eye.centre).tolist()
        radius = self._eye.radius_mm
        edge = max(radius**2 - out**2, 1) ** 0.5
        x, z = self._x - across, self._z - down
        echo = -ridge(np.abs(x) - edge, np.exp(rng(-1.2, 0.8)).item()) * step(z, 2) * rng(0, 12)
        muscle = x * rng.sign() - radius - rng(0, 3) + z * rng(0.1, 0.4)
        echo -= ridge(muscle, rng(0.8, 1.8)) * step(z, 3) * rng(4, 14) * rng.chance(0.35)
        echo -= ridge(x - rng(-10, 10), rng(0.25, 0.7)) * behind * rng(3, 10) * rng.chance(0.25)
        echo -= (
            step(x * rng.sign() - rng(4, 11), 0.8) * rng(4, 16) * rng.chance(0.12)
        )  # poor contact
        blot = np.sqrt((x - rng(-12, 12)) ** 2 + (z - radius - rng(7, 18)) ** 2 * rng(0.5, 2.5))
        return np.asarray(echo + step(rng(1, 3) - blot, 0.8) * rng(-14, 8) * rng.chance(0.3))

    def _contents(self, cut: Cut, textures: Textures, rng: Rng) -> Array:
        """Vitreous, with the iris, the lens and at times a detached retina."""
        radius, broad, layers = self._eye.radius_mm, textures.broad, textures.layers
        floor = rng(-45, -24) if rng.chance(0.7) else rng(-24, -13)
        floor_db = floor + broad * 2 + layers * rng(0, 2) - cut.forward * rng(-0.5, 0.2)
        iris = ridge(cut.forward - radius + 3.4, 0.45) * step(cut.sideways - rng(1, 3), 0.4)
        lens = ridge(cut.forward - radius + 7.2 - cut.sideways**2 * 0.09, 0.25) * step(
            rng(1.5, 4.5) - cut.sideways, 1
        )
        bright = np.maximum(iris * rng(0.3, 1.1), lens * rng(0.3, 1.2))
        bright *= self._eye.specimen == HUMAN and rng.chance(0.65)
        if rng.chance(0.2):
            sheet = cut.aside + rng.normal(4) if rng.chance(0.5) else cut.globe + rng(1, 9)
            folds = sheet + broad * rng(0.5, 3)
            bright = np.maximum(
                bright,
                ridge(folds, rng(0.2, 0.5)) * step(rng(-4, 6) - cut.forward, 2) * rng(0.6, 1.2),
            )
        return np.asarray(floor_db * (1 - bright))
