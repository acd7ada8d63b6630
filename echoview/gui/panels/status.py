"""The bottom line: progress, the device in use and the research-use notice."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar

from echoview.gui.session import Session
from echoview.gui.widgets import button, label

_HINT_MS = 7000


class StatusLine(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self.work, self.hint, self.device = label(role="muted"), label(), label(role="muted")
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.hint.setMinimumHeight(24)  # so that the line keeps its height when a button shows
        self._bar = QProgressBar(textVisible=False, maximum=1000)
        self._bar.setFixedWidth(120)
        self.cancel, self.resume = (
            button("Cancel", session.cancel),
            button("Analyse the rest", session.resume),
        )
        for part in (self.work, self._bar, self.cancel, self.resume):
            self.addWidget(part)
        self.addWidget(self.hint, 1)
        self.addPermanentWidget(self.device)
        self.addPermanentWidget(
            label("Research use, not a medical device · models trained on simulation", "muted")
        )
        self.setContentsMargins(0, 0, 8, 0)
        self._fade = QTimer(self, singleShot=True, interval=_HINT_MS)
        self._fade.timeout.connect(self.hint.clear)
        session.hint.connect(self._say)
        session.analyst.progressed.connect(self._refresh)
        self._refresh()

    def _say(self, text: str) -> None:
        self.hint.setText(text)
        self._fade.start()

    def _refresh(self) -> None:
        analyst, opening = self._session.analyst, self._session.opener.lane.busy
        total, working = analyst.done + analyst.remaining, bool(opening or analyst.remaining)
        self.work.setText(
            f" Analysing {analyst.done + 1} of {total}"
            if analyst.remaining
            else " Opening" * opening
        )
        self._bar.setValue(round(1000 * (analyst.done + analyst.share) / total) if total else 0)
        self._bar.setVisible(working)
        self.cancel.setVisible(working)
        items = self._session.workspace.items.values()
        self.resume.setVisible(
            bool(analyst.analyzer)
            and not working
            and not all(item.analysis or item.error for item in items)
        )
        self.device.setText(f"{analyst.analyzer.engine.device} ·" if analyst.analyzer else "")
