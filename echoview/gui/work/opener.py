"""Finds files and reads their headers, and hands each clip over as soon as it is read."""

from collections.abc import Callable, Iterable
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from echoview.errors import MediaError
from echoview.gui.work.lane import Job, Lane
from echoview.media.discovery import find_files
from echoview.media.reader import fingerprint, open_clip


class Opener(QObject):
    opened = Signal(str, object)  # fingerprint, Clip
    failed = Signal(str)
    finished = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.lane = Lane("opening", self)

    def open(self, batches: Callable[[], Iterable[list[Path]]]) -> None:
        """`batches` is called in the background, where it may take its time."""

        def work(job: Job) -> None:
            for found in (found for paths in batches() for found in find_files(paths)):
                try:
                    if found.error:
                        raise MediaError(found.error)
                    clip = open_clip(found.path)
                    job.post(self.opened.emit, fingerprint(found.path), clip)
                except MediaError as error:
                    job.post(self.failed.emit, str(error))

        self.lane.submit(work, lambda _: self.finished.emit(), self._fail)

    def _fail(self, message: str) -> None:
        self.failed.emit(message)
        self.finished.emit()
