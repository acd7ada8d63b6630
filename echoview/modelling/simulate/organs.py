"""Scans of what is neither heart nor eye, above all those that look like one.

A dark round space with a shadow behind it may be a globe with its nerve, but also a gallbladder
with a stone, a bladder, a cyst or an artery. Lengths are shares of the field's depth.
"""

from collections.abc import Callable

import cv2
import numpy as np

from echoview.arrays import Array, Picture, Point
from echoview.modelling.simulate import beam
from echoview.modelling.simulate.heart.section import arc, rotation, smooth, tube
from echoview.modelling.simulate.rng import Rng
from echoview.modelling.simulate.screen import Screen

_DEPTH_PX = 176
_FLUID_DB = -35.0


class _Body:
    """Echo strength, and the loss that each pixel causes to all behind it, both in dB."""

    def __init__(self, rng: Rng) -> None:
        self.rng, shape = rng, (_DEPTH_PX, 2 * _DEPTH_PX)
        self.echo = rng.clouds(shape, 7, 12) * rng(0.5, 4) + rng.clouds(shape, 40, 50) * rng(0.3, 3)
        self.loss = np.zeros(shape, np.float32)

    def layers(self, depth: float) -> None:
        """Skin, fat and muscle."""
        rng, rows = self.rng, max(2, int(depth * _DEPTH_PX))
        fibres = rng.clouds(
            (rows, 2 * _DEPTH_PX), rows // rng.integer(2, 6) + 2, rng.integer(5, 22)
        )
        self.echo[:rows] += rng(-6, 3) + np.maximum(fibres, -0.5) * rng(3, 10)

    def blob(self, centre: Point, radii: Point, roughness: float = 0.08) -> Array:
        rng = self.rng
        outline = arc((0, 0), radii, 0, 324, 10) * (1 + rng.noise(10, 1) * roughness)
        return smooth(outline @ rotation(rng.normal(20)) + centre, closed=True)

    def fill(self, outline: Array, level_db: float, loss_db: float = 0) -> None:
        inside = cv2.fillPoly(np.zeros(self.echo.shape, np.uint8), [_pixels(outline)], (1,)) > 0
        self.echo[inside] = level_db + self.echo[inside] * 0.6
        self.loss[inside] = loss_db

    def line(self, path: Array, width: float, level_db: float, loss_db: float = 0) -> None:
        thickness = max(1, round(width * _DEPTH_PX))
        cv2.polylines(self.echo, [_pixels(path)], False, (level_db,), thickness)
        cv2.polylines(self.loss, [_pixels(path)], False, (loss_db,), thickness)

    def fluid(self, outline: Array) -> None:
        self.line(outline, self.rng(0.01, 0.05), self.rng(0, 12))
        self.fill(outline, _FLUID_DB * self.rng(0.5, 1), -self.rng(0, 0.2))


def _pixels(points: Array) -> Array:
    return np.asarray((points + (1, 0)) * _DEPTH_PX, np.int32)


def _liver(body: _Body, rng: Rng) -> None:
    body.layers(rng(0.08, 0.22))
    for _ in range(rng.integer(0, 7)):
        size = rng(0.01, 0.04)
        body.fluid(body.blob((rng(-0.4, 0.4), rng(0.3, 0.8)), (size * rng(1, 4), size)))
    if rng.chance(0.6):
        diaphragm = arc((rng.normal(0.15), 0.35), (rng(0.4, 0.6), rng(0.35, 0.6)), 50, 170, 20)
        body.line(diaphragm, rng(0.01, 0.04), rng(8, 20), rng(0, 2))


def _gallbladder(body: _Body, rng: Rng) -> None:
    _liver(body, rng)
    (x, y), height = (rng.normal(0.12), rng(0.25, 0.5)), rng(0.06, 0.17)
    body.fluid(body.blob((x, y), (height * rng(1, 2.6), height), 0.12))
    for _ in range(rng.integer(0, 3)):
        stone = body.blob((x + rng.normal(0.05), y + height * 0.8), (rng(0.02, 0.07), 0.02))
        body.fill(stone, rng(8, 20), rng(2, 6))


def _bladder(body: _Body, rng: Rng) -> None:
    body.layers(rng(0.1, 0.25))
    (x, y), height = (rng.normal(0.05), rng(0.35, 0.5)), rng(0.12, 0.27)
    body.fluid(body.blob((x, y), (rng(0.18, 0.4), height), 0.13))
    if rng.chance(0.6):  # the womb or the prostate
        body.fill(body.blob((x, y + height + 0.1), (rng(0.1, 0.25), 0.1)), rng(-10, -3))


def _kidney(body: _Body, rng: Rng) -> None:
    _liver(body, rng)
    centre, size = np.array([rng.normal(0.1), rng(0.4, 0.6)]), rng(0.12, 0.2)
    outline = body.blob((centre[0], centre[1]), (size * rng(1.1, 2.2), size), 0.04)
    body.line(outline, 0.025, rng(3, 12))
    body.fill(outline, rng(-10, -2))
    body.fill((outline - centre) * rng(0.35, 0.6) + centre, rng(4, 12))
    if rng.chance(0.35):
        body.fluid(body.blob((centre[0] + rng.normal(0.15), centre[1]), (size / 2, size / 2)))


def _fetal_head(body: _Body, rng: Rng) -> None:
    body.layers(rng(0.05, 0.2))
    centre, size = (rng.normal(0.07), rng(0.45, 0.6)), rng(0.16, 0.38)
    if rng.chance(0.7):
        body.fill(body.blob(centre, (size * rng(1.3, 2), size * rng(1, 1.4)), 0.2), _FLUID_DB)
    skull = body.blob(centre, (size * rng(1, 1.35), size), 0.015)
    body.fill(skull, rng(-16, 0))
    for _ in range(rng.integer(0, 6)):
        fold = body.blob(
            (rng.normal(size / 3), centre[1] + rng.normal(size / 3)), (0.08, 0.04), 0.3
        )
        body.line(fold[: rng.integer(10, 40)], 0.01, rng(-2, 8))
    body.line(skull[[0, len(skull) // 2]], 0.008, rng(-4, 8))
    width, level_db = rng(0.015, 0.04), rng(10, 22)
    for half in np.array_split(skull, 2):
        body.line(half[rng.integer(0, 3) : -rng.integer(1, 3)], width, level_db, rng(0, 0.6))


def _lump(body: _Body, rng: Rng) -> None:
    """A cyst, node or tumour in the breast or the thyroid."""
    body.layers(rng(0.3, 1))
    for _ in range(rng.pick([0, 1, 1, 1, 2, 3])):
        size = rng(0.05, 0.24)
        centre, radii = (rng.normal(0.14), size + rng(0.06, 0.3)), (size * rng(0.9, 1.9), size)
        body.fill(body.blob(centre, radii, rng(0.02, 0.22)), rng(-32, -7), rng(-0.2, 0.4))
    if rng.chance(0.5):
        y = rng(0.6, 0.9)
        body.line(arc((0, y + 0.5), (rng(0.6, 3), 0.5), 200, 340, 20), 0.02, rng(5, 16), rng(0, 5))


def _vessels(body: _Body, rng: Rng) -> None:
    body.layers(rng(0.4, 1))
    if rng.chance(0.35):
        path = np.column_stack([np.linspace(-1, 1, 4), rng(0.3, 0.6) + rng.noise(4) * 0.05])
        body.fluid(tube(smooth(path, closed=False), rng(0.1, 0.25)))
        return
    for roughness in (0.01, 0.15)[: rng.integer(1, 3)]:
        size = rng(0.05, 0.17)
        centre = (rng.normal(0.2), rng(0.3, 0.7))
        body.fluid(body.blob(centre, (size * (1 + 5 * roughness), size), roughness))


def _ribs(body: _Body, rng: Rng) -> None:
    y = rng(0.12, 0.4)
    body.layers(y)
    body.echo[int(y * _DEPTH_PX) :] -= rng(0, 10)
    for repeat in range(1, rng.integer(2, 5)):
        pleura = np.array([(-1, y * repeat), (1, y * repeat + rng.normal(0.03))])
        body.line(pleura, 0.015, rng(12, 18) - 5 * repeat)
    for x in np.arange(rng(-0.7, -0.3), 0.7, rng(0.25, 0.7)):
        body.fill(body.blob((x, y - 0.05), (rng(0.03, 0.1), 0.025)), rng(-5, 10), rng(1, 4))


def _air(body: _Body, rng: Rng) -> None:
    body.echo[:] = rng.clouds(body.echo.shape, rng.integer(20, 70), 2) * rng(2, 7)
    body.loss[:] = rng(0.5, 1.7)


# Each with the share of its scans that a curved probe takes.
_SCENES: dict[Callable[[_Body, Rng], None], float] = {
    _liver: 0.95,
    _gallbladder: 0.85,
    _bladder: 0.9,
    _kidney: 0.9,
    _fetal_head: 0.7,
    _lump: 0.05,
    _vessels: 0.1,
    _ribs: 0.6,
    _air: 0.3,
}
_SHARES = dict.fromkeys(_SCENES, 1.0) | {_lump: 3, _vessels: 2, _gallbladder: 2, _fetal_head: 2}


def organ_scan(rng: Rng) -> Picture:
    body, scene = _Body(rng), rng.weighted(_SHARES)
    scene(body, rng)
    curved = rng.chance(_SCENES[scene])
    # A linear probe is a curved one of a very large radius.
    radius = _DEPTH_PX * (rng(0.1, 0.6) if curved else 50)
    half_angle = rng(0.4, 0.7) if curved else rng(0.35, 0.75) / 50
    angles = np.linspace(-half_angle, half_angle, 144, dtype=np.float32)[None]
    ranges = radius + np.arange(_DEPTH_PX, dtype=np.float32)[:, None]
    along = _DEPTH_PX + ranges * np.sin(angles), ranges * np.cos(angles) - radius
    echo, loss = (
        cv2.remap(layer, *along, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        for layer in (body.echo, body.loss)
    )
    echo -= beam.blur(np.cumsum(loss + rng(-0.02, 0.13), axis=0), 1.5, 1)
    imaging = beam.Imaging(
        axial=rng(0.4, 0.7),
        lateral=rng(0.5, 1.8),
        side_lobes_db=rng(-34, -18),
        noise_db=rng(-45, -25),
        range_db=rng(30, 58),
        gain_db=rng(-6, 4),
        gamma=rng(1, 2.2),
        smoothing=rng(0, 0.9),
        sharpening=rng(0, 0.6),
    )
    level = beam.speckle(echo, rng.noise(*echo.shape, 2), imaging, rng)
    grey = beam.compress(level, float(np.percentile(level, 99.5)) + 2, imaging)

    cropped = rng(0.55, 0.9) if curved and rng.chance(0.35) else 1.1
    half_width = int((radius + _DEPTH_PX) * np.sin(half_angle) * cropped)
    x = np.arange(-half_width, half_width, dtype=np.float32)[None]
    y = np.arange(-12, _DEPTH_PX + 8, dtype=np.float32)[:, None] + radius
    columns = (np.arctan2(x, y) / half_angle + 1) * (angles.size - 1) / 2
    screen = Screen(rng, y.size, x.size)
    for add, share in ((screen.add_settings, 0.5), (screen.add_teaching, 0.15)):
        if rng.chance(share):
            add()
    fan = cv2.remap(grey, columns, np.hypot(x, y) - radius, cv2.INTER_LINEAR)
    return screen.overlaid(screen.tinted(fan))
