"""A person's decisions as the label files that `echoview train` reads."""

from collections.abc import Sequence
from pathlib import Path

from echoview.analysis import Exam
from echoview.export.cells import csv_file
from echoview.onsd.key_frames import format_key_frames
from echoview.review.item import Item, Status
from echoview.review.study import Study


def label_files(studies: Sequence[Study], folder: Path) -> dict[Path, bytes]:
    """Only what a person confirmed: a model must not learn from its own guesses."""
    views, sweeps = [], []
    for study in studies:
        for item in study.items:
            path, patient = str(item.clip.path.resolve()), study.owner.pseudonym
            if item.view and item.status == Status.CONFIRMED:
                views.append([path, item.view, patient])
            if (
                item.exam == Exam.ONSD
                and item.clip.frame_count > 1
                and (frames := _key_frames(item)) is not None
            ):
                sweeps.append(
                    [path, patient, item.review.plane or "unstated", format_key_frames(frames)]
                )
    tables = {
        "views.csv": (("path", "view", "patient"), views),
        "sweeps.csv": (("path", "subject", "sweep_type", "key_frames"), sweeps),
    }
    return {
        folder / name: csv_file(columns, rows) for name, (columns, rows) in tables.items() if rows
    }


def _key_frames(item: Item) -> set[int] | None:
    review = item.review
    frames = {
        each.frame
        for each in review.measurements.values()
        if each.kind == "onsd" and each.confirmed
    }
    frames |= {
        frame for frame in (*(review.key_frames or ()), review.best_frame) if frame is not None
    }
    return frames if frames or review.key_frames == () else None
