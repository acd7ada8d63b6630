"""Which views a study has, and the best clip of each."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from echoview.analysis import Exam
from echoview.echo.views import NAMES, OTHER
from echoview.review.clip import ReviewedClip, Status
from echoview.review.study import Study


class Coverage(StrEnum):
    CONFIRMED = "confirmed"
    SUGGESTED = "suggested"
    NOT_FOUND = "not found"
    UNKNOWN = "beyond the model"


@dataclass(frozen=True)
class Check:
    code: str
    coverage: Coverage
    count: int
    best: ReviewedClip | None


def checklist(study: Study, known_views: Collection[str]) -> list[Check]:
    by_view: dict[str | None, list[ReviewedClip]] = {}
    for clip in study.clips:
        by_view.setdefault(clip.view, []).append(clip)
    checks = []
    for code in (code for code in NAMES if code != OTHER):
        clips = by_view.get(code, [])
        if best := max(clips, key=_merit, default=None):
            coverage = Coverage.CONFIRMED if best.status == Status.CONFIRMED else Coverage.SUGGESTED
        else:
            coverage = Coverage.NOT_FOUND if code in known_views else Coverage.UNKNOWN
        checks.append(Check(code, coverage, len(clips), best))
    return checks


def earlier_clips(clip: ReviewedClip, study: Study, others: Iterable[Study]) -> list[ReviewedClip]:
    """Each earlier study's best clip of the same view or eye, the latest first."""
    subject, before = _subject(clip), study.recorded_at or datetime.min
    earlier = [
        other
        for other in others
        if study.patient.id
        and other.patient.id == study.patient.id
        and (other.recorded_at or datetime.max) < before
    ]
    earlier.sort(key=lambda other: other.recorded_at or datetime.min, reverse=True)
    alike = ([each for each in other.clips if _subject(each) == subject] for other in earlier)
    return [max(clips, key=_merit) for clips in alike if clips and subject]


def _subject(clip: ReviewedClip) -> str | None:
    if clip.exam == Exam.ONSD:
        return clip.side
    return clip.view if clip.view != OTHER else None


def _merit(clip: ReviewedClip) -> tuple[bool, bool, bool, float]:
    probability = clip.view_result.probabilities.get(clip.view or "", 0) if clip.view_result else 0
    return (
        clip.status == Status.CONFIRMED,
        clip.review.starred,
        clip.media.frame_count > 1,
        probability,
    )
