"""The checklist of views. A click goes to the best clip of a view."""

from functools import partial

from PySide6.QtWidgets import QWidget

from echoview.echo.views import NAMES, OTHER
from echoview.gui import theme
from echoview.gui.session import Session
from echoview.gui.widgets import button, column, label, row
from echoview.review.protocol import Coverage, checklist
from echoview.review.study import Study

_COLOURS = {Coverage.CONFIRMED: theme.GOOD, Coverage.SUGGESTED: theme.ACCENT}


class ProtocolPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.buttons = {
            code: button(name, partial(self.go_to, code), "row")
            for code, name in NAMES.items()
            if code != OTHER
        }
        self.states = {code: label(role="muted") for code in self.buttons}
        layout = column(
            label("PROTOCOL", "heading"),
            *(row(self.buttons[code], None, self.states[code]) for code in self.buttons),
        )
        layout.setSpacing(0)
        self.setLayout(layout)

    def show_study(self, study: Study) -> None:
        for check in checklist(study, self._session.known_views):
            self.buttons[check.code].setEnabled(bool(check.best))
            state = self.states[check.code]
            if state.text() != check.coverage:
                state.setText(check.coverage)
                state.setStyleSheet(f"color: {_COLOURS.get(check.coverage, theme.MUTED)}")

    def go_to(self, code: str) -> None:
        study = self._session.study
        for check in checklist(study, ()) if study else ():
            if check.code == code and check.best:
                self._session.select(check.best.key)
