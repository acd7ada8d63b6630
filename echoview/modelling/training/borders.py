"""Sets the segmenter's thresholds on labelled stills that it did not learn from."""

from collections.abc import Sequence

import numpy as np

from echoview.arrays import Array
from echoview.media.field import find_panes
from echoview.media.reader import open_clip
from echoview.media.scale import scaled_regions
from echoview.modelling.training.console import tracked
from echoview.modelling.training.onsd import usable_threshold
from echoview.modelling.training.tables import Row
from echoview.onsd.outline import Outline, Scan, outline
from echoview.runtime.interface import Model

_KEPT_SHARE = 0.98  # of key frames are clear enough to try
_WORST_ERROR_MM = 0.5  # published automatic methods differ from an expert by this much


def sheath_thresholds(model: Model, rows: Sequence[Row]) -> dict[str, float]:
    outlines = [_outlined(model, row) for row in tracked(rows, "Setting thresholds")]
    clarity = np.array([found.clarity for found in outlines])
    is_key = np.array([bool(row.key_frames()) for row in rows])
    plain = is_key | np.array([row.number("clarity") == 0 for row in rows])
    usable = usable_threshold(clarity[plain], is_key[plain])
    vagueness_mm, errors_mm = np.array(
        [
            (found.sheath.vagueness_mm, abs(found.sheath.mm - true))
            for row, found, key in zip(rows, outlines, is_key, strict=True)
            if key and found.sheath and found.clarity >= usable and (true := row.number("onsd_mm"))
        ]
    ).T
    return {
        "clarity": round(min(usable, float(np.quantile(clarity[is_key], 1 - _KEPT_SHARE))), 2),
        "usable": usable,
        "border_mm": vaguest_border(vagueness_mm, errors_mm),
    }


def vaguest_border(vagueness_mm: Array, errors_mm: Array) -> float:
    """Where a line fitted to the error reaches the worst that is acceptable."""
    slope, least = np.polyfit(vagueness_mm, errors_mm, 1)
    reached = (_WORST_ERROR_MM - least) / slope if slope > 0 else np.inf
    return round(float(np.clip(reached, vagueness_mm.min(), vagueness_mm.max())), 2)


def _outlined(model: Model, row: Row) -> Outline:
    clip = open_clip(row.file())
    regions = scaled_regions(clip, row.number("mm_per_px"))
    return outline(model, clip.frame(0), Scan(find_panes(clip)[0], clip.pixel_aspect, regions))
