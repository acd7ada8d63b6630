"""The study list, or an invitation while there is nothing in it."""

from collections.abc import Mapping

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QStackedWidget

from echoview.gui.panels.study_table import StudyTable
from echoview.gui.panels.welcome import Welcome
from echoview.gui.state.session import Session
from echoview.gui.widgets import action_button, boxed, button, column, label, row


class StartPage(QStackedWidget):
    opened = Signal(str)  # a study's id
    erased = Signal(str, str)  # its id, and its name

    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self.table, self._welcome = session, StudyTable(), Welcome(actions)
        self.open = button("Open", self._open, "primary")
        self.erase = button("Erase…", self._erase)
        adding = (
            action_button(actions[name], text)
            for name, text in {
                "folder": "Open a folder",
                "files": "Open files",
                "demo": "Demo",
            }.items()
        )
        advice = label(
            "Drop files or folders here to add them. Nothing leaves this computer.", "muted"
        )
        top, bottom = (
            row(label("Studies", "hero"), None, *adding),
            row(advice, None, self.erase, self.open),
        )
        self._list = boxed(column(top, self.table, bottom, margin=20))
        self.addWidget(self._list)
        self.addWidget(self._welcome)
        self.setFocusProxy(self.table)
        self.table.activated.connect(self._open)
        self.table.changed.connect(self._enable)
        session.changed.connect(self._refresh)
        self._enable()
        self._refresh()

    def _refresh(self) -> None:
        if self._session.study:
            self.table.wanted_id = self._session.study.id
        elif (listing := self._session.mirror.snapshot.listing) is not None:
            self.table.show_studies(listing)
            self.setCurrentWidget(self._list if listing else self._welcome)

    def _enable(self) -> None:
        for each in (self.open, self.erase):
            each.setEnabled(self.table.current is not None)

    def _open(self) -> None:
        if study := self.table.current:
            self.opened.emit(study.id)

    def _erase(self) -> None:
        if study := self.table.current:
            self.erased.emit(study.id, f"{study.title} ({study.when or 'time unknown'})")
