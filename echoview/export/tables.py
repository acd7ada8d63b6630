"""A reviewed study as CSV and JSON. The model's answer and the person's have their own fields."""

import json
from dataclasses import asdict

from echoview import __version__
from echoview.batch import Outcome
from echoview.export import records
from echoview.export.cells import csv_file
from echoview.review.clip import ReviewedClip
from echoview.review.eyes import Eye, sittings
from echoview.review.study import Study
from echoview.wording import NOTICE

_REVIEW_COLUMNS = ("exam", "view", "starred", "side", "plane", "best_frame", "note")
_MEASUREMENT_COLUMNS = ("kind", "frame", "length_px", "length_mm", "confirmed", "border")


def results_json(study: Study) -> bytes:
    patient, found = study.patient, sittings(study)
    content = {
        "echoview": __version__,
        "notice": NOTICE,
        "patient": {
            "name": patient.name,
            "id": patient.identifier,
            "birth_date": patient.birth_date,
        },
        "study_uid": study.uid,
        "clips": [
            _record(clip) | _time(clip) | {"status": clip.status, "review": _review(clip)}
            for clip in study.clips
        ],
        "eyes": [_eye(eye) for sitting in found for eye in sitting.eyes if eye.side],
        "right_minus_left_mm": found[-1].differences_mm if found else {},
    }
    return json.dumps(content, indent=1).encode()


def clips_csv(study: Study) -> bytes:
    columns = [
        "patient",
        "patient_id",
        *records.COLUMNS,
        "status",
        *(f"review_{name}" for name in _REVIEW_COLUMNS),
    ]
    who = [study.patient.name, study.patient.identifier]
    return csv_file(
        columns,
        (
            [
                *who,
                *records.row(_record(clip)),
                clip.status.value,
                *map(_review(clip).get, _REVIEW_COLUMNS),
            ]
            for clip in study.clips
        ),
    )


def measurements_csv(study: Study) -> bytes:
    rows = (
        [str(clip.media.path), clip.side, clip.review.plane, *map(each.get, _MEASUREMENT_COLUMNS)]
        for clip in study.clips
        for each in _review(clip)["measurements"]
    )
    return csv_file(["path", "side", "plane", *_MEASUREMENT_COLUMNS], rows)


def _eye(eye: Eye) -> records.Record:
    return {
        "side": eye.side,
        "border": eye.border,
        "recorded_at": eye.recorded_at.isoformat(),
        "values_mm": eye.values_mm,
        "planes": [each.plane for each in eye.readings],
        "mean_mm": eye.mean_mm,
        "spread_mm": eye.spread_mm,
    }


def _time(clip: ReviewedClip) -> records.Record:
    moment = clip.recorded_at
    return {"recorded_at": moment and moment.isoformat(), "time_source": clip.time_source}


def _record(clip: ReviewedClip) -> records.Record:
    return records.record(
        Outcome(clip.media.path, clip.media, clip.analysis, clip.error), clip.review.mm_per_px
    )


def _review(clip: ReviewedClip) -> records.Record:
    measurements = []
    for each in clip.measurements.values():
        length, border = clip.length(each), each.border if each.is_sheath else None
        measurements.append(
            asdict(each)
            | {
                "length_px": round(length.px, 1),
                "length_mm": length.mm and round(length.mm, 1),
                "border": border,
                "kind": "onsd" if each.is_sheath else "distance",
                "start": each.start,
                "end": each.end,
            }
        )
    return asdict(clip.review) | {"side": clip.side, "measurements": measurements}
