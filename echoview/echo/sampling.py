"""Which frames the classifier sees: segments, anchors, and a window round each anchor."""

from dataclasses import dataclass

import numpy as np

from echoview.arrays import Array

PAPER_FPS = 30


@dataclass(frozen=True)
class Sampling:
    """Lengths are in frames at the paper's 30 a second."""

    length: int = 5
    interval: int = 5
    anchors: int = 10
    segment: int = 20
    exact: bool = False  # the authors' way: ignore the frame rate, and share no frames
    looks: int = 1  # a clip is seen in at least this many zooms and tilts

    def step(self, fps: float | None) -> int:
        return self._scaled(self.interval, fps)

    def segments(self, frame_count: int, fps: float | None) -> list[range]:
        """They cover the clip. A last piece under half a segment joins the one before it."""
        size = self._scaled(self.segment, fps)
        starts = range(0, max(frame_count - (size - 1) // 2, 1), size)
        return [range(*ends) for ends in zip(starts, [*starts[1:], frame_count], strict=True)]

    def window(self, anchor: int, frame_count: int, fps: float | None) -> Array:
        offsets = (np.arange(self.length) - self.length // 2) * self.step(fps)
        return np.clip(anchor + offsets, 0, frame_count - 1)

    def clip_anchors(self, frame_count: int, fps: float | None) -> list[int]:
        """The anchors whose evidence names the clip."""
        spread = np.linspace(0, frame_count - 1, self.anchors).astype(int).tolist()
        return spread if self.exact else sorted({self._on_grid(at, fps) for at in spread})

    def segment_anchors(self, segment: range, known: list[int], fps: float | None) -> list[int]:
        """The clip's anchors that lie in the segment, else one near its middle."""
        middle = segment[len(segment) // 2]
        shared = self._on_grid(middle, fps)
        return [at for at in known if at in segment] or [shared if shared in segment else middle]

    def _on_grid(self, index: int, fps: float | None) -> int:
        """Anchors on one grid share their windows' frames, which halves the work."""
        return index if self.exact else index - index % self.step(fps)

    def _scaled(self, frames: int, fps: float | None) -> int:
        return frames if self.exact or not fps else max(1, round(frames * fps / PAPER_FPS))
