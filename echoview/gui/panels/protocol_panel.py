"""The checklist of views. A click goes to the best clip of a view."""

from collections.abc import Collection
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from echoview.echo.views import NAMES, OTHER
from echoview.gui import theme
from echoview.gui.widgets import button, column, label, row
from echoview.review.protocol import Coverage, checklist
from echoview.review.study import Study

_COLOURS = {Coverage.CONFIRMED: theme.GOOD, Coverage.SUGGESTED: theme.ACCENT}


class ProtocolPanel(QWidget):
    chosen = Signal(str)  # a clip's id

    def __init__(self) -> None:
        super().__init__()
        self._best: dict[str, str] = {}
        self.buttons = {
            code: button(name, partial(self._choose, code), "row")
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

    def show_study(self, study: Study, known_views: Collection[str]) -> None:
        for check in checklist(study, known_views):
            self._best[check.code] = check.best.id if check.best else ""
            self.buttons[check.code].setEnabled(bool(check.best))
            state = self.states[check.code]
            if state.text() != check.coverage:
                state.setText(check.coverage)
                state.setStyleSheet(f"color: {_COLOURS.get(check.coverage, theme.MUTED)}")

    def _choose(self, code: str) -> None:
        self.chosen.emit(self._best[code])
