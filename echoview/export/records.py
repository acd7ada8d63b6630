"""A file's result as JSON, a CSV row or a line of text. Keys may be added, never removed."""

from dataclasses import asdict
from typing import Any

from echoview.batch import Outcome
from echoview.echo.views import view_name
from echoview.media.clip import Region
from echoview.media.scale import Length, measure, scaled_regions
from echoview.onsd.sweep import OnsdResult
from echoview.review.item import percent

Record = dict[str, Any]
_CLIP_COLUMNS = ("path", "error", "frames", "width", "height", "fps", "exam")
_VIEW_COLUMNS = {
    "view": "code",
    "accepted": "accepted",
    "probability": "probability",
    "uncertainty": "uncertainty",
}
_ONSD_COLUMNS = ("best_frame", "usable", "diameter_px", "diameter_mm")
COLUMNS = (*_CLIP_COLUMNS, *_VIEW_COLUMNS, *_ONSD_COLUMNS, "warnings")


def record(outcome: Outcome, mm_per_px: float | None) -> Record:
    clip, analysis = outcome.clip, outcome.analysis
    regions = scaled_regions(clip, mm_per_px) if clip else ()
    return {
        "path": str(outcome.path),
        "error": outcome.error,
        "warnings": list(clip.warnings) if clip else [],
        "frames": clip and clip.frame_count,
        "width": clip and clip.width,
        "height": clip and clip.height,
        "fps": clip and clip.fps,
        "mm_per_px": list(regions[0].mm_per_px) if regions else None,
        "simulated": clip and clip.simulated,
        "exam": analysis and analysis.exam.value,
        "exam_accepted": analysis and analysis.exam_accepted,
        "view": asdict(analysis.view) if analysis and analysis.view else None,
        "onsd": _onsd(analysis.onsd, regions) if analysis and analysis.onsd else None,
        "models": list(analysis.models) if analysis else [],
    }


def _onsd(result: OnsdResult, regions: tuple[Region, ...]) -> Record:
    length = (
        measure(regions, result.calipers.start, result.calipers.end) if result.calipers else None
    )
    return asdict(result) | {
        "diameter_px": length and round(length.px, 1),
        "diameter_mm": length and length.mm and round(length.mm, 1),
    }


def row(result: Record) -> list[object]:
    view, onsd = result["view"] or {}, result["onsd"] or {}
    cells = [
        *map(result.get, _CLIP_COLUMNS),
        *map(view.get, _VIEW_COLUMNS.values()),
        *map(onsd.get, _ONSD_COLUMNS),
    ]
    return [
        *(round(cell, 4) if isinstance(cell, float) else cell for cell in cells),
        " ".join(result["warnings"]),
    ]


def summary(result: Record) -> str:
    if view := result["view"]:
        guess = f"{view_name(view['code'])} ({view['code']}) {percent(view['probability'])}"
        text = guess if view["accepted"] else f"unsure, perhaps {guess}"
    elif not (onsd := result["onsd"]):
        text = "not echo or ocular"
    elif not onsd["usable"]:
        text = "optic nerve, no measurable frame"
    else:
        width = (
            f", proposed ONSD {Length(onsd['diameter_px'], onsd['diameter_mm'])}"
            if onsd["diameter_px"]
            else ""
        )
        text = f"optic nerve, best frame {onsd['best_frame']} (from 0){width}"
    return ". ".join([text + " [simulated]" * result["simulated"], *result["warnings"]])
