"""One drawn measurement's values. They are computed from its points each time, never stored."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

from echoview.arrays import Point
from echoview.measuring import outlines, shapes
from echoview.measuring.errors import MeasuringError
from echoview.measuring.names import NAMES, Name
from echoview.measuring.shapes import Quantity, Shape
from echoview.measuring.units import Value
from echoview.media.regions import Mode, Region


class Drawn(Hashable, Protocol):
    @property
    def frame(self) -> int: ...

    @property
    def points(self) -> tuple[Point, ...]: ...

    @property
    def name(self) -> str:
        """An id in NAMES; anything else is a plain shape."""

    @property
    def shape(self) -> Shape: ...


@dataclass(frozen=True)
class Reading:
    values: tuple[Value, ...] = ()  # the chief one first; none if there is a problem
    problem: str = ""  # why it has no value, and what to do
    region: Region | None = None
    discs: outlines.Discs | None = None  # of a ventricle's trace

    def __str__(self) -> str:
        return self.problem or ", ".join(map(str, self.values))


@lru_cache(maxsize=512)  # each repaint asks again
def read(drawn: Drawn, regions: tuple[Region, ...]) -> Reading:
    """A name's values are its own, then those of its `also`. No value is ever in pixels."""
    name = NAMES.get(drawn.name)
    try:
        region = shapes.region_for(regions, drawn.points)
        return _named(name, drawn, region) if name else _plain(drawn, region)
    except MeasuringError as error:
        return Reading(problem=str(error))


def _plain(drawn: Drawn, region: Region) -> Reading:
    amounts = shapes.amounts(region, drawn.shape, drawn.points)
    amounts.pop(Quantity.DECELERATION_TIME, None)  # it means something only on an E wave
    values = (Value.of(each.label, amount, each.unit) for each, amount in amounts.items())
    return Reading(tuple(values), region=region)


def _named(name: Name, drawn: Drawn, region: Region) -> Reading:
    if region.kind not in name.modes:
        raise MeasuringError(f"{name.label} is not measured in {region.kind.label}.")
    if region.kind is Mode.SPECTRAL and region.reference_px is None:
        raise MeasuringError(shapes.NO_BASELINE)
    amounts, discs = shapes.amounts(region, drawn.shape, drawn.points), None
    if name.quantity is Quantity.VOLUME and drawn.shape == "trace":
        discs = outlines.discs(shapes.in_units(region, drawn.points))
        amounts[Quantity.VOLUME] = discs.volume_mm3()
    given = (name, *(NAMES[other] for other in name.also))
    values = [Value.of(each.label, amounts.get(each.quantity, 0), each.unit) for each in given]
    if not all(value.amount for value in values):
        raise MeasuringError(f"This gives no {name.label}. {name.hint}.")
    return Reading(tuple(values), region=region, discs=discs)
