"""What lies behind the globe: a nerve in its sheath, or a phantom's tube or shadow."""

from dataclasses import dataclass

import numpy as np

from echoview.arrays import Array
from echoview.modelling.simulate.eye.anatomy import BAND, BEADED, Cut, Eye, Plane
from echoview.modelling.simulate.eye.shapes import Textures, ridge, step
from echoview.modelling.simulate.rng import Rng


@dataclass(frozen=True)
class Drawn:
    change_db: Array
    sheath: Array
    nerve: Array  # a phantom has none


def optic_nerve(eye: Eye, cut: Cut, textures: Textures, mm_per_px: float, rng: Rng) -> Drawn:
    softness, along = rng(0.12, 0.4), cut.along
    # The nerve has a rounded head behind the sclera, and the sheath narrows to meet it.
    head_mm, rounding_mm = rng(0, 1.5), rng(0.6, 2.2)
    cap = ((head_mm + rounding_mm - along) / rounding_mm).clip(0, 1)
    swell = 1 + step(along - 5.5, 2.5) * rng(-0.15, 0.35) + textures.patches * rng(0, 0.07)
    inner = eye.nerve_mm / 2 * np.sqrt(1 - cap * cap) * swell
    neck = (1 - along / rng(1.4, 2.6)).clip(0, 1)
    outer = eye.sheath_mm / 2 * (1 - neck * neck * rng(0.15, 0.6))
    outer *= 1 + step(along - 10, 5) * rng(-0.25, 0.15)
    nerve = step(inner - cut.radial, softness) * step(along - head_mm, 0.3)
    begun = step(along - rng(0.2, 1.5), 0.5)
    sheath = step(outer - cut.radial, softness) * begun

    dark_db = rng(9, 26) if eye.look == BEADED else rng(6, 22)
    space_db, dura_db = _coverings(eye.look, dark_db, cut, textures, rng)
    echo = np.maximum(sheath - nerve, 0) * space_db - nerve * dark_db
    dura_mm = rng(0.16, 0.32)
    echo -= ridge(cut.radial - outer + dura_mm, dura_mm) * dura_db * begun
    echo += ridge(cut.radial - outer - 0.7, 0.6) * rng(0, 4) * rng.chance(0.4)
    echo *= 1 - step(along - rng(7, 22), rng(2, 7)) * rng(0.3, 1)
    # Where the nerve bends out of the plane its far wall faces the beam, and may glint.
    leaving = np.maximum(-np.gradient(nerve, axis=0), 0) * (softness / mm_per_px)
    echo += np.roll(leaving, round(0.4 / mm_per_px), axis=0) * rng(8, 24) * rng.chance(0.25)
    caster = sheath if rng.chance(0.4) else nerve
    shadow = np.minimum(np.cumsum(caster, axis=0) * (mm_per_px / 8), 1)
    return Drawn(
        echo - shadow * rng(0, 7),
        (cut.radial < outer) & (along > -1),
        (cut.radial < inner) & (along > head_mm),
    )


def _coverings(
    look: str, dark_db: float, cut: Cut, textures: Textures, rng: Rng
) -> tuple[Array, Array]:
    """The subarachnoid space's echo, and how much darker the dura is. The two sides differ."""
    side = step(cut.aside, 0.5)

    def each_side(low: float, high: float) -> Array:
        left, other = rng(low, high), rng(low, high)
        return np.asarray(left + side * (other - left) * rng(0.3, 1))

    if look == BAND:
        return -dark_db * each_side(0.55, 1) + textures.beads * rng(0, 2), each_side(0, 3)
    if look == BEADED:
        space = each_side(-8, 2.5) + textures.beads * rng(1.5, 5.5) + textures.patches * rng(0, 2.5)
        unbroken = step(textures.patches + rng(-0.4, 1.2), 0.6)
        return space, np.maximum(each_side(-2, 12), 0) * unbroken
    return -dark_db * each_side(-0.15, 0.45) + textures.beads * rng(0, 2), each_side(4, 13)


def tube(eye: Eye, cut: Cut, textures: Textures, mm_per_px: float, rng: Rng) -> Drawn:
    radius, gap = eye.sheath_mm / 2, rng(-0.6, 1.9)
    rounding = min(radius, 3.3 - gap)
    cap = np.minimum(cut.along - gap - rounding, 0) * (radius / rounding)
    wall = np.sqrt(cut.radial**2 + cap**2) - radius
    upper = (-np.gradient(wall, axis=0) / mm_per_px).clip(0, 1)
    glint = (rng(1, 12) + upper * rng(2, 20)) * (1 + textures.beads * rng(0, 0.3))
    thickness = rng(0.25, 0.7)
    echo = ridge(wall - thickness - 0.1, thickness) * glint
    echo -= step(-wall, rng(0.15, 0.5)) * rng(7, 30)
    return Drawn(echo * (1 - step(cut.along - rng(10, 28), 2)), wall < 0, np.zeros_like(wall, bool))


def disc(eye: Eye, plane: Plane, x: Array, z: Array, rng: Rng) -> tuple[Drawn, Array]:
    """A plastic disc on the back wall, whose shadow stands for the nerve; and its own glint."""
    across, out, down = plane.locate(eye.disc).tolist()
    radius, depth = eye.sheath_mm / 2, z - down
    inside = radius - np.sqrt((x - across) ** 2 + out**2)
    column = step(inside, rng(0.15, 0.5))
    column += ridge(inside - 0.4, 0.3) * rng(0, 0.6) * rng.chance(0.4)  # refraction at its edges
    shadow = step(depth - rng(0.6, 2), 0.4) * rng(3.5, 15)
    # The beam is thick, so the disc still glints in planes that its shadow has left.
    rim = step(radius + rng(0, 1.5) - np.sqrt((x - across) ** 2 + (out * rng(0.35, 1)) ** 2), 0.5)
    ringing = ridge(depth - rng(-0.3, 0.6), rng(0.25, 1)) * (0.8 + 0.2 * np.sin(depth * 7))
    sheath = (inside > 0) & (depth > -2)
    return Drawn(-column * shadow, sheath, np.zeros_like(sheath)), rim * ringing
