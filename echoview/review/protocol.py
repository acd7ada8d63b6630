"""Which views a study has, and the best clip of each."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

from echoview.echo.views import NAMES, OTHER
from echoview.review.item import Item, Status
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
    best: Item | None


def checklist(study: Study, known_views: Collection[str]) -> list[Check]:
    by_view: dict[str | None, list[Item]] = {}
    for item in study.items:
        by_view.setdefault(item.view, []).append(item)
    checks = []
    for code in (code for code in NAMES if code != OTHER):
        items = by_view.get(code, [])
        if best := max(items, key=_merit, default=None):
            coverage = Coverage.CONFIRMED if best.status == Status.CONFIRMED else Coverage.SUGGESTED
        else:
            coverage = Coverage.NOT_FOUND if code in known_views else Coverage.UNKNOWN
        checks.append(Check(code, coverage, len(items), best))
    return checks


def _merit(item: Item) -> tuple[bool, bool, bool, float]:
    probability = item.view_result.probabilities.get(item.view or "", 0) if item.view_result else 0
    return (
        item.status == Status.CONFIRMED,
        item.review.starred,
        item.clip.frame_count > 1,
        probability,
    )
