"""Analyses the open clips one after another, the selected one first."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from echoview.analysis import Analysis, Analyzer
from echoview.gui.work.lane import Job, Lane
from echoview.onsd.calipers import Calipers
from echoview.review.item import Item
from echoview.review.preferences import Preferences
from echoview.review.workspace import Question, Workspace
from echoview.runtime.interface import core_count


class Analyst(QObject):
    answered = Signal(str)  # the clip's key
    progressed = Signal()
    problem = Signal(str)

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self.lane = Lane("analysis", self)
        self.analyzer: Analyzer | None = None
        self.favourite: str | None = None
        self.done, self.share = 0, 0.0  # clips since the queue was last empty; of the running one
        self._workspace = workspace
        self._waiting: dict[str, None] = {}
        self._running: tuple[str, Job] | None = None

    @property
    def remaining(self) -> int:
        return len(self._waiting) + bool(self._running) if self.lane.busy else 0

    def configure(self, preferences: Preferences) -> None:
        def start(job: Job) -> Analyzer:
            return Analyzer(
                engine=preferences.engine,
                view_model=preferences.view_model,
                onsd_model=preferences.onsd_model,
                sheath_model=preferences.sheath_model,
                threads=max(1, core_count() - 1),  # one core stays free to decode and draw
            )

        self.cancel()
        self.lane.cancel()
        self.analyzer, self._waiting = None, dict.fromkeys(self._workspace.items)
        self.lane.submit(start, self._started, self._unusable)

    def request(self, key: str) -> None:
        """Any earlier question about this clip is dropped."""
        self.forget(key)
        if not self.analyzer or not self._workspace.recall(
            key, self._workspace.question(key, self.analyzer.version)
        ):
            self._waiting[key] = None
        self.answered.emit(key)
        self.carry_on()

    def forget(self, key: str) -> None:
        self._waiting.pop(key, None)
        if self._running and self._running[0] == key:
            self._running[1].cancel()
            self._running = None

    def cancel(self) -> None:
        self._waiting.clear()
        if self._running:
            self.forget(self._running[0])
        self.carry_on()

    def propose(self, item: Item, index: int, done: Callable[[Calipers | None], object]) -> None:
        if analyzer := self.analyzer:
            self.lane.submit(
                lambda _: analyzer.propose_calipers(
                    item.clip, index, mm_per_px=item.review.mm_per_px
                ),
                done,
                self.problem.emit,
            )

    def _started(self, analyzer: Analyzer) -> None:
        self.analyzer = analyzer
        waiting, self._waiting = sorted(self._waiting, key=lambda key: key != self.favourite), {}
        for key in waiting:
            self.request(key)
        self.progressed.emit()

    def _unusable(self, message: str) -> None:
        self.problem.emit(f"{message} Clips still play, without analysis.")
        self.progressed.emit()

    def carry_on(self) -> None:
        if self.analyzer and self._waiting and not self._running:
            key = self.favourite if self.favourite in self._waiting else next(iter(self._waiting))
            del self._waiting[key]
            self._analyse(self.analyzer, self._workspace.items[key])
        if not self._running:
            self.done = 0
        self.progressed.emit()

    def _analyse(self, analyzer: Analyzer, item: Item) -> None:
        question = self._workspace.question(item.key, analyzer.version)

        def work(job: Job) -> Analysis:
            return analyzer.analyze(
                item.clip,
                exam=question.exam,
                mm_per_px=question.mm_per_px,
                progress=partial(job.post, self._advance),
            )

        job = self.lane.submit(
            work, partial(self._answer, item.key, question), partial(self._fail, item.key)
        )
        self._running, self.share = (item.key, job), 0.0

    def _advance(self, share: float) -> None:
        self.share = share
        self.progressed.emit()

    def _answer(self, key: str, question: Question, analysis: Analysis) -> None:
        self._workspace.answer(key, question, analysis)
        self._finish(key)

    def _fail(self, key: str, message: str) -> None:
        self._workspace.fail(key, message)
        self.problem.emit(message)
        self._finish(key)

    def _finish(self, key: str) -> None:
        self._running = None
        self.done += 1
        if self.analyzer and self.analyzer.engine.notice:
            self.problem.emit(self.analyzer.engine.notice)
        self.carry_on()
        self.answered.emit(key)
