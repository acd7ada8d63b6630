"""The eye's geometry, in millimetres: x along the probe, y out of its plane, z into the body.

The probe's resting plane, y = 0, passes through the place where the sheath is measured.
"""

from dataclasses import dataclass

import numpy as np

from echoview.arrays import Array
from echoview.modelling.simulate.eye.shapes import Maps
from echoview.modelling.simulate.rng import Rng
from echoview.onsd.calipers import OFFSET_MM

HUMAN, TUBE, SHADOW = "human", "tube phantom", "shadow phantom"
# How a sheath shows: one dark band; smooth stripes beside the nerve; or a space as bright as fat.
BAND, STRIPED, BEADED = "band", "striped", "beaded"
_NERVE_SHARES = {BAND: (0.48, 0.78), STRIPED: (0.45, 0.72), BEADED: (0.44, 0.61)}
_MOST_SLANT = np.sin(np.radians(38))
_LIT_SHARE = 0.85  # of the globe's width; beyond it the fat is too dark to show a border


def direction(in_plane_deg: float, out_of_plane_deg: float) -> Array:
    vector = np.array([*np.tan(np.radians([in_plane_deg, out_of_plane_deg])), 1])
    return np.asarray(vector / np.linalg.norm(vector))


@dataclass(frozen=True)
class Plane:
    """Where the probe is. `across`, `down` and `normal` are unit vectors."""

    origin: Array
    across: Array
    down: Array

    @property
    def normal(self) -> Array:
        return np.cross(self.down, self.across)

    def locate(self, point: Array) -> Array:
        """A point's place across, out of and down the plane."""
        return self.turn(point - self.origin)

    def turn(self, vector: Array) -> Array:
        return np.asarray(np.array([self.across, self.normal, self.down]) @ vector)


@dataclass(frozen=True)
class Eye:
    specimen: str
    centre: Array
    radius_mm: float
    disc: Array  # where the nerve leaves the globe
    axis: Array
    bend: Array  # the nerve strays from its axis by this, times the distance squared
    sheath_mm: float
    nerve_mm: float
    look: str
    gaze: Array  # from the lens to the centre

    @classmethod
    def random(cls, rng: Rng) -> "Eye":
        specimen = rng.weighted({HUMAN: 0.68, TUBE: 0.18, SHADOW: 0.14})
        radius, aside = rng(10.5, 13.5), rng.normal(4 if specimen == SHADOW else 10)
        if specimen == SHADOW and rng.chance(0.2):
            radius = rng(13, 24)
        if specimen == HUMAN and rng.chance(0.07):
            aside = rng.sign() * rng(30, 50)
        outward = direction(aside, rng.normal(5))
        slant = rng.sign() * rng(8, 33) if specimen == TUBE else rng.normal(11)
        axis = direction(aside * rng(0, 0.8) + rng.normal(8), np.clip(slant, -33, 33))
        # A nerve that soon bends out of the plane shows as an oval or a teardrop.
        leaving = rng.sign() * np.exp(rng(-4, -1.4)) if rng.chance(0.5) else rng.normal(0.012)
        bend = np.array([rng.normal(0.012), leaving, 0]) * (specimen != SHADOW)
        if specimen == SHADOW:
            axis = direction(0, 0)
        lid = {HUMAN: rng(0.5, 5), TUBE: rng(-6, 4), SHADOW: rng(14, 29) - 2 * radius}[specimen]
        beyond = outward * radius + axis * OFFSET_MM
        centre = np.array([rng.normal(3.5), -beyond[1], lid + radius])
        gaze = direction(aside + rng.normal(14), rng.normal(20))
        look, nerve_mm = rng.weighted({BAND: 0.25, STRIPED: 0.25, BEADED: 0.5}), rng(2.4, 3.7)
        sheath_mm = nerve_mm / rng(*_NERVE_SHARES[look]) if specimen == HUMAN else rng(3.5, 7.5)
        disc = centre + outward * radius
        return cls(specimen, centre, radius, disc, axis, bend, sheath_mm, nerve_mm, look, gaze)

    @property
    def site(self) -> Array:
        return np.asarray(self.disc + self.axis * OFFSET_MM)

    def miss(self, plane: Plane, width_mm: float, depth_mm: float) -> float:
        """How far the plane is from the site, in sheath radii; infinite when it cannot show it."""
        across, out, down = plane.locate(self.site)
        radius = self.sheath_mm / 2
        in_view = abs(across) + radius + 1 < width_mm / 2 and down + 3.5 < depth_mm
        slanted = abs(plane.turn(self.axis)[1]) > _MOST_SLANT
        lit = abs(across - plane.locate(self.centre)[0]) + radius < _LIT_SHARE * self.radius_mm
        return abs(out) / radius if in_view and lit and not slanted else np.inf


@dataclass(frozen=True)
class Cut(Maps):
    """Distances at each pixel of a plane."""

    globe: Array  # from the globe's wall; negative inside
    along: Array  # down the nerve from the disc
    radial: Array  # from the nerve's middle
    aside: Array  # the part of that which lies along the probe, with its sign
    forward: Array  # from the globe's centre towards the lens
    sideways: Array  # from the line of gaze
    facing: Array  # 1 where the globe's wall is square to the beam, behind the vitreous

    @classmethod
    def through(cls, eye: Eye, plane: Plane, x: Array, z: Array) -> "Cut":
        def offsets(point: Array) -> list[Array]:
            place = plane.locate(point).astype(np.float32)
            return [x - place[0], -place[1], z - place[2]]

        def dot(parts: list[Array], vector: Array) -> Array:
            return np.asarray(
                sum(part * float(weight) for part, weight in zip(parts, vector, strict=True))
            )

        central, distal = offsets(eye.centre), offsets(eye.disc)
        distance = np.sqrt(sum(part * part for part in central)) + 1e-3
        axis, bend = plane.turn(eye.axis), plane.turn(eye.bend)
        along = dot(distal, axis)
        stray = np.maximum(along - OFFSET_MM, 0) ** 2
        radial = [
            part - along * float(a) - stray * float(b)
            for part, a, b in zip(distal, axis, bend, strict=True)
        ]
        forward = -dot(central, plane.turn(eye.gaze))
        sideways = np.sqrt(np.maximum(distance**2 - forward**2, 0))
        return cls(
            distance - eye.radius_mm,
            along,
            np.sqrt(sum(part * part for part in radial)),
            radial[0],
            forward,
            sideways,
            central[2] / distance,
        )
