"""The clips that stand for a study in its report."""

from collections.abc import Collection
from dataclasses import dataclass

from echoview.arrays import Picture
from echoview.export.pictures import Annotator
from echoview.review.item import Item, Status
from echoview.review.protocol import checklist
from echoview.review.study import Study


@dataclass(frozen=True, eq=False)
class Highlight:
    item: Item
    index: int
    picture: Picture


def highlights(study: Study, known_views: Collection[str]) -> list[Highlight]:
    """Measured, starred and best clips; those that a person dealt with come first."""
    best = {check.best.key for check in checklist(study, known_views) if check.best}
    readable = [item for item in study.items if not item.error]
    chosen = [
        item
        for item in readable
        if item.key in best
        or item.measurements
        or item.review.starred
        or item.best_frame is not None
    ]
    chosen.sort(
        key=lambda item: (
            not item.review.measurements,
            not item.review.starred,
            item.status != Status.CONFIRMED,
        )
    )
    return [
        Highlight(item, item.key_picture, Annotator(item).frame(item.key_picture))
        for item in chosen or readable[:1]
    ]
