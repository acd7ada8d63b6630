"""A still or a cine, with what is known about it. Frames are decoded on demand."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from echoview.arrays import Picture, Point
from echoview.media.faults import reading

UNTIMED_FPS = 30.0  # a clip without timing is played and sampled at this rate
SIMULATED_MARK = "EchoView simulator"  # a DICOM file's maker, or the last bytes of any other file


class Cursor(Protocol):
    """An open file. One thread uses it at a time."""

    def read(self, index: int) -> Picture: ...

    def close(self) -> None: ...


class Decoder(Protocol):
    """Knows where the frames are, and holds no file open."""

    def open(self) -> Cursor: ...


@dataclass(frozen=True)
class Region:
    """A part of the picture with a trusted scale."""

    box: tuple[int, int, int, int]  # left, top, right, bottom; the last two are outside it
    mm_per_px: tuple[float, float]

    def holds(self, point: Point) -> bool:
        left, top, right, bottom = self.box
        return left - 0.5 <= point[0] < right and top - 0.5 <= point[1] < bottom


@dataclass(frozen=True)
class Identity:
    """Whose clip it is, from DICOM. An empty string is unknown."""

    patient_name: str = ""
    patient_id: str = ""
    birth_date: str = ""
    study_uid: str = ""
    study_date: str = ""
    acquired: str = ""  # date and time, in a form that sorts
    series_number: int = 0
    instance_number: int = 0
    laterality: str = ""  # R or L


@dataclass(frozen=True, eq=False)
class Clip:
    path: Path
    width: int
    height: int
    frame_count: int
    decoder: Decoder = field(repr=False)
    times_s: tuple[float, ...] | None = field(default=None, repr=False)
    regions: tuple[Region, ...] = ()
    pixel_aspect: float = 1.0  # a pixel's height over its width
    identity: Identity | None = field(default=None, repr=False)  # None unless it is DICOM
    ultrasound: bool = True  # False when the header names another modality
    simulated: bool = False
    warnings: tuple[str, ...] = ()
    details: tuple[tuple[str, str], ...] = ()

    @property
    def fps(self) -> float | None:
        """The mean rate; None for a still or a clip without timing."""
        if not self.times_s or self.frame_count < 2:
            return None
        return (self.frame_count - 1) / (self.times_s[-1] - self.times_s[0])

    @property
    def mm_per_px(self) -> tuple[float, float] | None:
        return self.regions[0].mm_per_px if self.regions else None

    @property
    def timeline_s(self) -> tuple[float, ...]:
        """Each frame's time, made up where the file gives none."""
        return self.times_s or tuple(index / UNTIMED_FPS for index in range(self.frame_count))

    def frame(self, index: int) -> Picture:
        (picture,) = self.frames([index])
        return picture

    def frames(self, indices: Sequence[int] | None = None) -> Iterator[Picture]:
        """RGB frames on the stored pixel grid. Video is fastest in rising order."""
        wanted = range(self.frame_count) if indices is None else indices
        if any(not 0 <= index < self.frame_count for index in wanted):
            raise IndexError(f"{self.path.name} has frames 0 to {self.frame_count - 1}")
        with reading(self.path):
            cursor = self.decoder.open()
            try:
                for index in wanted:
                    yield cursor.read(index)
            finally:
                cursor.close()
