"""The scrubber: a curve, the segments' labels and the playhead on one axis of frames."""

import pyqtgraph
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QWheelEvent

from echoview.gui import theme
from echoview.review.clip import ReviewedClip

_STRIP = 22  # the height of the labels under the curve


class Timeline(pyqtgraph.GraphicsView):
    sought = Signal(int)

    def __init__(self) -> None:
        super().__init__(background=theme.BACKGROUND)
        self._box = pyqtgraph.ViewBox(enableMouse=False, enableMenu=False)
        self.curve = pyqtgraph.PlotCurveItem(
            pen=pyqtgraph.mkPen(theme.ACCENT),
            brush=theme.ACCENT + "38",
            fillLevel=0,
            antialias=True,
        )
        self._box.addItem(self.curve)
        self.setCentralItem(self._box)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self.setAcceptDrops(False)
        self.setFixedHeight(104)
        self._clip: ReviewedClip | None = None
        self._index, self._loop, self._count = 0, range(1), 1

    def show_clip(self, clip: ReviewedClip | None) -> None:
        self._clip, self._count = clip, clip.media.frame_count if clip else 1
        points: list[tuple[float, float]] = []
        if clip and clip.view_result:
            points = [
                (at, each.uncertainty)
                for each in clip.view_result.segments
                for at in (each.start, each.stop)
            ]
        elif clip and clip.onsd_result:
            points = [
                (index + 0.5, min(max(score, 0), 1))
                for index, score in enumerate(clip.onsd_result.scores)
            ]
        self.curve.setData([x for x, _ in points], [y for _, y in points])
        self._box.setRange(xRange=(0, self._count), yRange=(-0.37, 1.3), padding=0)
        self.viewport().update()

    def show_position(self, index: int, loop: range) -> None:
        self._index, self._loop = index, loop
        self.viewport().update()

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        if not (clip := self._clip):
            return
        painter.setFont(self.font())
        painter.setPen(QColor(theme.MUTED))
        if result := clip.view_result:
            painter.drawText(
                QPointF(8, 15),
                "Uncertainty by segment, 0 to 1: "
                f"{result.segment_at(self._index).uncertainty:.2f} here",
            )
            for each in result.segments:
                self._label(
                    painter,
                    range(each.start, each.stop),
                    each.code if each.accepted else f"{each.code}?",
                    theme.ACCENT if each.accepted else theme.DOUBT,
                )
        elif clip.onsd_result:
            painter.drawText(
                QPointF(8, 15),
                f"Score by frame, 0 to 1: {max(clip.onsd_result.scores[self._index], 0):.2f} here",
            )
        self._paint_frames(painter, clip)
        for outside in (range(self._loop.start), range(self._loop.stop, self._count)):
            painter.fillRect(self._span(outside, 0, self.height()), QColor(0, 0, 0, 160))
        self._line(painter, self._index, QPen(QColor(theme.TEXT), 2))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.sought.emit(int(event.position().x() / self.width() * self._count))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            self.mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """pyqtgraph never saw the press."""

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.sought.emit(self._index - round(event.angleDelta().y() / 120))

    def _paint_frames(self, painter: QPainter, clip: ReviewedClip) -> None:
        for index in clip.review.key_frames or ():
            painter.fillRect(
                self._span(range(index, index + 1), self.height() - _STRIP - 4, 4),
                QColor(theme.GOOD),
            )
        marks = {each.frame: "+" for each in clip.review.measurements.values()}
        marks |= {
            index: str(rank)
            for rank, index in enumerate(clip.onsd_result.candidates if clip.onsd_result else (), 1)
        }
        if clip.best_frame is not None:
            marks[clip.best_frame] = "Best"
        for index, text in marks.items():
            colour = QColor(theme.GOOD if index == clip.best_frame else theme.MUTED)
            self._line(painter, index, QPen(colour, 1, Qt.PenStyle.DashLine))
            left = min(
                self._span(range(index, index + 1), 0, 1).center().x() + 5, self.width() - 34
            )
            painter.drawText(QPointF(left, self.height() - 6), text)

    def _label(self, painter: QPainter, frames: range, text: str, colour: str) -> None:
        box, fill = (
            self._span(frames, self.height() - _STRIP, _STRIP).adjusted(0, 2, -1, 0),
            QColor(colour),
        )
        fill.setAlpha(50)
        painter.fillRect(box, fill)
        painter.setPen(QColor(colour))
        if painter.fontMetrics().horizontalAdvance(text) < box.width():
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def _line(self, painter: QPainter, index: int, pen: QPen) -> None:
        x = self._span(range(index, index + 1), 0, 1).center().x()
        painter.setPen(pen)
        painter.drawLine(QPointF(x, 20), QPointF(x, self.height()))

    def _span(self, frames: range, top: float, height: float) -> QRectF:
        step = self.width() / self._count
        return QRectF(frames.start * step, top, len(frames) * step, height)
