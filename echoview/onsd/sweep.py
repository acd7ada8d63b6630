"""Runs the scorer over a sweep and the segmenter over a frame."""

from dataclasses import dataclass

import numpy as np

from echoview.arrays import Array, Picture, sigmoid
from echoview.media.clip import Clip
from echoview.media.field import ScanField
from echoview.onsd.calipers import Calipers, place_calipers
from echoview.onsd.choice import candidates
from echoview.runtime.feed import Progress, batches
from echoview.runtime.inputs import FieldSquare
from echoview.runtime.interface import Model


@dataclass(frozen=True)
class OnsdResult:
    scores: tuple[float, ...]
    best_frame: int  # the highest score, even when it is not usable
    candidates: tuple[int, ...]
    usable: bool
    calipers: Calipers | None  # proposed on the best frame


@dataclass(frozen=True)
class Segmentation:
    square: FieldSquare
    globe: Array
    sheath: Array
    clarity: float


def segment(model: Model, picture: Picture, field: ScanField, pixel_aspect: float) -> Segmentation:
    """The mean of the frame and its mirror image, which steadies the borders."""
    inputs = model.bundle.card.preprocessing
    square = FieldSquare(field, pixel_aspect, inputs.size)
    cropped = square(picture)
    masks, clarity = map(sigmoid, model.run("segment", inputs.tensor([cropped, cropped[:, ::-1]])))
    globe, sheath = (masks[0] + masks[1, ..., ::-1]) / 2
    return Segmentation(square, globe, sheath, float(clarity.mean()))


def propose(model: Model, found: Segmentation, mm_per_px: float | None) -> Calipers | None:
    """In the picture's pixels. `mm_per_px` is measured across."""
    if found.clarity < model.bundle.card.thresholds["clarity"]:
        return None
    scale = mm_per_px and mm_per_px / found.square.magnification
    if not (placed := place_calipers(found.globe, found.sheath, scale)):
        return None
    points = found.square.to_picture(np.array([placed.start, placed.end, placed.retina]))
    return Calipers(*((round(x, 2), round(y, 2)) for x, y in points.tolist()))


def score_frames(scorer: Model, clip: Clip, field: ScanField, progress: Progress) -> Array:
    inputs = scorer.bundle.card.preprocessing
    feed = batches(
        clip,
        range(clip.frame_count),
        inputs.cropper(field, clip.pixel_aspect),
        scorer.batch_size,
        progress,
    )
    features = np.concatenate(
        [scorer.run("encode", inputs.tensor(squares))[0] for _, squares in feed]
    )
    return np.asarray(scorer.run("score", features[None])[0][0])


def judge_sweep(
    scorer: Model,
    segmenter: Model,
    clip: Clip,
    field: ScanField,
    mm_per_px: float | None,
    progress: Progress,
) -> OnsdResult:
    scores = score_frames(scorer, clip, field, progress) if clip.frame_count > 1 else np.zeros(1)
    best = int(scores.argmax())
    found = segment(segmenter, clip.frame(best), field, clip.pixel_aspect)
    if clip.frame_count == 1:  # a still has no sequence to score
        scores, threshold = np.array([found.clarity]), segmenter.bundle.card.thresholds["usable"]
    else:
        threshold = scorer.bundle.card.thresholds["usable"]
    chosen = candidates(scores, np.array(clip.timeline_s), threshold)
    calipers = propose(segmenter, found, mm_per_px) if chosen else None
    return OnsdResult(
        tuple(round(score, 4) for score in scores.tolist()),
        best,
        tuple(chosen),
        bool(chosen),
        calipers,
    )
