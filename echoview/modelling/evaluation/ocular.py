"""Measures finished ONSD bundles on a corpus of real scans, as its manifest labels them."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from echoview.analysis import Analyzer
from echoview.arrays import Array, Picture
from echoview.media.clip import Clip
from echoview.media.reader import open_clip
from echoview.media.scale import measure, scaled_regions
from echoview.media.writing import write_video
from echoview.modelling.evaluation.estimates import bootstrap, share
from echoview.modelling.evaluation.ranking import Metrics
from echoview.modelling.training.tables import Row
from echoview.onsd.calipers import Calipers
from echoview.onsd.sweep import OnsdResult

Judged = Sequence[tuple[Row, OnsdResult]]

_NERVE, _SHEATH = 1, 2  # in the corpus's masks
_KEY_FRAME_SLACK = 2  # its key frames are labelled only this well
_NEAR = 0.12
_CHANGES: dict[str, Callable[[list[Picture]], list[Picture]]] = {
    "mirrored": lambda frames: [cv2.flip(frame, 1) for frame in frames],
    "played backwards": lambda frames: frames[::-1],
    "at half the brightness": lambda frames: [frame // 2 for frame in frames],
    "on a grey screen": lambda frames: [
        np.pad(frame, ((120, 60), (50, 200), (0, 0)), constant_values=60) for frame in frames
    ],
    "on a dual screen": lambda frames: [np.tile(frame, (1, 2, 1)) for frame in frames],
}


def judged(analyzer: Analyzer, clip: Clip, mm_per_px: float | None) -> OnsdResult:
    result = analyzer.analyze(clip, exam="onsd", mm_per_px=mm_per_px).onsd
    assert result is not None
    return result


def length_mm(clip: Clip, mm_per_px: float | None, calipers: Calipers | None) -> float | None:
    regions = scaled_regions(clip, mm_per_px)
    return measure(regions, calipers.start, calipers.end).mm if calipers else None


def frame_choice(results: Judged) -> Metrics:
    sweeps = [(row.key_frames(), found) for row, found in results if row["kind"] == "sweep"]
    stills = [
        (row["nerve_visible"] == "1", found) for row, found in results if row["kind"] == "still"
    ]
    hits = [
        found.usable and min(abs(key - found.best_frame) for key in keys) <= _KEY_FRAME_SLACK
        for keys, found in sweeps
        if keys
    ]
    return {
        "sweeps with key frames: best frame within two of one": share(hits),
        "sweeps without: rejected": share([not found.usable for keys, found in sweeps if not keys]),
        "stills with a nerve: called usable": share([found.usable for has, found in stills if has]),
        "stills without: rejected": share([not found.usable for has, found in stills if not has]),
    }


def widths_against_masks(results: Judged) -> Metrics:
    masked = [
        (open_clip(row.file("mask")).frame(0)[..., 0], found)
        for row, found in results
        if row["mask"]
    ]
    sheaths = np.array(
        [
            _over_mask(found.calipers, np.isin(mask, (_NERVE, _SHEATH)))
            for mask, found in masked
            if found.calipers
        ]
    )
    nerves = np.array(
        [_over_mask(found.nerve, mask == _NERVE) for mask, found in masked if found.nerve]
    )
    return {
        "ONSD proposed": share([bool(found.calipers) for _, found in masked]),
        "ONSD over the outlined sheath, median": bootstrap(sheaths, np.median),
        "ONSD within 12% of it": share(np.abs(sheaths - 1) <= _NEAR),
        "nerve's width over the outlined nerve, median": bootstrap(nerves, np.median),
    }


def known_widths(analyzer: Analyzer, results: Judged) -> Iterator[tuple[str, float, float | None]]:
    """Each scan's description, stated ONSD and proposal. A sweep is also tried in other guises."""
    for row, found in results:
        if not (stated := row.number("onsd_mm")):
            continue
        clip, scale, name = (
            open_clip(row.file()),
            row.number("mm_per_px"),
            f"{row['specimen']} {row['kind']}",
        )
        yield name, stated, length_mm(clip, scale, found.calipers)
        if clip.frame_count == 1:
            continue
        for change, changed in _CHANGES.items():
            with tempfile.TemporaryDirectory() as folder:
                write_video(path := Path(folder, "changed.mp4"), changed(list(clip.frames())), 30)
                copy = open_clip(path)
                yield (
                    f"{name}, {change}",
                    stated,
                    length_mm(copy, scale, judged(analyzer, copy, scale).calipers),
                )


def _over_mask(calipers: Calipers, mask: Array) -> float:
    """The calipers' length over the mask's extent along their line; 0 if they miss it."""
    start, end, _ = calipers.points
    steps = np.arange(-2, 3, 0.005)
    x, y = np.rint(start + np.outer(steps, end - start)).astype(int).T
    inside = steps[
        np.pad(mask, 1)[(y + 1).clip(0, mask.shape[0] + 1), (x + 1).clip(0, mask.shape[1] + 1)]
    ]
    return float(1 / np.ptp(inside)) if len(inside) > 1 else 0.0
