"""What the PACS dialogs share."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFileDialog,
    QLineEdit,
    QPushButton,
    QSpinBox,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from echoview.gui.widgets import button, row
from echoview.gui.work.lane import Lane

T = TypeVar("T")


class Calls(Lane):
    """The window's, since a call that is cancelled may outlast its dialog by a few seconds."""

    @classmethod
    def of(cls, window: QWidget) -> "Calls":
        return window.findChild(cls) or cls("calls", window, threads=4)


class Table(QTableWidget, Generic[T]):
    """A row for each value. A column has a way to word a value, and a width."""

    def __init__(self, columns: Mapping[str, tuple[Callable[[T], object], int]]) -> None:
        super().__init__(0, len(columns))
        self._cells = [cell for cell, _ in columns.values()]
        self.values: Sequence[T] = ()
        self.setHorizontalHeaderLabels(list(columns))
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        for section, (_, width) in enumerate(columns.values()):
            header.resizeSection(section, width)
        header.setStretchLastSection(True)

    @property
    def current(self) -> T | None:
        rows = self.selectionModel().selectedRows()
        return self.values[rows[0].row()] if rows else None

    def fill(self, values: Sequence[T], selected: Callable[[T], bool] = lambda _: False) -> None:
        self.clearSelection()
        self.values = values
        self.setRowCount(len(values))
        for at, value in enumerate(values):
            for section, cell in enumerate(self._cells):
                self.setItem(at, section, QTableWidgetItem(str(cell(value) or "")))
            if selected(value):
                self.selectRow(at)


def side_button(text: str, run: Callable[[], object]) -> QPushButton:
    """One that Enter does not press."""
    made = button(text, run)
    made.setAutoDefault(False)
    return made


def number_field(value: int, least: int, most: int, suffix: str = "") -> QSpinBox:
    made = QSpinBox(minimum=least, maximum=most, suffix=suffix)
    made.setValue(value)
    return made


def file_row(field: QLineEdit, placeholder: str) -> QBoxLayout:
    def choose() -> None:
        chosen, _ = QFileDialog.getOpenFileName(field, "Choose a PEM file")
        field.setText(chosen or field.text())

    field.setPlaceholderText(placeholder)
    field.setClearButtonEnabled(True)
    return row(field, side_button("Choose", choose))


def path_in(field: QLineEdit) -> str:
    """Windows copies a path with quotes round it."""
    typed = field.text().strip().strip('"')
    return typed and os.path.abspath(os.path.expanduser(typed))
