"""A clip as an odd display would show it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2

from echoview.arrays import Picture
from echoview.media.clip import Clip

Display = Callable[[Picture], Picture]

DISPLAYS: dict[str, Display] = {
    "Mirrored": lambda frame: cv2.flip(frame, 1),
    "Sideways": lambda frame: cv2.rotate(frame, cv2.ROTATE_90_CLOCKWISE),
    "Upside down": lambda frame: cv2.flip(frame, 0),
    "Dual screen": lambda frame: cv2.hconcat([frame, frame]),
}


@dataclass(frozen=True)
class _Held:
    frames: list[Picture]

    def open(self) -> "_Held":
        return self

    def read(self, index: int) -> Picture:
        return self.frames[index]

    def close(self) -> None:
        """Nothing stays open."""


def displayed(clip: Clip, display: Display) -> Clip:
    """As a screen's recording, it has no regions."""
    frames = list(map(display, clip.frames()))
    height, width = frames[0].shape[:2]
    return replace(clip, decoder=_Held(frames), width=width, height=height, all_regions=())
