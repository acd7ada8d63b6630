"""The engine, the model bundles and the site's reference line."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QWidget,
)

from echoview.errors import ModelError
from echoview.gui.session import Session
from echoview.gui.widgets import Choice, button, column, label, row
from echoview.runtime.bundle import chosen_bundle

_ENGINES = {
    "auto": "A GPU if there is one, else the CPU",
    "onnx": "CPU (ONNX Runtime)",
    "torch": "PyTorch",
}
_MODELS = {"view": "View model", "onsd": "Frame scorer", "sheath": "Sheath segmenter"}


class SettingsDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Settings")
        self._session, saved, form = session, session.preferences, QFormLayout()
        self._engine = Choice(_ENGINES, lambda _: None)
        self._engine.show_value(saved.engine)
        form.addRow("Engine", self._engine)
        self.folders = {
            task: QLineEdit(
                getattr(saved, f"{task}_model"),
                placeholderText="The shipped bundle",
                clearButtonEnabled=True,
            )
            for task in _MODELS
        }
        for task, field in self.folders.items():
            form.addRow(_MODELS[task], row(field, button("Choose", partial(self._choose, field))))
        self._reference = QDoubleSpinBox(decimals=1, maximum=12, singleStep=0.1, suffix=" mm")
        self._reference.setSpecialValueText("None")
        self._reference.setValue(saved.reference_mm or 0)
        form.addRow("ONSD reference line", self._reference)
        self.fault = label(role="warning", wrap=True)
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(form, self.fault, buttons, margin=14))
        self.setMinimumWidth(560)

    def accept(self) -> None:
        folders = {task: field.text().strip() for task, field in self.folders.items()}
        try:
            for task in filter(folders.get, folders):
                chosen_bundle(folders[task], task).verify()
        except ModelError as error:
            self.fault.setText(str(error))
            return
        models = {
            f"{task}_model": folder and str(Path(folder).resolve())
            for task, folder in folders.items()
        }
        self._session.prefer(
            engine=self._engine.currentData(),
            reference_mm=self._reference.value() or None,
            **models,
        )
        super().accept()

    def _choose(self, field: QLineEdit) -> None:
        field.setText(
            QFileDialog.getExistingDirectory(self, "Choose a model bundle") or field.text()
        )
