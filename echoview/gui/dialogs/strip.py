"""Asks what the lines that were drawn on a strip's two scales stand for."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QLineEdit, QWidget

from echoview.gui.widgets import column, dialog_buttons, label, row
from echoview.measuring.calibration import calibrate_strip
from echoview.measuring.errors import MeasuringError
from echoview.media.regions import Mode
from echoview.review.decisions import Measurement

_TIME_UNITS = {"s": 1, "ms": 0.001}
_HEIGHT_UNITS = {  # each in its mode's own unit
    "cm/s (spectral)": (Mode.SPECTRAL, 1),
    "m/s (spectral)": (Mode.SPECTRAL, 100),
    "cm (M-mode)": (Mode.M_MODE, 10),
    "mm (M-mode)": (Mode.M_MODE, 1),
}


class StripDialog(QDialog):
    chosen = Signal(object)  # StripScale

    def __init__(self, mode: Mode, lines: Sequence[Measurement], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Calibrate the strip")
        self._lines = [(each.start, each.end) for each in lines]
        self.time, self.time_unit = QLineEdit(), QComboBox()
        self.amount, self.amount_unit = QLineEdit(), QComboBox()
        self.time_unit.addItems(list(_TIME_UNITS))
        self.amount_unit.addItems(list(_HEIGHT_UNITS))
        self.amount_unit.setCurrentIndex(2 if mode is Mode.M_MODE else 0)
        self.problem, form = label(role="warning", wrap=True), QFormLayout()
        form.addRow("Between the time marks:", row(self.time, self.time_unit))
        form.addRow("Along the upright scale:", row(self.amount, self.amount_unit))
        caveat = label(
            "It holds for every frame, so the scales must not change in the clip.", "muted"
        )
        buttons = dialog_buttons(self, "Calibrate")
        self.setLayout(column(form, caveat, self.problem, buttons, margin=14))

    def accept(self) -> None:
        mode, size = _HEIGHT_UNITS[self.amount_unit.currentText()]
        corners, time_line, scale_line = self._lines
        try:
            strip = calibrate_strip(
                mode,
                corners,
                time_line=time_line,
                seconds=_number(self.time) * _TIME_UNITS[self.time_unit.currentText()],
                scale_line=scale_line,
                amount=_number(self.amount) * size,
            )
        except MeasuringError as error:
            self.problem.setText(str(error))
            return
        self.chosen.emit(strip)
        super().accept()


def _number(field: QLineEdit) -> float:
    try:
        return float(field.text().replace(",", "."))
    except ValueError:
        raise MeasuringError("Type a number in each box, and choose its unit beside it.") from None
