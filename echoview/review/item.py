"""A clip with the model's answer and the person's. Where they differ, the person's counts."""

from dataclasses import dataclass, field
from enum import StrEnum

from echoview.analysis import Analysis, Exam
from echoview.echo.classifier import ViewResult
from echoview.echo.views import view_name
from echoview.media.clip import Clip, Region
from echoview.media.scale import Length, measure, scaled_regions
from echoview.onsd.calipers import Calipers
from echoview.onsd.sweep import OnsdResult
from echoview.review.decisions import SIDES, Measurement, Review


class Status(StrEnum):
    WAITING = "not analysed"
    FAILED = "failed"
    UNSURE = "unsure"
    SUGGESTED = "suggested"
    CONFIRMED = "confirmed"


def sheath_name(frame: int) -> str:
    """A frame holds one ONSD measurement."""
    return f"onsd-{frame:05}"


def proposed(calipers: Calipers, frame: int) -> Measurement:
    return Measurement(
        "onsd", frame, calipers.start, calipers.end, calipers.retina, confirmed=False
    )


def percent(probability: float) -> str:
    """Never 100%: no model here has earned it."""
    return f"{min(probability, 0.99):.0%}"


@dataclass(frozen=True)
class Item:
    key: str  # the file's fingerprint
    clip: Clip
    review: Review = field(default_factory=Review)
    analysis: Analysis | None = None
    error: str | None = None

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
        measured = any(each.kind == "onsd" for each in review.measurements.values())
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
        return self.review.side or (self.clip.identity.laterality if self.clip.identity else "")

    @property
    def best_frame(self) -> int | None:
        if self.exam != Exam.ONSD:
            return None
        if self.review.best_frame is not None or self.review.key_frames == ():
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
        start, stop = 0, self.clip.frame_count
        if result := self.view_result:
            code = self.view or result.code  # the probe may have drifted into another view
            surest = min(result.segments, key=lambda each: (each.code != code, each.uncertainty))
            start, stop = surest.start, min(surest.stop, stop)
        return (start + stop) // 2

    @property
    def regions(self) -> tuple[Region, ...]:
        return scaled_regions(self.clip, self.review.mm_per_px)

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
            return review.measurements
        return {
            sheath_name(result.best_frame): proposed(result.calipers, result.best_frame)
        } | review.measurements

    def length(self, measurement: Measurement) -> Length:
        return measure(self.regions, measurement.start, measurement.end)

    def offset(self, measurement: Measurement) -> Length | None:
        """From the retina to the calipers."""
        (x0, y0), (x1, y1) = measurement.start, measurement.end
        return measurement.retina and measure(
            self.regions, measurement.retina, ((x0 + x1) / 2, (y0 + y1) / 2)
        )

    def caption(self, measurement: Measurement) -> str:
        name = "ONSD " if measurement.kind == "onsd" else ""
        return f"{name}{self.length(measurement)}{'' if measurement.confirmed else ' (proposed)'}"

    @property
    def status(self) -> Status:
        review = self.review
        measured = any(
            each.kind == "onsd" and each.confirmed for each in review.measurements.values()
        )
        decided = {
            Exam.ECHO: review.view,
            Exam.ONSD: measured or review.key_frames == (),
            Exam.OTHER: review.exam,
        }
        if self.exam and decided[self.exam]:
            return Status.CONFIRMED
        if not self.analysis:
            return Status.FAILED if self.error else Status.WAITING
        return Status.UNSURE if self.exam == Exam.ECHO and not self.view else Status.SUGGESTED

    @property
    def title(self) -> str:
        if self.view:
            return view_name(self.view)
        if self.exam == Exam.ONSD:
            return SIDES[self.side] if self.side else "Optic nerve"
        if self.exam == Exam.OTHER:
            return "Not echo or ocular"
        return self.status.capitalize()

    @property
    def finding(self) -> str:
        """A few words under the title."""
        if self.exam == Exam.ONSD:
            sheaths = [each for each in self.measurements.values() if each.kind == "onsd"]
            if sheaths:
                return self.caption(
                    max(sheaths, key=lambda each: (each.confirmed, each.frame == self.best_frame))
                )
            if self.best_frame is not None:
                return f"best frame {self.best_frame + 1}"
            return "no measurable frame" if self.onsd_result or self.review.key_frames == () else ""
        if self.status == Status.CONFIRMED:
            return "confirmed"
        if result := self.view_result:
            return (
                f"suggested, {percent(result.probability)}"
                if result.accepted
                else f"perhaps {result.code}, {percent(result.probability)}"
            )
        return ""
