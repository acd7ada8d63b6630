"""Each eye's confirmed sheath diameters. Inner and outer borders are never pooled."""

from dataclasses import dataclass
from statistics import fmean

from echoview.analysis import Exam
from echoview.review.decisions import BORDERS, SIDES
from echoview.review.study import Study


@dataclass(frozen=True)
class Eye:
    side: str
    border: str
    values_mm: tuple[float, ...]
    planes: tuple[str, ...]

    @property
    def mean_mm(self) -> float:
        return fmean(self.values_mm)

    @property
    def spread_mm(self) -> float:
        return max(self.values_mm) - min(self.values_mm)


def eyes(study: Study) -> list[Eye]:
    readings: dict[tuple[str, str], list[tuple[float, str]]] = {
        (side, border): [] for border in BORDERS for side in SIDES
    }
    for item in study.items:
        for each in item.review.measurements.values():
            if (
                item.exam == Exam.ONSD
                and each.kind == "onsd"
                and each.confirmed
                and (mm := item.length(each).mm)
            ):
                readings[item.side, each.border].append((mm, item.review.plane))
    return [
        Eye(side, border, tuple(mm for mm, _ in found), tuple(plane for _, plane in found))
        for (side, border), found in readings.items()
        if found
    ]


def differences_mm(found: list[Eye]) -> dict[str, float]:
    """Right minus left, by border."""
    means = {(eye.side, eye.border): eye.mean_mm for eye in found}
    return {
        border: means["R", border] - means["L", border]
        for border in BORDERS
        if {("R", border), ("L", border)} <= means.keys()
    }


def summary_lines(study: Study, reference_mm: float | None) -> list[str]:
    found, lines = eyes(study), []
    for eye in found:
        values = ", ".join(
            f"{mm:.1f} {plane}".strip() for mm, plane in zip(eye.values_mm, eye.planes, strict=True)
        )
        # Values without a side may come from both eyes, so they get no mean.
        pooled = (
            f"; mean {eye.mean_mm:.1f} mm, spread {eye.spread_mm:.1f} mm" if eye.side else " mm"
        )
        lines.append(f"{SIDES[eye.side]}, {BORDERS[eye.border]}: {values}{pooled}")
    for border, difference in differences_mm(found).items():
        lines.append(f"Right minus left, {BORDERS[border]}: {difference:+z.1f} mm")
    if found and reference_mm:
        lines.append(f"This site's reference line: {reference_mm:.1f} mm")
    return lines
