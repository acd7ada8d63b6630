"""A report's pages on the screen, and on a printer."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWidgets import QDialog, QWidget

from echoview.export.pdf import SHEET, Pages
from echoview.gui.widgets import message

_GAP = 12
_WIDEST = 1000


class Sheets(QWidget):
    """As wide as it is given, and as tall as its pages; for a scroll area."""

    def __init__(self) -> None:
        super().__init__()
        self.pages: Pages | None = None

    def show_pages(self, pages: Pages | None) -> None:
        self.pages = pages
        self._fit()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.pages:
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for number in range(self.pages.count):
                if (box := self._box(number)).intersects(event.rect()):
                    painter.resetTransform()
                    painter.fillRect(box, QColor(Qt.GlobalColor.white))
                    painter.translate(box.topLeft())
                    painter.scale(box.width() / SHEET.width(), box.height() / SHEET.height())
                    self.pages.paint(painter, number)

    def _box(self, number: int) -> QRectF:
        width = min(self.width() - 2 * _GAP, _WIDEST)
        height = width * SHEET.height() / SHEET.width()
        return QRectF((self.width() - width) / 2, _GAP + number * (height + _GAP), width, height)

    def _fit(self) -> None:
        self.setMinimumHeight(round(self._box(self.pages.count).top()) if self.pages else 0)


def print_pages(pages: Pages, parent: QWidget) -> None:
    """Only now is the system asked for its printers."""
    printer = QPrinter(QPrinter.PrinterMode.HighResolution)
    printer.setDocName("EchoView report")  # a queue that others see must name no patient
    dialog = QPrintDialog(printer, parent)
    dialog.setMinMax(1, pages.count)

    def send() -> None:
        ranges = printer.pageRanges()
        numbers = [at for at in range(pages.count) if ranges.isEmpty() or ranges.contains(at + 1)]
        printer.setFullPage(True)  # the sheets have their own margins
        if not pages.print_on(printer, numbers):
            message(parent, "The printer did not take the report. Check it, or save the PDF.")

    dialog.accepted.connect(send)
    dialog.finished.connect(dialog.deleteLater)
    QDialog.open(dialog)  # its own `open` hides the plain one
