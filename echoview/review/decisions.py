"""What a person decided about one clip. No model ever writes here."""

import json
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Literal

from echoview.arrays import Point

SIDES = {"R": "Right eye", "L": "Left eye", "": "Eye not set"}
PLANES = ("", "transverse", "sagittal")
BORDERS = {"outer": "outside the dura", "inner": "inside the dura"}
_MEASUREMENT = "measurement:"

Entries = dict[str, str | None]  # by name, as JSON; None is absent


@dataclass(frozen=True)
class Measurement:
    """Points are in pixels, so a later calibration corrects the value."""

    kind: Literal["distance", "onsd"]
    frame: int
    start: Point
    end: Point
    retina: Point | None = None
    confirmed: bool = True
    border: str = "outer"


@dataclass(frozen=True)
class Review:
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
    measurements: dict[str, Measurement] = field(default_factory=dict)

    def with_measurement(self, name: str, measurement: Measurement | None) -> "Review":
        changed = self.measurements | {name: measurement}
        return replace(self, measurements={key: kept for key, kept in changed.items() if kept})

    def entries(self) -> Entries:
        """Each decision is stored apart, so that two windows do not undo each other's."""
        values, blank = asdict(self), asdict(Review())
        values |= {_MEASUREMENT + name: each for name, each in values.pop("measurements").items()}
        return {
            name: json.dumps(value) for name, value in values.items() if value != blank.get(name)
        }

    @classmethod
    def from_entries(cls, entries: dict[str, str]) -> "Review":
        values = {name: json.loads(text) for name, text in entries.items()}
        measurements = {
            name.removeprefix(_MEASUREMENT): Measurement(**_known(Measurement, value))
            for name, value in sorted(values.items())
            if name.startswith(_MEASUREMENT)
        }
        return cls(**_known(cls, values), measurements=measurements)


def difference(before: Review, after: Review) -> Entries:
    old, new = before.entries(), after.entries()
    return {name: new.get(name) for name in old | new if old.get(name) != new.get(name)}


def _known(kind: type, values: dict[str, Any]) -> dict[str, Any]:
    names = {each.name for each in fields(kind)}
    return {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in values.items()
        if name in names
    }
