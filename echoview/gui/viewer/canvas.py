"""A frame on black, with zoom and pan. It knows nothing of clips."""

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from echoview.arrays import Picture, Point
from echoview.gui.widgets import to_image

_ZOOM_RANGE = (0.5, 32)
_MARGIN = 0.98  # so that a caliper at the picture's edge can still be grasped


class Canvas(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        self._image = QImage()
        self._size, self._aspect = QSize(1, 1), 1.0
        self._magnification = 1.0
        self._middle = QPointF(0.5, 0.5)  # the part of the picture that is in the middle

    def set_shape(self, width: int, height: int, pixel_aspect: float = 1.0) -> None:
        """Of the frames to come. It clears the canvas."""
        self._size, self._aspect = QSize(max(width, 1), max(height, 1)), pixel_aspect
        self._image = QImage()
        self.fit()

    def set_picture(self, picture: Picture) -> None:
        self._image = to_image(picture)
        self.update()

    @property
    def extent(self) -> QRectF:
        """Where the whole picture lies, in the widget's pixels."""
        shape = QSizeF(self._size.width(), self._size.height() * self._aspect)
        room = QSizeF(self.size().expandedTo(QSize(1, 1))) * _MARGIN * self._magnification
        size = shape.scaled(room, Qt.AspectRatioMode.KeepAspectRatio)
        offset = QPointF(self._middle.x() * size.width(), self._middle.y() * size.height())
        return QRectF(QRectF(self.rect()).center() - offset, size)

    @property
    def scale(self) -> float:
        """The widget's pixels for one of the picture's, across."""
        return self.extent.width() / self._size.width()

    def fit(self) -> None:
        self._magnification, self._middle = 1.0, QPointF(0.5, 0.5)
        self.update()

    def zoom(self, factor: float, around: QPointF | None = None) -> None:
        if _ZOOM_RANGE[0] <= self._magnification * factor <= _ZOOM_RANGE[1]:
            self._magnification *= factor
            centre = QRectF(self.rect()).center()
            self.pan(((around or centre) - centre) * (1 - factor))

    def pan(self, by: QPointF) -> None:
        extent = self.extent
        self._middle -= QPointF(by.x() / extent.width(), by.y() / extent.height())
        self.update()

    def place(self, point: Point) -> QPointF:
        """From the picture's pixels to the widget's."""
        inside = QPointF(point[0] + 0.5, (point[1] + 0.5) * self._aspect)
        return self.extent.topLeft() + inside * self.scale

    def pixel(self, position: QPointF) -> Point:
        """From the widget's pixels to the picture's."""
        inside = (position - self.extent.topLeft()) / self.scale
        return inside.x() - 0.5, inside.y() / self._aspect - 0.5

    def paint_over(self, painter: QPainter) -> None:
        """For subclasses, in the widget's pixels."""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor("black"))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(self.extent, self._image)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.paint_over(painter)
