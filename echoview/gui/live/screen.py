"""The live picture, which says so when it has stopped."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from echoview.arrays import Picture
from echoview.gui import theme
from echoview.gui.viewer.canvas import Canvas

_BAND = 64


class Screen(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.remark, self._shape = "", (0, 0, 1.0)

    def show_picture(self, picture: Picture, pixel_aspect: float) -> None:
        if (shape := (picture.shape[1], len(picture), pixel_aspect)) != self._shape:
            self._shape = shape
            self.set_shape(*shape)
        self.set_picture(picture)

    def clear(self) -> None:
        self.set_shape(*self._shape)

    def say(self, remark: str) -> None:
        self.remark = remark
        self.update()

    def paint_over(self, painter: QPainter) -> None:
        if self.remark:
            band = QRectF(0, (self.height() - _BAND) / 2, self.width(), _BAND)
            painter.fillRect(band, QColor(0, 0, 0, 200))
            painter.setPen(QColor(theme.DOUBT))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(band.adjusted(16, 0, -16, 0), flags, self.remark)
