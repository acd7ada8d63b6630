"""Finds files and reads them, and hands each over as soon as it is read."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from echoview.batch import Outcome, Request, examine_all, left_out
from echoview.catalogue.filing import AddFile
from echoview.errors import MediaError
from echoview.gui.work.lane import Job, Lane
from echoview.media.discovery import list_files


class Opener(QObject):
    problem = Signal(str)
    remarked = Signal(str)
    finished = Signal()

    def __init__(self, folder: Path, parent: QObject) -> None:
        super().__init__(parent)
        self._folder, self.lane = folder, Lane("opening", self)

    def open(
        self,
        batches: Callable[[], Iterable[Sequence[Path]]],
        opened: Callable[[AddFile], object],
        locating: str | None = None,
        then: Callable[[], object] = lambda: None,
    ) -> None:
        """`batches` is called in the background. Locating a study ignores every other file."""

        def work(job: Job) -> None:
            for listing in map(list_files, batches()):
                with closing(examine_all(None, map(Request, listing.found))) as outcomes:
                    for outcome in outcomes:
                        job.check()
                        self._hand_over(job, outcome, opened, locating)
                if (remark := left_out(listing)) and not locating:
                    job.post(self.remarked.emit, remark)

        def finish(problem: str | None) -> None:
            if problem:
                self.problem.emit(problem)
            self.finished.emit()
            then()

        self.lane.submit(work, finish, finish)

    def _hand_over(
        self, job: Job, outcome: Outcome, opened: Callable[[AddFile], object], locating: str | None
    ) -> None:
        try:
            if not outcome.clip:
                raise MediaError(outcome.error)
            job.post(opened, AddFile.of(outcome.clip, self._folder, locating))
        except MediaError as error:
            if not locating:
                job.post((self.remarked if outcome.no_image else self.problem).emit, str(error))
