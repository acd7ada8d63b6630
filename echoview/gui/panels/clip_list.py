"""The left side: whose study it is, the filter, and its clips."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListView, QWidget

from echoview.echo.views import NAMES
from echoview.gui.panels.clip_rows import ClipPainter, ClipRows
from echoview.gui.session import Session
from echoview.gui.widgets import Choice, column, label
from echoview.gui.work.thumbnails import Thumbnails
from echoview.review.item import Status
from echoview.review.study import Owner

FILTERS = {
    "all": "All clips",
    "unsure": "Unsure",
    "starred": "Starred",
    "onsd": "Optic nerve",
} | NAMES


class ClipList(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._owner: Owner | None = None
        self._owners: list[Owner] = []
        self.rows, self.thumbnails = ClipRows(session), Thumbnails(self)
        self.patient, self._facts = label(role="title", wrap=True), label(role="muted", wrap=True)
        self.studies = Choice({}, lambda row: self._go_to_study(int(row)))
        self.filter = Choice(FILTERS, self.set_filter)
        self.view = QListView(uniformItemSizes=True)
        self.view.setObjectName("clips")
        self.view.setModel(self.rows)
        self.view.setItemDelegate(ClipPainter(self.rows.item, self.thumbnails))
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(
            column(
                column(self.patient, self._facts, self.studies, self.filter, margin=8), self.view
            )
        )
        self.setMinimumWidth(220)
        self.view.pressed.connect(lambda index: session.select(self.rows.keys[index.row()]))
        self.thumbnails.ready.connect(self.view.viewport().update)
        session.added.connect(self._add)
        session.study_closed.connect(self._list_studies)
        session.selected.connect(self._follow)
        session.changed.connect(self._refresh)

    def set_filter(self, wanted: str) -> None:
        self.rows.wanted = wanted
        self.rows.refill()
        self.filter.show_value(wanted)
        if self.rows.keys and self._session.key not in self.rows.keys:
            self._session.select(self.rows.keys[0])
        self._highlight()

    def step(self, rows: int) -> None:
        keys, key = self.rows.keys, self._session.key
        if keys:
            self._session.select(
                keys[min(max(keys.index(key) + rows, 0), len(keys) - 1) if key in keys else 0]
            )

    def step_study(self, steps: int) -> None:
        if self._owner:
            self._go_to_study((self._owners.index(self._owner) + steps) % len(self._owners))

    def next_unsure(self) -> None:
        item, study = self._session.item, self._session.study
        if item and study:
            after = study.items.index(item) + 1
            unsure = [
                each
                for each in study.items[after:] + study.items[: after - 1]
                if each.status == Status.UNSURE
            ]
            if unsure:
                self._session.select(unsure[0].key)
            else:
                self._session.hint.emit("No other clip of this study is unsure.")

    def _go_to_study(self, row: int) -> None:
        self._session.select(self._session.workspace.members(self._owners[row])[0])

    def _add(self, key: str) -> None:
        if self._session.workspace.owners[key] not in self._owners:
            self._list_studies()

    def _list_studies(self) -> None:
        studies = self._session.workspace.studies()
        self._owners = [study.owner for study in studies]
        self.studies.offer(
            {
                str(row): f"Study {row + 1} of {len(studies)}: {study.title}"
                for row, study in enumerate(studies)
            }
        )
        self.studies.setVisible(len(studies) > 1)
        self._highlight()

    def _follow(self) -> None:
        if self._session.owner != self._owner:
            self._owner, study = self._session.owner, self._session.study
            self.patient.setText(study.title[:120] if study else "")
            self._facts.setText(study.subtitle[:160] if study else "")
            self.set_filter("all")
        self._highlight()

    def _refresh(self, key: str) -> None:
        self.rows.admit(key)
        if key == self._session.key and not self.view.selectedIndexes():
            self._highlight()
        self.view.viewport().update()

    def _highlight(self) -> None:
        keys, key = self.rows.keys, self._session.key
        self.view.setCurrentIndex(self.rows.index(keys.index(key) if key in keys else -1))
        self.studies.setCurrentIndex(
            self._owners.index(self._owner) if self._owner in self._owners else -1
        )
