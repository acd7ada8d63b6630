"""A folder of numbered pictures, as one cine."""

import hashlib
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from echoview.arrays import Picture
from echoview.media.clip import Clip
from echoview.media.faults import reading
from echoview.media.reader import fingerprint, open_clip
from echoview.media.still import open_still


@dataclass(frozen=True)
class _Sequence:
    path: Path
    files: tuple[Path, ...]

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256("".join(map(fingerprint, self.files)).encode()).hexdigest()

    def verify(self) -> None:
        """Each picture is opened afresh, so nothing stale can be shown."""

    def open(self) -> "_Sequence":
        return self

    def read(self, index: int) -> Picture:
        with reading(self.files[index]), closing(open_still(self.files[index])[1].open()) as still:
            return still.read(0)

    def close(self) -> None:
        """Nothing stays open."""


def open_sequence(folder: Path, files: Sequence[Path], fps: float) -> Clip:
    times_s = tuple(index / fps for index in range(len(files)))
    facts = replace(open_clip(files[0]).facts, frame_count=len(files), times_s=times_s)
    return Clip.of(facts, _Sequence(folder, tuple(files)))
