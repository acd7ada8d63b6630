"""A reviewed study as CSV and JSON. The model's answer and the person's have their own fields."""

import json
from dataclasses import asdict

from echoview import __version__
from echoview.batch import Outcome
from echoview.export import records
from echoview.export.cells import csv_file
from echoview.review.eyes import differences_mm, eyes
from echoview.review.item import Item
from echoview.review.study import Study
from echoview.wording import NOTICE

_REVIEW_COLUMNS = ("exam", "view", "starred", "side", "plane", "best_frame", "note")
_MEASUREMENT_COLUMNS = ("kind", "frame", "length_px", "length_mm", "confirmed", "border")


def results_json(study: Study) -> bytes:
    owner, found = study.owner, eyes(study)
    content = {
        "echoview": __version__,
        "notice": NOTICE,
        "patient": {"name": owner.name, "id": owner.patient_id, "birth_date": owner.birth_date},
        "study_uid": owner.study_uid,
        "clips": [
            _record(item) | {"status": item.status, "review": _review(item)} for item in study.items
        ],
        "eyes": [
            asdict(eye)
            | {
                "values_mm": [round(mm, 1) for mm in eye.values_mm],
                "mean_mm": round(eye.mean_mm, 1),
                "spread_mm": round(eye.spread_mm, 1),
            }
            for eye in found
            if eye.side
        ],
        "right_minus_left_mm": {
            border: round(mm, 1) for border, mm in differences_mm(found).items()
        },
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
    who = [study.owner.name, study.owner.patient_id]
    return csv_file(
        columns,
        (
            [
                *who,
                *records.row(_record(item)),
                item.status.value,
                *map(_review(item).get, _REVIEW_COLUMNS),
            ]
            for item in study.items
        ),
    )


def measurements_csv(study: Study) -> bytes:
    rows = (
        [str(item.clip.path), item.side, item.review.plane, *map(each.get, _MEASUREMENT_COLUMNS)]
        for item in study.items
        for each in _review(item)["measurements"]
    )
    return csv_file(["path", "side", "plane", *_MEASUREMENT_COLUMNS], rows)


def _record(item: Item) -> records.Record:
    return records.record(
        Outcome(item.clip.path, item.clip, item.analysis, item.error), item.review.mm_per_px
    )


def _review(item: Item) -> records.Record:
    measurements = []
    for each in item.measurements.values():
        length, border = item.length(each), each.border if each.kind == "onsd" else None
        measurements.append(
            asdict(each)
            | {
                "length_px": round(length.px, 1),
                "length_mm": length.mm and round(length.mm, 1),
                "border": border,
            }
        )
    return asdict(item.review) | {"side": item.side, "measurements": measurements}
