"""A clip with the model's answer and the person's. Where they differ, the person's counts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import cached_property

from echoview.analysis import Analysis, Exam
from echoview.echo.classifier import ViewResult
from echoview.media.clip import Clip, Identity, Region
from echoview.media.discovery import natural_order
from echoview.media.scale import Length, measure, scaled_regions
from echoview.onsd.calipers import Calipers
from echoview.onsd.sweep import OnsdResult
from echoview.review.decisions import SHEATH, Measurement, Review, sheath_key


class Status(StrEnum):
    WAITING = "not analysed"
    FAILED = "failed"
    UNSURE = "unsure"
    SUGGESTED = "suggested"
    CONFIRMED = "confirmed"


class TimeSource(StrEnum):
    """What a file can say (`media.facts.TimeSource`), and two more."""

    METADATA = "metadata"
    DATE_ONLY = "date_only"
    MODIFIED = "modified"  # only when the file was last written, which a copy may change
    PERSON = "person"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class AnalysisInputs:
    """All that an analysis depends on, besides the clip."""

    version: str
    exam: str
    mm_per_px: float | None


@dataclass(frozen=True)
class Answer:
    inputs: AnalysisInputs
    analysis: Analysis


def proposed(calipers: Calipers, frame: int) -> Measurement:
    return Measurement(
        frame, (calipers.start, calipers.end), SHEATH, confirmed=False, retina=calipers.retina
    )


@dataclass(frozen=True)
class ReviewedClip:
    id: str
    media: Clip
    recorded_at: datetime | None = None  # by the local clock
    time_source: TimeSource = TimeSource.UNKNOWN
    review: Review = field(default_factory=Review)
    answers: Mapping[str, Answer] = field(default_factory=dict)  # by the exam that was asked for
    thumbnail: bytes = field(default=b"", repr=False)  # JPEG
    error: str | None = None  # why its pixels cannot be had now; never stored
    revision: str = field(default="", compare=False)

    @property
    def fingerprint(self) -> str:
        """Empty until the file of a clip from release 1.0 has been read."""
        return self.media.fingerprint

    @property
    def loose(self) -> bool:
        """A video or a picture: only a person can say whose it is."""
        return bool(self.fingerprint) and self.media.identity is None

    @cached_property
    def order(self) -> tuple[object, ...]:
        """Of acquisition. Copying shuffles modification times, so they play no part."""
        who, timed = self.media.identity or Identity(), self.time_source != TimeSource.MODIFIED
        moment = self.recorded_at if self.recorded_at and timed else datetime.max
        return moment, who.series_number, who.instance_number, natural_order(self.media.path)

    def inputs(self, version: str) -> AnalysisInputs:
        return AnalysisInputs(version, self.review.exam or "auto", self.review.mm_per_px)

    def is_analysed_by(self, version: str) -> bool:
        return any(each.inputs == self.inputs(version) for each in self.answers.values())

    @property
    def analysis(self) -> Analysis | None:
        """The latest that suits the exam. It stands until a new scale or model has given one."""
        asked, automatic = self.answers.get(self.review.exam), self.answers.get("auto")
        if asked:
            return asked.analysis
        suits = automatic and self.review.exam in ("", automatic.analysis.exam)
        return automatic.analysis if automatic and suits else None

    @property
    def view_result(self) -> ViewResult | None:
        return self.analysis.view if self.analysis and self.exam == Exam.ECHO else None

    @property
    def onsd_result(self) -> OnsdResult | None:
        return self.analysis.onsd if self.analysis and self.exam == Exam.ONSD else None

    @property
    def exam(self) -> Exam | None:
        """A decision implies its exam, so that a new model cannot hide it."""
        review = self.review
        if review.exam or review.view:
            return Exam(review.exam or Exam.ECHO)
        measured = any(each.is_sheath for each in review.measurements.values())
        if measured or review.best_frame is not None or review.key_frames is not None:
            return Exam.ONSD
        return self.analysis.exam if self.analysis else None

    @property
    def view(self) -> str | None:
        """Confirmed or accepted; None while it is unsure."""
        if self.review.view and self.exam == Exam.ECHO:
            return self.review.view
        return self.view_result.code if self.view_result and self.view_result.accepted else None

    @property
    def side(self) -> str:
        return self.review.side or (self.media.identity.laterality if self.media.identity else "")

    @property
    def best_frame(self) -> int | None:
        if self.exam != Exam.ONSD:
            return None
        if self.review.best_frame is not None or self.review.unmeasurable:
            return self.review.best_frame
        return self.onsd_result.best_frame if self.onsd_result and self.onsd_result.usable else None

    @property
    def key_picture(self) -> int:
        """The frame that stands for the clip."""
        confirmed = [each.frame for each in self.measurements.values() if each.confirmed]
        if self.best_frame is not None and (self.best_frame in confirmed or not confirmed):
            return self.best_frame
        if confirmed:
            return confirmed[0]
        start, stop = 0, self.media.frame_count
        if result := self.view_result:
            code = self.view or result.code  # the probe may have drifted into another view
            surest = min(result.segments, key=lambda each: (each.code != code, each.uncertainty))
            start, stop = surest.start, min(surest.stop, stop)
        return (start + stop) // 2

    @property
    def regions(self) -> tuple[Region, ...]:
        return scaled_regions(self.media, self.review.mm_per_px) if self.fingerprint else ()

    @property
    def measurements(self) -> dict[str, Measurement]:
        """The person's, and the model's proposal while its frame is still the best one."""
        result, review = self.onsd_result, self.review
        if (
            not result
            or not result.calipers
            or review.proposal_dismissed
            or self.best_frame != result.best_frame
        ):
            return review.standing
        proposal = proposed(result.calipers, result.best_frame)
        return {sheath_key(result.best_frame): proposal} | review.standing

    @property
    def confirmed_sheaths(self) -> list[Measurement]:
        standing = self.review.standing.values() if self.exam == Exam.ONSD else ()
        return [each for each in standing if each.is_sheath and each.confirmed]

    def length(self, measurement: Measurement) -> Length:
        return measure(self.regions, measurement.start, measurement.end)

    def offset(self, measurement: Measurement) -> Length | None:
        """From the retina to the calipers."""
        (x0, y0), (x1, y1) = measurement.start, measurement.end
        return measurement.retina and measure(
            self.regions, measurement.retina, ((x0 + x1) / 2, (y0 + y1) / 2)
        )

    @property
    def status(self) -> Status:
        decided = {
            Exam.ECHO: self.review.view,
            Exam.ONSD: self.confirmed_sheaths or self.review.unmeasurable,
            Exam.OTHER: self.review.exam,
        }
        if self.exam and decided[self.exam]:
            return Status.CONFIRMED
        if not self.analysis:
            return Status.FAILED if self.error else Status.WAITING
        return Status.UNSURE if self.exam == Exam.ECHO and not self.view else Status.SUGGESTED
