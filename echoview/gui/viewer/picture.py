"""One frame with zoom, pan and calipers."""

import cv2
import numpy as np
import pyqtgraph
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QResizeEvent, QWheelEvent

from echoview.arrays import Array, Picture, Point
from echoview.gui import theme
from echoview.gui.viewer.calipers import CaliperEditor
from echoview.gui.viewer.overlay import paint_absence, paint_measurement
from echoview.review.clip import ReviewedClip

_GRAB_PX = 14
_NOTCH = 120  # one click of a wheel
_ZOOM_RANGE = (0.5, 32)


def grey_map(brightness: float, contrast: float) -> Array | None:
    """Both run from -1 to 1. None leaves the scanner's gain untouched."""
    levels = (np.arange(256) * 3**contrast - 64 * (3**contrast - 1)) + 96 * brightness
    return levels.clip(0, 255).astype(np.uint8) if brightness or contrast else None


class PictureView(pyqtgraph.GraphicsView):
    stepped = Signal(int)
    pressed = Signal()

    def __init__(self) -> None:
        self._clip: ReviewedClip | None = None
        self._magnification = 1.0
        super().__init__(background="black")
        self._box = pyqtgraph.ViewBox(
            lockAspect=True, invertY=True, enableMouse=False, enableMenu=False
        )
        self._image = pyqtgraph.ImageItem(axisOrder="row-major")
        self._box.addItem(self._image)
        self.setCentralItem(self._box)
        self.setRenderHints(
            QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing
        )
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setAcceptDrops(False)  # the window takes them
        self.calipers = CaliperEditor(self)
        self.calipers.changed.connect(self._restyle)
        self.index: int | None = None  # of the frame on screen
        self._picture: Picture | None = None
        self._grey_map: Array | None = None
        self._pan_from: QPointF | None = None
        self._wheel = 0
        self.editable = True

    def show_clip(self, clip: ReviewedClip | None) -> None:
        before, self._clip = self._clip, clip
        if (before and before.media) is not (clip and clip.media) or (clip and clip.error):
            self.index = self._picture = None
            self._image.clear()
            self.calipers.arm(None)
            self.fit()
        self._show_calipers()

    def show_frame(self, index: int, picture: Picture) -> None:
        self.index, self._picture = index, picture
        self._image.setImage(
            picture if self._grey_map is None else cv2.LUT(picture, self._grey_map),
            autoLevels=False,
            levels=None,
        )
        self._image.setRect(self._extent())
        self._show_calipers()

    def set_grey_map(self, table: Array | None) -> None:
        self._grey_map = table
        if self.index is not None and self._picture is not None:
            self.show_frame(self.index, self._picture)

    def fit(self) -> None:
        self._magnification = 1.0
        if self._clip:
            self._box.setRange(self._extent(), padding=0.01)

    def zoom(self, factor: float, around: QPointF | None = None) -> None:
        if _ZOOM_RANGE[0] <= self._magnification * factor <= _ZOOM_RANGE[1]:
            self._magnification *= factor
            self._box.scaleBy(
                (1 / factor, 1 / factor), center=around and self._box.mapSceneToView(around)
            )

    def place(self, point: Point) -> QPointF:
        """From the picture's pixels to the widget's."""
        return QPointF(
            self._box.mapViewToScene(QPointF(point[0] + 0.5, (point[1] + 0.5) * self._aspect()))
        )

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        if not (clip := self._clip):
            return
        painter.setFont(self.font())
        if clip.error:
            paint_absence(painter, clip, QRectF(self.rect()))
            return
        if self.index is not None and self.index == clip.best_frame:
            painter.setPen(QPen(QColor(theme.GOOD), 3))
            painter.drawRect(self._box.mapViewToScene(self._extent()).boundingRect())
        held_key, held_point = self.calipers.held or (None, None)
        for key, measurement in self.calipers.visible.items():
            paint_measurement(
                painter, clip, measurement, self.place, held_point if key == held_key else None
            )

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self._magnification == 1:
            self.fit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pressed.emit()
        left = event.button() == Qt.MouseButton.LeftButton
        editable = self.editable and self._clip and not self._clip.error
        if not (
            left
            and editable
            and self.calipers.press(self._pixel(event.position()), self._reach_px())
        ):
            self._pan_from = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pan_from is not None:
            self._box.translateBy(
                self._box.mapSceneToView(self._pan_from)
                - self._box.mapSceneToView(event.position())
            )
            self._pan_from = event.position()
        self.calipers.drag(self._pixel(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pan_from = None
        if self.calipers.tool:
            self.calipers.drag(self._pixel(event.position()))
        self.calipers.release()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta().y() or event.angleDelta().x()
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom(1.25 ** (turn / _NOTCH), event.position())
        elif notches := int((self._wheel + turn) / _NOTCH):
            self._wheel = 0
            self.stepped.emit(
                -notches * (10 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
            )
        else:
            self._wheel += turn  # a touchpad sends small turns

    def _show_calipers(self) -> None:
        if self._clip and self.index is not None:
            self.calipers.show(
                self._clip.measurements,
                self.index,
                (self._clip.media.width, self._clip.media.height),
            )
        else:
            self.calipers.show({}, 0, (1, 1))
        self.viewport().update()

    def _restyle(self) -> None:
        self.viewport().setCursor(
            Qt.CursorShape.CrossCursor if self.calipers.tool else Qt.CursorShape.ArrowCursor
        )
        self.viewport().update()

    def _aspect(self) -> float:
        return self._clip.media.pixel_aspect if self._clip else 1

    def _extent(self) -> QRectF:
        return (
            QRectF(0, 0, self._clip.media.width, self._clip.media.height * self._aspect())
            if self._clip
            else QRectF()
        )

    def _pixel(self, position: QPointF) -> Point:
        at = self._box.mapSceneToView(position)
        return at.x() - 0.5, at.y() / self._aspect() - 0.5

    def _reach_px(self) -> float:
        return float(_GRAB_PX * self._box.viewPixelSize()[0])
