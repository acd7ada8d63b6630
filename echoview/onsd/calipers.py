"""From globe and sheath maps to calipers: 3 mm behind the globe, square to the nerve."""

from dataclasses import dataclass

import cv2
import numpy as np

from echoview.arrays import Array, Point

OFFSET_MM = 3.0
TYPICAL_GLOBE_MM = 24.0
_PLAUSIBLE_SHEATH_MM = (2.0, 10.0)
_VAGUEST_BORDER_MM = 1.5  # from 20% sure to 80% sure
_STEP_MM = 0.05


@dataclass(frozen=True)
class Calipers:
    start: Point
    end: Point
    retina: Point  # where the nerve's axis meets the vitreous


def place_calipers(globe: Array, sheath: Array, mm_per_px: float | None) -> Calipers | None:
    """Maps hold probabilities on square pixels. Without a scale, the globe's size stands in."""
    vitreous, nerve = _largest(globe > 0.5), _largest(sheath > 0.5)
    if nerve.sum() < 8 or vitreous.sum() < 8:
        return None
    middle = np.argwhere(nerve).mean(axis=0)[::-1]
    centre, radius = _back_wall_circle(vitreous, middle)
    px_per_mm = 1 / mm_per_px if mm_per_px else 2 * radius / TYPICAL_GLOBE_MM
    axis = _unit(_unit(middle - centre) + np.array([0, 1]))
    for _ in range(2):
        middle, axis = _refined_axis(sheath, middle, axis, px_per_mm)

    backwards = np.arange(0, 14, _STEP_MM) * px_per_mm
    inside = _sample(globe, middle - np.outer(backwards, axis)) > 0.5
    if not inside.any():
        return None
    retina = middle - backwards[inside.argmax()] * axis
    site, across = retina + OFFSET_MM * px_per_mm * axis, np.array([axis[1], -axis[0]])
    reach = np.arange(0, 7, _STEP_MM) * px_per_mm
    ends = []
    for side in (-across, across):
        line = site + np.outer(reach, side)
        profile = np.mean(
            [_sample(sheath, line + shift * px_per_mm * axis) for shift in (-0.4, 0, 0.4)], axis=0
        )
        sure, border, outside = (int((profile < level).argmax()) for level in (0.8, 0.5, 0.2))
        if not border or not outside or (outside - sure) * _STEP_MM > _VAGUEST_BORDER_MM:
            return None
        ends.append((line[border] + line[border - 1]) / 2)
    narrowest, widest = _PLAUSIBLE_SHEATH_MM
    if not narrowest <= np.linalg.norm(ends[1] - ends[0]) / px_per_mm <= widest:
        return None
    return Calipers(*((float(x), float(y)) for x, y in (*ends, retina)))


def _refined_axis(
    sheath: Array, middle: Array, axis: Array, px_per_mm: float
) -> tuple[Array, Array]:
    """A line through the middles of cross-sections. Short ones, at the ends, count for little."""
    along, aside = np.linspace(-3, 3, 13) * px_per_mm, np.linspace(-5, 5, 41) * px_per_mm
    across = np.array([axis[1], -axis[0]])
    sections = (
        np.array([_sample(sheath, middle + at * axis + np.outer(aside, across)) for at in along])
        + 1e-6
    )
    widths = sections.sum(axis=1)
    slope, shift = np.polyfit(
        along, sections @ aside / widths, 1, w=(widths / widths.max()) ** 3 + 1e-3
    )
    return middle + shift * across, _unit(axis + np.clip(slope, -0.4, 0.4) * across)


def _back_wall_circle(vitreous: Array, nerve: Array) -> tuple[Array, float]:
    """Fitted to the lower wall alone, since the picture often cuts off the globe's top."""
    columns = np.flatnonzero(vitreous.any(axis=0))
    wall = np.column_stack([columns, len(vitreous) - 0.5 - vitreous[::-1, columns].argmax(axis=0)])
    terms = np.column_stack([2 * wall, np.ones(len(wall))])
    *centre, constant = np.linalg.lstsq(terms, (wall**2).sum(axis=1), rcond=None)[0]
    radius = float(np.sqrt(max(constant + np.dot(centre, centre), 0)))
    if centre[1] < nerve[1] and len(columns) / 3 < radius < 2 * len(columns):
        return np.array(centre), radius
    return np.argwhere(vitreous).mean(axis=0)[::-1], len(columns) / 2


def _largest(mask: Array) -> Array:
    _, labels = cv2.connectedComponents(mask.astype(np.uint8))
    return np.asarray(mask & (labels == np.bincount(labels[mask], minlength=1).argmax()))


def _sample(image: Array, points: Array) -> Array:
    x, y = points.astype(np.float32).T
    return np.asarray(cv2.remap(image, x[None].copy(), y[None].copy(), cv2.INTER_LINEAR)[0])


def _unit(vector: Array) -> Array:
    return np.asarray(vector / (np.linalg.norm(vector) + 1e-9))
