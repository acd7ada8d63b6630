"""Which clips cannot be played just now, and why. None of it is stored."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from echoview.errors import MediaError
from echoview.gui.work.lane import Job, Lane
from echoview.media.clip import Clip
from echoview.media.faults import MissingFileError
from echoview.review.clip import ReviewedClip
from echoview.review.files import file_fault
from echoview.review.study import Study


class Faults(QObject):
    changed = Signal()
    problem = Signal(str)
    forgotten = Signal(str)  # a problem that no longer holds, or whose clip is closed

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.lane = Lane("checking", self)
        # By the clip's media, so that a late verdict on an old path never marks a located file.
        self._messages: dict[Clip, str] = {}
        self._away: set[Clip] = set()

    def marked(self, study: Study) -> Study:
        faulty = [clip.id for clip in study.clips if clip.media in self._messages]
        return study.with_clips(
            faulty, lambda clip: replace(clip, error=self._messages[clip.media])
        )

    def away_count(self, study: Study) -> int:
        """Of files that are missing or changed. A clip that is not read yet is one of them."""
        away = sum(clip.media in self._away for clip in study.clips if clip.fingerprint)
        return away + max(len(study.awaited), sum(not clip.fingerprint for clip in study.clips))

    def check(self, clips: Sequence[ReviewedClip]) -> None:
        def work(job: Job) -> None:
            for clip in clips:
                job.check()
                if fault := file_fault(clip):
                    job.post(self._note, clip, fault)

        self.lane.submit(work, lambda _: None, self.problem.emit)

    def report(self, clip: ReviewedClip, message: str) -> None:
        """It could not be played or analysed."""

        def explain(fault: MediaError | None) -> None:
            if fault:
                self._note(clip, fault)
            elif clip.media in self._messages:
                self.problem.emit(message)

        self._messages[clip.media] = message
        self.lane.submit(lambda _: file_fault(clip), explain, self.problem.emit)
        self.changed.emit()

    def forget(self, media: Iterable[Clip]) -> None:
        for each in media:
            if message := self._messages.pop(each, None):
                self.forgotten.emit(message)
            self._away.discard(each)

    def _note(self, clip: ReviewedClip, fault: MediaError) -> None:
        # A study without its files is ordinary, and says so itself. A changed file is not.
        if not isinstance(fault, MissingFileError) and clip.media not in self._away:
            self.problem.emit(str(fault))
        self._messages[clip.media] = str(fault)
        self._away.add(clip.media)
        self.changed.emit()
