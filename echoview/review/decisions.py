"""What a person decided about one clip. No model ever writes here."""

from dataclasses import dataclass, field, replace
from typing import Literal

from echoview.arrays import Point

SIDES = {"R": "Right eye", "L": "Left eye", "": "Eye not set"}
PLANES = ("", "transverse", "sagittal")
BORDERS = {"outer": "outside the dura", "inner": "inside the dura"}
SHEATH = "onsd"  # the name of a measurement of the optic nerve sheath


@dataclass(frozen=True)
class Measurement:
    """Points are in pixels, so a later calibration corrects the value."""

    frame: int
    points: tuple[Point, ...]
    name: str = ""  # what was measured; empty for a plain distance
    shape: Literal["point", "line", "trace"] = "line"
    confirmed: bool = True
    retina: Point | None = None  # this and the border belong to a sheath
    border: str = "outer"

    @property
    def start(self) -> Point:
        return self.points[0]

    @property
    def end(self) -> Point:
        return self.points[-1]

    @property
    def is_sheath(self) -> bool:
        return self.name == SHEATH

    def with_point(self, place: int, point: Point) -> "Measurement":
        return replace(self, points=(*self.points[:place], point, *self.points[place + 1 :]))


@dataclass(frozen=True)
class Review:
    """Each field and each measurement is stored apart, so a new field needs no migration."""

    exam: str = ""
    view: str = ""
    starred: bool = False
    note: str = ""
    mm_per_px: float | None = None
    side: str = ""
    plane: str = ""
    best_frame: int | None = None
    key_frames: tuple[int, ...] | None = None  # empty: the person found no measurable frame
    proposal_dismissed: bool = False
    measurements: dict[str, Measurement] = field(default_factory=dict)  # by a key of their own

    @property
    def unmeasurable(self) -> bool:
        return self.key_frames == ()

    @property
    def standing(self) -> dict[str, Measurement]:
        """The measurements that count. Release 1.0 kept a sheath after "no measurable frame"."""
        return {
            key: each
            for key, each in self.measurements.items()
            if not (each.is_sheath and self.unmeasurable)
        }

    def with_measurement(self, key: str, measurement: Measurement | None) -> "Review":
        """None removes it. A sheath takes back "no measurable frame"."""
        review = self.with_key_frames(self.key_frames) if _is_sheath(measurement) else self
        changed = review.measurements | {key: measurement}
        return replace(review, measurements={key: kept for key, kept in changed.items() if kept})

    def with_key_frames(self, frames: tuple[int, ...] | None) -> "Review":
        """Takes back "no measurable frame", without reviving what that had struck out."""
        return replace(self, key_frames=frames or None, measurements=self.standing)

    def with_best_frame(self, index: int) -> "Review":
        return replace(self.with_key_frames(self.key_frames), best_frame=index)

    def with_no_measurable_frame(self) -> "Review":
        rejected = replace(self, key_frames=(), best_frame=None)
        return replace(rejected, measurements=rejected.standing)


def sheath_key(frame: int) -> str:
    """A frame holds one ONSD measurement."""
    return f"onsd-{frame:05}"


def _is_sheath(measurement: Measurement | None) -> bool:
    return measurement is not None and measurement.is_sheath
