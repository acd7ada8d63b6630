"""Runs the segmenter on one frame: over the whole scan, and then close up at the site."""

from dataclasses import dataclass

import numpy as np

from echoview.arrays import Array, Picture, sigmoid
from echoview.media.clip import Region
from echoview.media.field import ScanField
from echoview.media.scale import region_at
from echoview.onsd.calipers import (
    TYPICAL_GLOBE_MM,
    Calipers,
    Site,
    find_landmarks,
    find_site,
    find_span,
)
from echoview.onsd.patch import Patch
from echoview.runtime.inputs import FieldSquare
from echoview.runtime.interface import Model


@dataclass(frozen=True)
class Scan:
    """One scan on a clip's screen."""

    field: ScanField
    pixel_aspect: float
    regions: tuple[Region, ...] = ()


@dataclass(frozen=True)
class Width:
    """Without a scale, millimetres here take the globe to be of a typical size."""

    calipers: Calipers  # in the picture's pixels
    mm: float
    vagueness_mm: float


@dataclass(frozen=True)
class Outline:
    clarity: float
    globe_px: float | None = None
    sheath: Width | None = None
    nerve: Width | None = None


def locate(
    globe: Array, sheath: Array, square: FieldSquare, regions: tuple[Region, ...]
) -> tuple[Site | None, float | None]:
    """The site in the square, at the scale under the nerve; and the globe's size in the picture."""
    if not (marks := find_landmarks(globe, sheath)):
        return None, None
    globe_px = marks.globe_px / square.magnification
    region = region_at(regions, tuple(square.to_picture(marks.sheath)))
    mm_per_px = region.mm_per_px[0] if region else TYPICAL_GLOBE_MM / globe_px
    return find_site(globe, sheath, marks.axis, square.magnification / mm_per_px), globe_px


def outline(model: Model, picture: Picture, scan: Scan) -> Outline:
    card = model.bundle.card
    square = FieldSquare(scan.field, scan.pixel_aspect, card.preprocessing.size)
    (globe, sheath), clarity = _run_both_ways(model, "segment", square(picture))
    site, globe_px = locate(globe, sheath, square, scan.regions)
    if not site or "zoom" not in card.graphs:
        return Outline(float(clarity), globe_px, _width(sheath, site, square))

    patch = Patch(
        square.to_picture(site.middle),
        square.magnification / site.px_per_mm,
        scan.pixel_aspect,
        card.architecture["zoom_size"],
    )
    ((globe, sheath, nerve),) = _run_both_ways(model, "zoom", patch(picture, scan.field))
    site = find_site(globe, sheath, site.axis, patch.px_per_mm)
    inner = _width(np.minimum(nerve, sheath), site, patch) if "nerve" in card.classes else None
    return Outline(float(clarity), globe_px, _width(sheath, site, patch), inner)


def _run_both_ways(model: Model, graph: str, picture: Picture) -> list[Array]:
    """Probabilities, as the mean over the picture and its mirror image."""
    pair = model.bundle.card.preprocessing.tensor([picture, picture[:, ::-1]])
    return [
        (plain + (np.flip(mirrored, -1) if plain.ndim else mirrored)) / 2
        for plain, mirrored in map(sigmoid, model.run(graph, pair))
    ]


def _width(structure: Array, site: Site | None, crop: FieldSquare | Patch) -> Width | None:
    if not site or not (span := find_span(structure, site)):
        return None
    return Width(Calipers.at(crop.to_picture(span.points)), span.width_mm, span.vagueness_mm)
