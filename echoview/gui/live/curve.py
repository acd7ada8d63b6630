"""The last seconds of uncertainty or score, with the part that a key press would store."""

from collections import deque
from itertools import pairwise
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from echoview.exam import Exam
from echoview.gui import theme
from echoview.live.guide import Update

_SPAN_S, _GAP_S = 20, 2.0
_MARGINS = (12, 28, -12, -20)
_TITLES = {Exam.ECHO: "Uncertainty: lower is better", Exam.ONSD: "Score: higher is better"}


class Sample(NamedTuple):
    time_s: float
    value: float
    good: bool


class Curve(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(120)
        self.setAccessibleName("The running curve")
        self.samples: deque[Sample] = deque()
        self._exam, self._now_s, self._marked_s = Exam.OTHER, 0.0, 0.0

    def add(self, update: Update) -> None:
        self._now_s = now_s = update.frame.time_s
        if update.exam not in (self._exam, Exam.OTHER):
            self._exam = update.exam
            self.samples.clear()
        if update.view:
            self.samples.append(Sample(now_s, update.view.uncertainty, update.view.accepted))
        elif update.score is not None:
            self.samples.append(Sample(now_s, update.score, update.usable))
        while self.samples and now_s - self.samples[0].time_s > _SPAN_S:
            self.samples.popleft()
        self.update()

    def clear(self) -> None:
        self.samples.clear()
        self._exam = Exam.OTHER
        self.update()

    def mark(self, seconds: float) -> None:
        self._marked_s = seconds
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        plot = QRectF(self.rect()).adjusted(*_MARGINS)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.BACKGROUND))
            self._paint_frame(painter, plot)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            pens = {
                True: QPen(QColor(theme.ACCENT), 2.5),
                False: QPen(QColor(theme.DOUBT), 1),
            }
            for before, after in pairwise(self.samples):
                if after.time_s - before.time_s < _GAP_S:
                    painter.setPen(pens[after.good])
                    painter.drawLine(self._place(plot, before), self._place(plot, after))

    def _paint_frame(self, painter: QPainter, plot: QRectF) -> None:
        marked = plot.adjusted(plot.width() * (1 - self._marked_s / _SPAN_S), 0, 0, 0)
        painter.fillRect(marked, QColor(theme.RAISED))
        painter.setPen(QColor(theme.LINE))
        painter.drawRect(plot)
        painter.setPen(QColor(theme.MUTED))
        above, below = plot.translated(0, -21), plot.translated(0, plot.height() + 2)
        painter.drawText(above, Qt.AlignmentFlag.AlignLeft, _TITLES.get(self._exam, ""))
        painter.drawText(below, Qt.AlignmentFlag.AlignLeft, f"{_SPAN_S} s ago")
        painter.drawText(below, Qt.AlignmentFlag.AlignRight, "Space stores the shaded part")
        if self.samples and self.samples[-1].time_s == self._now_s:
            painter.drawText(above, Qt.AlignmentFlag.AlignRight, f"{self.samples[-1].value:.2f}")

    def _place(self, plot: QRectF, sample: Sample) -> QPointF:
        back = (self._now_s - sample.time_s) / _SPAN_S
        return plot.bottomRight() - QPointF(back * plot.width(), sample.value * plot.height())
