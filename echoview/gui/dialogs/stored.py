"""Where data is stored, and erasing a study from it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QListWidget, QWidget

from echoview.gui.session import Session
from echoview.gui.widgets import button, column, label, message, row


class StoredDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Stored data")
        self._session, self.list = session, QListWidget()
        place = label(
            "Decisions, results and patients' names are kept, without pictures, "
            f"in\n{session.store.folder}",
            wrap=True,
        )
        place.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.erase = button("Erase this study", self._ask)
        self.setLayout(
            column(place, self.list, row(self.erase, None, button("Close", self.accept)), margin=14)
        )
        self.resize(640, 400)
        self._fill()

    def _fill(self) -> None:
        self._studies = self._session.workspace.stored_studies()
        self.list.clear()
        self.list.addItems([study.title for study in self._studies])
        self.list.setCurrentRow(0)
        self.erase.setEnabled(bool(self._studies))

    def _ask(self) -> None:
        study = self._studies[self.list.currentRow()]

        def erase() -> None:
            self._session.close_study(study.key, erase=True)
            self._fill()

        message(
            self,
            f"Erase all that EchoView keeps about {study.title}? This cannot be undone. The "
            "clips themselves stay.",
            verb="Erase",
            then=erase,
        )
