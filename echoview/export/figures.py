"""The frames that stand for a study in its report, with only what a person drew on them."""

from dataclasses import dataclass, replace
from functools import cached_property

from echoview.analysis import Exam
from echoview.arrays import Picture, Point
from echoview.echo.views import NAMES, view_name
from echoview.export.pictures import Annotator
from echoview.media.regions import Mode
from echoview.media.writing import encode_picture
from echoview.review.clip import ReviewedClip
from echoview.review.decisions import SIDES
from echoview.review.protocol import checklist
from echoview.review.study import Study
from echoview.review.sweep_remarks import sweep_remarks


@dataclass(frozen=True, eq=False)
class Figure:
    clip: ReviewedClip  # as decided
    index: int
    title: str
    warnings: tuple[str, ...]
    picture: Picture
    annotator: Annotator

    @classmethod
    def drawn(cls, clip: ReviewedClip, number: int, index: int) -> "Figure":
        """`number` is the clip's, in its study. Raises MediaError."""
        own = as_decided(clip)
        annotator, title = Annotator(own), item_title(own, number, index)
        remarks = sweep_remarks(clip) if own.confirmed_sheaths else []
        warnings = tuple(each.text for each in remarks if each.warns)
        return cls(own, index, title, warnings, annotator.frame(index, title), annotator)

    @property
    def values(self) -> list[str]:
        drawn = self.clip.measurements.values()
        return [self.clip.caption(each) for each in drawn if each.frame == self.index]

    @cached_property
    def jpeg(self) -> bytes:
        return encode_picture(self.picture, ".jpg", jpeg_quality=92)

    def place(self, point: Point) -> Point:
        """From the clip's pixels to the picture's."""
        return self.annotator.place(point)


def as_decided(clip: ReviewedClip) -> ReviewedClip:
    """Without any model's answer or proposal, and with the values that the person saw."""
    standing = clip.review.standing.items()
    confirmed = {key: replace(each, nerve=None) for key, each in standing if each.confirmed}
    decided = replace(clip, answers={}, review=replace(clip.review, measurements=confirmed))
    if decided.mode == clip.mode:
        return decided
    # Only the model said that this is an eye, and so no strip.
    return replace(decided, review=replace(decided.review, mode=clip.mode.value))


def item_title(decided: ReviewedClip, number: int, index: int | None = None) -> str:
    """Says nothing that was only guessed, from the pixels or by a model."""
    media, review = decided.media, decided.review
    whole = next(iter(decided.views), None) if len(decided.views) == 1 else None
    stretches = (each for each in decided.stretches if each.start <= (index or 0) < each.stop)
    view = whole if index is None or review.view else next((each.code for each in stretches), None)
    is_eye = decided.exam == Exam.ONSD or review.side
    mode_known = review.mode or review.strip or not media.mode_guessed
    words = [
        view and view_name(view),
        is_eye and decided.side and SIDES[decided.side],
        is_eye and review.plane,
        mode_known and decided.mode != Mode.TWO_D and decided.mode.label,
    ]
    return f"Item {number}: {', '.join(each for each in words if each)}".removesuffix(": ")


def chosen_frames(study: Study) -> list[tuple[ReviewedClip, int]]:
    """Each measured frame and starred clip. Until one is starred, also the best of each kind."""
    wanted = {clip.id for clip in study.clips if clip.review.starred}
    measured = {
        clip.id: sorted({each.frame for each in as_decided(clip).measurements.values()})
        for clip in study.clips
    }
    if not wanted:
        shown = {view for clip in study.clips if measured[clip.id] for view in clip.views}
        checks = checklist(study, NAMES)
        wanted = {check.best.id for check in checks if check.best and check.code not in shown}
        wanted |= {clip.id for clip in study.clips if clip.best_frame is not None}
    chosen = [
        (clip, index)
        for clip in study.clips
        for index in measured[clip.id] or [clip.key_picture] * (clip.id in wanted)
    ]
    readable = [(clip, clip.key_picture) for clip in study.clips if not clip.error]
    return chosen or readable[:1]
