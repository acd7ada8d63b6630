"""Turns the newest frames into a running answer. What arrives meanwhile is skipped."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from echoview.analysis import Analyzer
from echoview.echo.result import Segment
from echoview.exam import Exam
from echoview.live.eye import Best, EyeWatch
from echoview.live.heart import HeartWatch
from echoview.live.sources import Frame
from echoview.live.stream import Check, Stream
from echoview.live.survey import Surveyor
from echoview.media.regions import Mode
from echoview.runtime.interface import core_count

_ANSWER_EVERY_S = 0.1  # faster could not be read, and would take the picture's share of the cores


@dataclass(frozen=True)
class Update:
    frame: Frame  # the newest that it rests on
    exam: Exam
    mode: Mode
    view: Segment | None
    held: tuple[str, ...]  # the views that have been held so far
    score: float | None
    usable: bool  # whether that score reaches the model's threshold
    best: Best | None


def thread_count() -> int:
    """For the models. The other cores capture and draw."""
    return min(max(core_count() // 2, 1), 4)


class Guide:
    """For one thread. Making it loads the models, so that no answer waits for them."""

    def __init__(self, analyzer: Analyzer, pixel_aspect: float, exam: str = "auto") -> None:
        self._surveyor = Surveyor(analyzer.model("exam"), pixel_aspect, exam)
        self._heart = HeartWatch(analyzer.model("view"), pixel_aspect)
        self._eye = EyeWatch(analyzer.model("onsd"), pixel_aspect)

    def follow(self, stream: Stream, check: Check = lambda: None) -> Iterator[Update]:
        seen, ended = None, False
        while not ended:
            recent, ended = stream.after(seen, check)
            if not recent:
                return
            seen, next_s = recent[-1], time.monotonic() + _ANSWER_EVERY_S
            yield self.answer(recent, last=ended)
            time.sleep(max(next_s - time.monotonic(), 0))

    def answer(self, recent: Sequence[Frame], *, last: bool = False) -> Update:
        heart, eye, found = self._heart, self._eye, self._surveyor.survey(recent)
        judged = None if found.mode.is_strip else found.exam
        view = heart.judge(recent, found.field) if judged == Exam.ECHO else None
        score = eye.judge(recent, found.field) if judged == Exam.ONSD else None
        if last or score is None:
            eye.rank()
        usable = score is not None and score >= eye.usable_from
        return Update(recent[-1], found.exam, found.mode, view, heart.held, score, usable, eye.best)
