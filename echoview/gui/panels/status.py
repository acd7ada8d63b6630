"""The bottom line: progress, the device in use and the research-use notice."""

from collections.abc import Mapping

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar

from echoview.gui.state.session import Session
from echoview.gui.widgets import action_button, label

_HINT_MS, _PROGRESS_MS = 7000, 200


class StatusLine(QStatusBar):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self.work, self.hint, self.device = label(role="muted"), label(), label(role="muted")
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.hint.setMinimumHeight(24)  # so that the line keeps its height when a button shows
        self._bar = QProgressBar(textVisible=False, maximum=1000)
        self._bar.setFixedWidth(120)
        self.cancel, self.resume = (
            action_button(actions["stop"], "Cancel"),
            action_button(actions["resume"], "Analyse the rest"),
        )
        for part in (self.work, self._bar, self.cancel, self.resume):
            self.addWidget(part)
        self.addWidget(self.hint, 1)
        self.addPermanentWidget(self.device)
        self.addPermanentWidget(label("Research use, not a medical device", "muted"))
        self.setContentsMargins(0, 0, 8, 0)
        self._fade = QTimer(self, singleShot=True, interval=_HINT_MS)
        self._fade.timeout.connect(self.hint.clear)
        # A bar that moves repaints the whole window at once, so it moves only now and then.
        self._ticker = QTimer(self, interval=_PROGRESS_MS)
        self._ticker.timeout.connect(self._move_bar)
        session.hint.connect(self._say)
        session.selected.connect(self.hint.clear)
        session.analysis.progressed.connect(self._refresh)
        self._refresh()

    def _say(self, text: str) -> None:
        self.hint.setText(text)
        self._fade.start()

    def _move_bar(self) -> None:
        queue = self._session.analysis
        total = queue.done + queue.remaining
        self._bar.setValue(round(1000 * (queue.done + queue.share) / total) if total else 0)

    def _refresh(self) -> None:
        queue, opening = self._session.analysis, self._session.opener.lane.busy
        total, working = queue.done + queue.remaining, bool(opening or queue.remaining)
        self.work.setText(
            f" Analysing {queue.done + 1} of {total}" if queue.remaining else " Opening" * opening
        )
        if working != self._ticker.isActive():
            (self._ticker.start if working else self._ticker.stop)()
            self._bar.reset()
        self._bar.setVisible(working)
        self.cancel.setVisible(working)
        self.resume.setVisible(bool(queue.analyzer and queue.waiting) and not working)
        self.device.setText(f"{queue.analyzer.engine.device} ·" if queue.analyzer else "")
