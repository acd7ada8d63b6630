"""Paints calipers and labels in screen pixels, so that they stay sharp at any zoom."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from echoview.arrays import Point
from echoview.gui import theme
from echoview.gui.widgets import thumbnail
from echoview.review import captions
from echoview.review.clip import ReviewedClip
from echoview.review.decisions import Measurement

_ARM = 6


def paint_measurement(
    painter: QPainter,
    clip: ReviewedClip,
    measurement: Measurement,
    place: Callable[[Point], QPointF],
    held_point: int | None,
) -> None:
    colour = QColor(theme.GOOD if measurement.confirmed else theme.DOUBT)
    start, end = place(measurement.start), place(measurement.end)
    style = Qt.PenStyle.SolidLine if measurement.confirmed else Qt.PenStyle.DashLine
    _line(painter, start, end, QPen(colour, 1.5, style))
    if measurement.retina:
        retina, site = place(measurement.retina), (start + end) / 2
        _line(painter, retina, site + (site - retina) / 2, QPen(colour, 1, Qt.PenStyle.DotLine))
        painter.setPen(QPen(colour, 1))
        painter.drawEllipse(retina, 2, 2)
        offset = clip.offset(measurement)
        if offset and offset.mm:
            paint_tag(painter, str(offset), retina - QPointF(0, 30), theme.MUTED)
    for number, point in enumerate(map(place, measurement.points)):
        for arm in (QPointF(_ARM, 0), QPointF(0, _ARM)):
            _line(painter, point - arm, point + arm, QPen(colour, 1.5))
        if number == held_point:
            painter.drawEllipse(point, _ARM + 3, _ARM + 3)
    below = QPointF((start.x() + end.x()) / 2, max(start.y(), end.y()) + 22)
    paint_tag(painter, captions.value(clip, measurement), below, colour.name())


def _line(painter: QPainter, start: QPointF, end: QPointF, pen: QPen) -> None:
    """On a dark edge, so that it shows against bright tissue."""
    for each in (QPen(QColor(0, 0, 0, 150), pen.widthF() + 2), pen):
        painter.setPen(each)
        painter.drawLine(start, end)


def paint_tag(painter: QPainter, text: str, top_middle: QPointF, colour: str) -> None:
    metrics = painter.fontMetrics()
    width = metrics.horizontalAdvance(text) + 12
    box = QRectF(top_middle.x() - width / 2, top_middle.y(), width, metrics.height() + 4)
    painter.fillRect(box, QColor(0, 0, 0, 190))
    painter.setPen(QColor(colour))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)


def paint_absence(painter: QPainter, clip: ReviewedClip, box: QRectF) -> None:
    """In place of a picture: its thumbnail, small enough not to pass for it, and the reason."""
    painter.fillRect(box, QColor("black"))
    picture, middle = thumbnail(clip), box.center()
    painter.drawPixmap(middle - QPointF(picture.width() / 2, picture.height() + 8), picture)
    painter.setPen(QColor(theme.DOUBT))
    flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
    painter.drawText(box.adjusted(40, box.height() / 2 + 8, -40, 0), flags, clip.error or "")
