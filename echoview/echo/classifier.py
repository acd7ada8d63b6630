"""Runs a clip classifier's bundle over a clip."""

from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from echoview.arrays import Array, Picture
from echoview.echo.evidence import Head
from echoview.echo.sampling import Sampling
from echoview.media.clip import Clip
from echoview.media.field import ScanField
from echoview.runtime.feed import Feed, Progress, batches
from echoview.runtime.interface import Model


@dataclass(frozen=True)
class Family:
    """Views that lie a small tilt apart. It can be sure where the view itself is not."""

    code: str
    probability: float
    accepted: bool


@dataclass(frozen=True)
class Segment:
    start: int
    stop: int
    code: str
    probability: float
    accepted: bool
    uncertainty: float


@dataclass(frozen=True)
class ViewResult:
    code: str  # the best guess, even when it is not accepted
    accepted: bool
    probability: float
    uncertainty: float
    probabilities: dict[str, float]  # the likeliest first
    segments: tuple[Segment, ...]
    family: Family | None = None

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "ViewResult":
        """The reverse of `dataclasses.asdict`, after a trip through JSON."""
        segments = tuple(Segment(**segment) for segment in stored["segments"])
        family = stored.get("family") and Family(**stored["family"])
        return cls(**stored | {"segments": segments, "family": family})

    def segment_at(self, index: int) -> Segment:
        return next(segment for segment in self.segments if index < segment.stop)


class Classifier:
    def __init__(self, model: Model) -> None:
        self.model = model
        card = model.bundle.card
        self.classes = card.classes
        self.sampling, self.head = Sampling(**card.sampling), Head(**card.head)
        self._thresholds = card.thresholds

    def classify(self, clip: Clip, field: ScanField, progress: Progress) -> ViewResult:
        anchors = self.sampling.clip_anchors(clip.frame_count, clip.fps)
        spans = self.sampling.segments(clip.frame_count, clip.fps)
        local = [self.sampling.segment_anchors(span, anchors, clip.fps) for span in spans]
        logits = self.logits(clip, field, sorted(set(chain(anchors, *local))), progress)

        accept_from = self._thresholds["accept"]
        if clip.frame_count == 1:  # no other frame can outvote a still's mistake
            accept_from = self._thresholds.get("accept_still", accept_from)

        def judged(chosen: list[int]) -> tuple[dict[str, float], str, bool, float]:
            shares, uncertainty = self.head.fuse(np.stack([logits[at] for at in chosen]))
            ranked = {self.classes[k]: float(shares[k]) for k in np.argsort(-shares, kind="stable")}
            return ranked, next(iter(ranked)), bool(shares.max() >= accept_from), uncertainty

        segments = []
        for span, chosen in zip(spans, local, strict=True):
            ranked, code, accepted, uncertainty = judged(chosen)
            segments.append(
                Segment(span.start, span.stop, code, ranked[code], accepted, uncertainty)
            )
        ranked, code, accepted, uncertainty = judged(anchors)
        return ViewResult(code, accepted, ranked[code], uncertainty, ranked, tuple(segments))

    def clip_logits(self, clip: Clip, field: ScanField, progress: Progress) -> Array:
        anchors = self.sampling.clip_anchors(clip.frame_count, clip.fps)
        logits = self.logits(clip, field, sorted(set(anchors)), progress)
        return np.stack([logits[anchor] for anchor in anchors])

    def logits(
        self, clip: Clip, field: ScanField, anchors: list[int], progress: Progress
    ) -> dict[int, Array]:
        """Anchors must rise. Each frame that they need is decoded once."""
        windows = {
            at: self.sampling.window(at, clip.frame_count, clip.fps).tolist() for at in anchors
        }
        needed = sorted(set(chain(*windows.values())))
        crop = self.model.bundle.card.preprocessing.cropper(field, clip.pixel_aspect)
        feed = batches(clip, needed, crop, self.model.batch_size, progress)
        run = self._shared_stem if "stem" in self.model.bundle.card.graphs else self._whole_windows
        return dict(zip(anchors, run(feed, windows), strict=True))

    def _shared_stem(self, feed: Feed, windows: dict[int, list[int]]) -> Array:
        """STFM: the stem runs once a frame, and the spatial branch only on anchors."""
        motion: dict[int, Array] = {}
        spatial = []
        for indices, squares in feed:
            maps, vectors = self.model.run(
                "stem", self.model.bundle.card.preprocessing.tensor(squares)
            )
            motion.update(zip(indices, vectors, strict=True))
            if any(chosen := [index in windows for index in indices]):
                spatial.append(self.model.run("spatial", maps[chosen])[0])
        sequences = np.array([[motion[index] for index in window] for window in windows.values()])
        return self.model.run("fusion", np.concatenate(spatial), sequences)[0]

    def _whole_windows(self, feed: Feed, windows: dict[int, list[int]]) -> Array:
        """The baselines, which take a window of pixels at a time."""
        held: dict[int, Picture] = {}
        waiting, logits = list(windows.values()), []
        for indices, squares in feed:
            held.update(zip(indices, squares, strict=True))
            while waiting and waiting[0][-1] in held:
                window = waiting.pop(0)
                pixels = self.model.bundle.card.preprocessing.tensor([held[at] for at in window])
                logits.append(self.model.run("window", pixels[None])[0][0])
                held = {index: square for index, square in held.items() if index >= window[0]}
        return np.stack(logits)
