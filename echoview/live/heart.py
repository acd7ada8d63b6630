"""The view of the last segment, and the views that have been held."""

from collections.abc import Sequence

import numpy as np

from echoview.echo.classifier import Classifier
from echoview.echo.result import Segment
from echoview.echo.sampling import PAPER_FPS
from echoview.echo.views import OTHER
from echoview.live.excerpt import excerpt, spaced
from echoview.live.sources import Frame
from echoview.media.field import ScanField
from echoview.runtime.feed import unwatched
from echoview.runtime.interface import Model

HELD_S = 1.0  # a view that the probe only passes through is not ticked off
_LONGEST_GAP_S = 2.0  # between two answers that count as one hold


class HeartWatch:
    def __init__(self, model: Model, pixel_aspect: float) -> None:
        self._classifier, self._pixel_aspect = Classifier(model), pixel_aspect
        self._holding, self._since_s, self._last_s = "", 0.0, -np.inf
        self.held: tuple[str, ...] = ()

    def judge(self, recent: Sequence[Frame], field: ScanField) -> Segment:
        frames = spaced(recent, self._classifier.sampling.segment + 1, 1 / PAPER_FPS)
        just_begun = frames[0] is frames[len(frames) // 2]
        if just_begun or np.array_equal(frames[0].picture[::8], frames[-1].picture[::8]):
            frames = frames[-1:]  # frozen, so it is a still, which has the stricter threshold
        clip = excerpt(frames, self._pixel_aspect)
        segment = self._classifier.classify(clip, field, unwatched).segments[-1]
        self.note(segment.code if segment.accepted else "", recent[-1].time_s)
        return segment

    def note(self, view: str, time_s: float) -> None:
        if view != self._holding or time_s - self._last_s > _LONGEST_GAP_S:
            self._holding, self._since_s = view, time_s
        self._last_s = time_s
        if time_s - self._since_s >= HELD_S and view not in ("", OTHER, *self.held):
            self.held = (*self.held, view)
