"""A few live frames as a Clip, so that the one pipeline can judge them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from echoview.arrays import Picture
from echoview.live.sources import Frame
from echoview.media.clip import Clip


@dataclass(frozen=True)
class _Held:
    frames: tuple[Frame, ...]

    def open(self) -> "_Held":
        return self

    def read(self, index: int) -> Picture:
        return self.frames[index].small

    def close(self) -> None:
        """Nothing is open."""


def excerpt(frames: Sequence[Frame], pixel_aspect: float) -> Clip:
    """It is untimed, so the models take it for 30 frames a second."""
    height, width = frames[0].small.shape[:2]
    return Clip(
        width,
        height,
        len(frames),
        pixel_aspect=pixel_aspect,
        path=Path("live"),
        decoder=_Held(tuple(frames)),
    )


def spaced(recent: Sequence[Frame], count: int, step_s: float) -> list[Frame]:
    """Frames at an even step that end with the newest. A slow source's are repeated."""
    times_s = np.array([frame.time_s for frame in recent])
    wanted_s = times_s[-1] - step_s * np.arange(count)[::-1]
    return [recent[at] for at in np.abs(wanted_s[:, None] - times_s).argmin(axis=1)]
