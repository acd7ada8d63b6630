"""Small moving pictures, so that several loops can be judged together in the grid."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QImage

from echoview.gui.widgets import to_image
from echoview.gui.work.lane import Job, Lane
from echoview.media.clip import Clip
from echoview.review.clip import ReviewedClip

_FPS, _LONGEST_S, _MOST_CLIPS = 15, 2, 16
_SIZE = QSize(176, 132)


class Previews(QObject):
    moved = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.lane = Lane("previews", self)
        self._loops: dict[Clip, list[QImage]] = {}
        self._jobs: dict[Clip, Job] = {}
        self._tick = 0
        self._timer = QTimer(self, interval=1000 // _FPS)
        self._timer.timeout.connect(self._advance)

    def play(self, clips: Sequence[ReviewedClip]) -> None:
        """These, and no others."""
        loops = [clip.media for clip in clips if clip.media.frame_count > 1 and not clip.error]
        wanted = loops[:_MOST_CLIPS]
        for media in self._jobs.keys() - wanted:
            self._jobs.pop(media).cancel()
            self._loops.pop(media, None)
        for media in (each for each in wanted if each not in self._jobs):
            keep = partial(self._loops.__setitem__, media)
            # A clip that will not decode keeps its thumbnail, and the player says why.
            self._jobs[media] = self.lane.submit(partial(_decode, media), keep, lambda _: None)
        if bool(wanted) != self._timer.isActive():
            (self._timer.start if wanted else self._timer.stop)()

    def picture(self, clip: ReviewedClip) -> QImage | None:
        loop = self._loops.get(clip.media)
        return loop[self._tick % len(loop)] if loop else None

    def _advance(self) -> None:
        self._tick += 1
        self.moved.emit()


def _decode(clip: Clip, job: Job) -> list[QImage]:
    times_s = clip.timeline_s
    count = min(int((times_s[-1] - times_s[0]) * _FPS) + 1, _FPS * _LONGEST_S)
    ticks_s = (times_s[0] + tick / _FPS for tick in range(count))
    indices = [min(bisect_left(times_s, at), len(times_s) - 1) for at in ticks_s]
    shape = QSize(clip.width, round(clip.height * clip.pixel_aspect))
    size = shape.scaled(_SIZE, Qt.AspectRatioMode.KeepAspectRatio)
    pictures = {}
    for index, frame in zip(wanted := sorted(set(indices)), clip.frames(wanted), strict=True):
        job.check()
        pictures[index] = to_image(frame).scaled(
            size, Qt.AspectRatioMode.IgnoreAspectRatio, Qt.TransformationMode.SmoothTransformation
        )
    return [pictures[index] for index in indices]
