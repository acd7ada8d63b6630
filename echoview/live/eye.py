"""A running score for a sweep, and its best frame so far."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from echoview.arrays import Array
from echoview.live.sources import Frame
from echoview.media.field import ScanField
from echoview.runtime.interface import Model

_MOST_AT_ONCE = 3  # frames for one answer; the rest are skipped
_CONTEXT = 90  # frames, which is the length of a usual sweep
_HINDSIGHT_S = 0.5  # the scorer reads both ways, so a score is firm only once later frames are in


@dataclass(frozen=True)
class Best:
    frame: Frame
    score: float
    usable: bool


class EyeWatch:
    def __init__(self, scorer: Model, pixel_aspect: float) -> None:
        self._scorer, self._pixel_aspect = scorer, pixel_aspect
        self._features: deque[Array] = deque(maxlen=_CONTEXT)
        self._unranked: deque[Frame] = deque(maxlen=_CONTEXT)  # those of the last features
        self._scores: list[float] = []
        self._seen = -1
        self.usable_from = scorer.bundle.card.thresholds["usable"]
        self.best: Best | None = None

    def judge(self, recent: Sequence[Frame], field: ScanField) -> float:
        """The newest frame's score."""
        if fresh := [frame for frame in recent if frame.index > self._seen]:
            step = math.ceil(len(fresh) / _MOST_AT_ONCE)
            self._encode(fresh[::-step][::-1], field)
        self.rank(recent[-1].time_s - _HINDSIGHT_S)
        return self._scores[-1]

    def rank(self, until_s: float = math.inf) -> None:
        """Weighs these frames against the best. Once a sweep has ended, that is all of them."""
        while self._unranked and self._unranked[0].time_s <= until_s:
            score = self._scores[-len(self._unranked)]
            frame = self._unranked.popleft()
            if not self.best or score > self.best.score:
                self.best = Best(frame, score, score >= self.usable_from)

    def _encode(self, frames: list[Frame], field: ScanField) -> None:
        inputs = self._scorer.bundle.card.preprocessing
        crop = inputs.cropper(field, self._pixel_aspect)
        pixels = inputs.tensor([crop(frame.small) for frame in frames])
        self._features.extend(self._scorer.run("encode", pixels)[0])
        self._scores = self._scorer.run("score", np.array([self._features]))[0][0].tolist()
        self._unranked.extend(frames)
        self._seen = frames[-1].index
