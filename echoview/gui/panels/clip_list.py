"""The shown study's clips, and their filter."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListView, QWidget

from echoview.echo.views import NAMES
from echoview.gui.panels.clip_rows import ClipPainter, ClipRows
from echoview.gui.state.session import Session
from echoview.gui.widgets import Choice, column

FILTERS = {
    "all": "All clips",
    "unsure": "Unsure",
    "starred": "Starred",
    "onsd": "Optic nerve",
} | NAMES


class ClipList(QWidget):
    chosen = Signal(str)  # a clip's id

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.rows = session, ClipRows(self)
        self._study_id: str | None = None
        self.filter = Choice(FILTERS, self.set_filter)
        self.view = QListView(uniformItemSizes=True)
        self.view.setObjectName("clips")
        self.view.setModel(self.rows)
        self.view.setItemDelegate(ClipPainter(self.rows))
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        choice = column(self.filter)
        choice.setContentsMargins(8, 0, 8, 0)
        self.setLayout(column(choice, self.view))
        self.setMinimumWidth(220)
        self.view.pressed.connect(lambda index: self.chosen.emit(self.rows.ids[index.row()]))
        session.changed.connect(self._refresh)

    def set_filter(self, wanted: str) -> None:
        self.filter.show_value(wanted)
        self.rows.refill(self._session.study, wanted)
        if self.rows.ids and self._row() < 0:
            self.chosen.emit(self.rows.ids[0])
        self._highlight()

    def step(self, rows: int) -> None:
        if ids := self.rows.ids:
            row = self._row()
            self.chosen.emit(ids[min(max(row + rows, 0), len(ids) - 1) if row >= 0 else 0])

    def _row(self) -> int:
        clip = self._session.clip
        return self.rows.ids.index(clip.id) if clip and clip.id in self.rows.ids else -1

    def _refresh(self) -> None:
        if self._session.selection.study_id != self._study_id:
            self._study_id = self._session.selection.study_id
            self.filter.show_value("all")
            self.rows.refill(self._session.study, "all")
        else:
            self.rows.follow(self._session.study)
        self._highlight()
        self.view.viewport().update()

    def _highlight(self) -> None:
        if (index := self.rows.index(self._row())) != self.view.currentIndex():
            self.view.setCurrentIndex(index)
