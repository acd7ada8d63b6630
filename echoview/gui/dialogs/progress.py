"""Long work that a person can cancel. QProgressDialog would run the event loop at each step."""

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QProgressBar, QWidget

from echoview.gui.widgets import column, label

_STEPS = 1000


class ProgressDialog(QDialog):
    def __init__(self, text: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("EchoView")
        self._bar = QProgressBar(maximum=_STEPS, textVisible=False)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(label(text), self._bar, buttons, margin=14))
        self.setMinimumWidth(360)

    def show_share(self, done: float) -> None:
        self._bar.setValue(round(done * _STEPS))
