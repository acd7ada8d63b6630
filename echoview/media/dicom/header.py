"""Times, scale and identity. Only the tags needed are read, since any other may be malformed."""

import math
from itertools import accumulate
from typing import Any

from pydicom import Dataset
from pydicom.multival import MultiValue

from echoview.media.clip import Identity, Region

_FLAT_IMAGE = 1  # Region Spatial Format, PS3.3 C.8.5.5.1.1
_CENTIMETRES = 3
_PLAUSIBLE_DEPTH_MM = (2, 400)
_PLAUSIBLE_INTERVAL_MS = (0.1, 60_000)
_DETAILS = {
    "Modality": "Modality",
    "Manufacturer": "Manufacturer",
    "Scanner": "ManufacturerModelName",
    "Study": "StudyDescription",
    "Series": "SeriesDescription",
    "Colour space": "PhotometricInterpretation",
    "Heart rate": "HeartRate",
}


def value(data: Dataset, keyword: str) -> Any:
    """None when the tag is absent or cannot be parsed."""
    try:
        return data.get(keyword)
    except Exception:  # pydicom parses on access, and what it raises depends on the damage
        return None


def text(data: Dataset, keyword: str) -> str:
    return str(value(data, keyword) or "").strip()


def numbers(data: Dataset, keyword: str) -> list[float]:
    found = value(data, keyword)
    try:
        parsed = [
            float(item) for item in (found if isinstance(found, MultiValue | list) else [found])
        ]
    except (TypeError, ValueError):
        return []
    return parsed if all(map(math.isfinite, parsed)) else []


def number(data: Dataset, keyword: str) -> float:
    """Zero when the tag is absent."""
    return next(iter(numbers(data, keyword)), 0.0)


def frame_times_s(data: Dataset, frame_count: int) -> tuple[float, ...] | None:
    steps = frame_count - 1
    rates = number(data, "CineRate"), number(data, "RecommendedDisplayFrameRate")
    choices = [
        numbers(data, "FrameTimeVector")[1:frame_count],  # the first entry precedes the clip
        [number(data, "FrameTime")] * steps,
        *([1000 / rate] * steps for rate in rates if rate),
    ]
    shortest, longest = _PLAUSIBLE_INTERVAL_MS
    for intervals in choices:
        if len(intervals) == steps > 0 and all(shortest <= ms <= longest for ms in intervals):
            return tuple(ms / 1000 for ms in accumulate(intervals, initial=0.0))
    return None


def regions(data: Dataset, width: int, height: int) -> tuple[tuple[Region, ...], list[str]]:
    """The 2D regions, or none and a warning: one wrong region discredits the whole header."""
    found = []
    for item in value(data, "SequenceOfUltrasoundRegions") or ():
        if not isinstance(item, Dataset) or number(item, "RegionSpatialFormat") != _FLAT_IMAGE:
            continue
        if any(number(item, f"PhysicalUnits{axis}Direction") != _CENTIMETRES for axis in "XY"):
            continue
        corners = ("MinX0", "MinY0", "MaxX1", "MaxY1")
        left, top, right, bottom = (int(number(item, f"RegionLocation{end}")) for end in corners)
        across, down = (abs(number(item, f"PhysicalDelta{axis}")) * 10 for axis in "XY")
        # Some scanners give the edge just outside the picture, so equality is allowed.
        if not (0 <= left < right <= width and 0 <= top < bottom <= height):
            return (), ["The header's scale does not fit this picture, so it is not used."]
        shallowest, deepest = _PLAUSIBLE_DEPTH_MM
        if not (shallowest <= (bottom - top) * down <= deepest and down / 4 < across < down * 4):
            return (), ["The header's scale implies an impossible depth, so it is not used."]
        box = (left, top, min(right + 1, width), min(bottom + 1, height))
        found.append(Region(box, (across, down)))
    return tuple(found), []


def pixel_aspect(data: Dataset, trusted: tuple[Region, ...]) -> float:
    ratio = trusted[0].mm_per_px[::-1] if trusted else numbers(data, "PixelAspectRatio")
    usable = len(ratio) == 2 and 0 < ratio[1] / 4 < ratio[0] < ratio[1] * 4
    return ratio[0] / ratio[1] if usable else 1.0


def identity(data: Dataset) -> Identity:
    date = text(data, "AcquisitionDate") or text(data, "ContentDate") or text(data, "StudyDate")
    time = text(data, "AcquisitionTime") or text(data, "ContentTime")
    side = text(data, "ImageLaterality") or text(data, "Laterality")
    return Identity(
        patient_name=text(data, "PatientName"),
        patient_id=text(data, "PatientID"),
        birth_date=text(data, "PatientBirthDate"),
        study_uid=text(data, "StudyInstanceUID"),
        study_date=text(data, "StudyDate"),
        acquired=text(data, "AcquisitionDateTime") or date + time,
        series_number=int(number(data, "SeriesNumber")),
        instance_number=int(number(data, "InstanceNumber")),
        laterality=side if side in ("R", "L") else "",
    )


def details(data: Dataset) -> list[tuple[str, str]]:
    return [(label, shown) for label, keyword in _DETAILS.items() if (shown := text(data, keyword))]
