"""The clips that stand for a study in its report."""

from collections.abc import Collection
from dataclasses import dataclass

from echoview.arrays import Picture
from echoview.export.pictures import Annotator
from echoview.review.clip import ReviewedClip, Status
from echoview.review.protocol import checklist
from echoview.review.study import Study


@dataclass(frozen=True, eq=False)
class Highlight:
    clip: ReviewedClip
    index: int
    picture: Picture


def highlights(study: Study, known_views: Collection[str]) -> list[Highlight]:
    """Measured, starred and best clips; those that a person dealt with come first."""
    best = {check.best.id for check in checklist(study, known_views) if check.best}
    readable = [clip for clip in study.clips if not clip.error]
    chosen = [
        clip
        for clip in readable
        if clip.id in best
        or clip.measurements
        or clip.review.starred
        or clip.best_frame is not None
    ]
    chosen.sort(
        key=lambda clip: (
            not clip.review.measurements,
            not clip.review.starred,
            clip.status != Status.CONFIRMED,
        )
    )
    return [
        Highlight(clip, clip.key_picture, Annotator(clip).frame(clip.key_picture))
        for clip in chosen or readable[:1]
    ]
