"""Runs a source and its analysis in the background, for the live window to draw."""

from collections.abc import Callable, Mapping
from functools import cache

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from echoview.analysis import Analyzer
from echoview.gui.work.lane import Job, Lane
from echoview.live.guide import Guide, Update, thread_count
from echoview.live.sources import Frame, Source
from echoview.live.stream import Stream
from echoview.live.tape import Recording, Tape

_LOOK_MS = 10
_STALE_S = 1.0
_ROUND_BEST_S = 1.0
_NOTICED_DELAY_S = 1.0
_TOO_SLOW = "This computer cannot decode the video in time, so it plays slower than it was taken."


class Feed(QObject):
    """It outlives a live window, so that closing one never waits for a slow device."""

    arrived = Signal(object)  # Frame
    answered = Signal(object)  # Update, or None once the last is too old to show
    restarted = Signal()  # the analysis has forgotten all that it saw
    paused = Signal(str)  # why the picture stands still; empty when it moves again
    problem = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._capture, self._analysis = Lane("capture", self), Lane("guidance", self)
        self.stream: Stream | None = None
        self.update: Update | None = None
        self.round_best: Recording | None = None  # held apart, since the tape moves on
        self.exam = "auto"
        self._shown: Frame | None = None
        self._pause = ""
        self._analyzer: Callable[[], Analyzer] = Analyzer
        # Asking for the newest frame, where a signal for each could queue up and lag.
        self._timer = QTimer(self, interval=_LOOK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._look)

    def use_models(self, options: Mapping[str, str]) -> None:
        self._analyzer = cache(lambda: Analyzer(**options, threads=thread_count()))

    def start(self, opener: Callable[[], Source]) -> None:
        def capture(job: Job) -> str:
            source = opener()
            stream = Stream(source, Tape(source))
            job.post(self._begin, stream)
            stream.run(job.check)
            return "The video has ended."

        self.stop()
        self.restarted.emit()
        self._say("Starting…")
        self._capture.submit(capture, self._end, self._end)

    def analyse(self, exam: str) -> None:
        """Afresh, so the best frame so far is forgotten."""
        self._analysis.cancel()
        self.exam, self.update, self.round_best = exam, None, None
        self.restarted.emit()
        if not (stream := self.stream):
            return
        analyzer = self._analyzer

        def follow(job: Job) -> None:
            guide = Guide(analyzer(), stream.source.pixel_aspect, exam)
            for update in guide.follow(stream, job.check):
                job.post(self._take, update)

        def unusable(message: str) -> None:
            self.problem.emit(f"{message} The picture goes on, without analysis.")

        self._analysis.submit(follow, lambda _: None, unusable)

    def stop(self) -> None:
        self._timer.stop()
        self._capture.cancel()
        self._analysis.cancel()
        self.stream = self.update = self.round_best = self._shown = None

    def _begin(self, stream: Stream) -> None:
        self.stream = stream
        self._timer.start()
        self.analyse(self.exam)

    def _end(self, why: str) -> None:
        self._look()
        self._say(why)

    def _take(self, update: Update) -> None:
        self.update, best = update, update.best
        tape = self.stream and self.stream.tape
        if best and tape and update.frame.time_s - best.frame.time_s < 4 * _ROUND_BEST_S:
            at_s = best.frame.time_s
            self.round_best = tape.between(at_s - _ROUND_BEST_S, at_s + _ROUND_BEST_S)
        self.answered.emit(update)

    def _look(self) -> None:
        if not self.stream or not (frame := self.stream.latest):
            return
        if frame is not self._shown:
            if frame.delay_s > _NOTICED_DELAY_S >= (self._shown.delay_s if self._shown else 0):
                self.problem.emit(_TOO_SLOW)
            self._shown = frame
            self.arrived.emit(frame)
            self._say("")
        elif frame.age_s > _STALE_S and not self._pause:
            self._say("No picture is arriving.")
        if self.update and self.update.frame.age_s > _STALE_S:
            self.update = None
            self.answered.emit(None)

    def _say(self, pause: str) -> None:
        if pause != self._pause:
            self._pause = pause
            self.paused.emit(pause)
