"""The eye's geometry, in millimetres: x along the probe, y out of its plane, z into the body.

The probe's resting plane, y = 0, passes through the place where the sheath is measured.
"""

from dataclasses import dataclass

import numpy as np

from echoview.arrays import Array
from echoview.modelling.simulate.rng import Rng
from echoview.onsd.calipers import OFFSET_MM

HUMAN, TUBE, SHADOW = "human", "tube phantom", "shadow phantom"
_MOST_SLANT = np.sin(np.radians(38))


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
    gaze: Array  # from the lens to the centre

    @classmethod
    def random(cls, rng: Rng) -> "Eye":
        specimen = rng.weighted({HUMAN: 0.64, TUBE: 0.2, SHADOW: 0.16})
        radius, aside = rng(10.5, 13.5), rng.normal(4 if specimen == SHADOW else 12)
        outward = direction(aside, rng.normal(5))
        slant = rng.sign() * rng(8, 30) if specimen == TUBE else rng.normal(12)
        axis = direction(aside * rng(0, 0.8) + rng.normal(7), np.clip(slant, -30, 30))
        bend = np.array([rng.normal(0.008), rng.normal(0.018), 0]) * (specimen == HUMAN)
        if specimen == SHADOW:
            axis = direction(0, 0)
        lid = {HUMAN: rng(0.5, 5), TUBE: rng(-6, 4), SHADOW: rng(-14, 2)}[specimen]
        beyond = outward * radius + axis * OFFSET_MM
        centre = np.array([rng.normal(3.5), -beyond[1], lid + radius])
        gaze = direction(aside + rng.normal(14), rng.normal(20))
        return cls(
            specimen, centre, radius, centre + outward * radius, axis, bend, rng(3.5, 7.5), gaze
        )

    @property
    def site(self) -> Array:
        return np.asarray(self.disc + self.axis * OFFSET_MM)

    def miss(self, plane: Plane, width_mm: float, depth_mm: float) -> float:
        """How far the plane is from the site, in sheath radii; infinite when it cannot show it."""
        across, out, down = plane.locate(self.site)
        radius = self.sheath_mm / 2
        in_view = abs(across) + radius + 1 < width_mm / 2 and down + 3.5 < depth_mm
        slanted = abs(plane.turn(self.axis)[1]) > _MOST_SLANT
        return abs(out) / radius if in_view and not slanted else np.inf


@dataclass(frozen=True)
class Cut:
    """Distances at each pixel of a plane."""

    globe: Array  # from the globe's wall; negative inside
    along: Array  # down the nerve from the disc
    radial: Array  # from the nerve's middle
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
            forward,
            sideways,
            central[2] / distance,
        )
