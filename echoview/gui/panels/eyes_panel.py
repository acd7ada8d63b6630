"""The study's confirmed sheath diameters, with the eyes side by side."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from echoview.gui import theme
from echoview.gui.widgets import action_button, column, label
from echoview.review.eye_table import EyeTable, eye_tables, reference_line
from echoview.review.eyes import unscaled_count
from echoview.review.study import Study


class EyesPanel(QWidget):
    def __init__(self, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._shown: list[EyeTable] = []
        self._cards, self.remarks = column(), label(role="muted", wrap=True)
        trend = action_button(actions["trend"], "ONSD over time")
        self.setLayout(column(label("BOTH EYES", "heading"), self._cards, self.remarks, trend))

    def show_study(self, study: Study, reference_mm: float | None) -> None:
        if (tables := eye_tables(study)) != self._shown:
            self._shown = tables
            for card in self.findChildren(_Card):
                card.setParent(None)
                card.deleteLater()
            for table in tables:
                self._cards.addWidget(_Card(table))
        remarks = [
            reference_line(reference_mm) if tables else "No value in millimetres is confirmed yet.",
            "Values without a scale are left out." if unscaled_count([study]) else "",
        ]
        self.remarks.setText("\n".join(filter(None, remarks)))
        self.remarks.setVisible(any(remarks))


class _Card(QFrame):
    def __init__(self, table: EyeTable) -> None:
        super().__init__()
        self.setObjectName("eyes")
        self.setStyleSheet(
            f"#eyes {{ background: {theme.RAISED}; border-radius: 6px; }}"
            "QLabel[role=mean] { font-size: 24px; font-weight: 600; }"
        )
        grid, width = QGridLayout(self), len(table.header)
        grid.addWidget(label(table.title, "muted", wrap=True), 0, 0, 1, width)
        for line, cells in enumerate((table.header, *table.rows), 1):
            is_mean = cells is table.rows[0]
            level = Qt.AlignmentFlag.AlignVCenter if is_mean else Qt.AlignmentFlag.AlignTop
            grid.addWidget(label(cells[0], "muted"), line, 0, level)
            for place, cell in enumerate(cells[1:], 1):
                grid.addWidget(label(cell, "mean" * is_mean, wrap=True), line, place, level)
                grid.setColumnStretch(place, 1)
        if table.difference:
            grid.addWidget(label(table.difference), grid.rowCount(), 0, 1, width)
