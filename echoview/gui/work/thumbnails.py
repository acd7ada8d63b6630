"""Small pictures for the list, made when a row is first drawn. Qt's cache bounds their memory."""

from functools import partial

import cv2
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QPixmap, QPixmapCache

from echoview.arrays import Picture
from echoview.gui.widgets import to_pixmap
from echoview.gui.work.lane import Job, Lane
from echoview.media.clip import Clip
from echoview.review.item import Item

_WIDTH, _HEIGHT = 152, 114  # twice the size drawn, for dense screens
_MOST_WAITING = 40  # rows that were scrolled past need none


class Thumbnails(QObject):
    ready = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.lane = Lane("thumbnails", self)
        self._waiting: dict[str, Job] = {}

    def get(self, item: Item) -> QPixmap | None:
        pixmap = QPixmap()
        if QPixmapCache.find(item.key, pixmap):
            return pixmap
        if item.key not in self._waiting:
            # A failure stays among the waiting, so it is not tried at each repaint.
            self._waiting[item.key] = self.lane.submit(
                lambda _: _shrunk(item.clip), partial(self._keep, item.key), lambda _: None
            )
            if len(self._waiting) > _MOST_WAITING:
                self._waiting.pop(next(iter(self._waiting))).cancel()
        return None

    def _keep(self, key: str, picture: Picture) -> None:
        del self._waiting[key]
        QPixmapCache.insert(key, to_pixmap(picture))
        self.ready.emit()


def _shrunk(clip: Clip) -> Picture:
    height = clip.height * clip.pixel_aspect
    zoom = min(_WIDTH / clip.width, _HEIGHT / height)
    size = (max(1, round(clip.width * zoom)), max(1, round(height * zoom)))
    return cv2.resize(
        clip.frame(min(clip.frame_count // 2, 10)), size, interpolation=cv2.INTER_AREA
    )
