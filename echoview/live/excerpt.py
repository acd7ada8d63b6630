"""A few live frames as a Clip, so that the one pipeline can judge them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from echoview.live.sources import Frame
from echoview.media.clip import Clip
from echoview.media.lookup import Lookup


def excerpt(frames: Sequence[Frame], pixel_aspect: float) -> Clip:
    """It is untimed, so the models take it for 30 frames a second."""
    held = tuple(frames)
    height, width = held[0].small.shape[:2]
    return Clip(
        width,
        height,
        len(frames),
        pixel_aspect=pixel_aspect,
        path=Path("live"),
        decoder=Lookup(lambda index: held[index].small),
    )


def spaced(recent: Sequence[Frame], count: int, step_s: float) -> list[Frame]:
    """Frames at an even step that end with the newest. A slow source's are repeated."""
    times_s = np.array([frame.time_s for frame in recent])
    wanted_s = times_s[-1] - step_s * np.arange(count)[::-1]
    return [recent[at] for at in np.abs(wanted_s[:, None] - times_s).argmin(axis=1)]
