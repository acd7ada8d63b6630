"""Starts Qt and the window."""

import gc
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from echoview.crashes import log_fault
from echoview.errors import ExportError
from echoview.gui import theme
from echoview.gui.window import Window
from echoview.gui.work.lane import Lane
from echoview.paths import data_folder


class Application(QApplication):
    file_opened = Signal(list)

    def __init__(self) -> None:
        super().__init__(["echoview"])
        self.setApplicationName("EchoView")
        self.setDesktopFileName("echoview")
        theme.apply(self)
        sys.setswitchinterval(0.0005)  # or each Qt call could wait 5 ms for the analysis
        # Python would collect garbage on any thread, and Qt objects must die on their own.
        gc.disable()
        self._collections = 0
        self._sweeper = QTimer(self, interval=250)  # it also lets Python notice Ctrl+C
        self._sweeper.timeout.connect(self._collect)
        self._sweeper.start()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):  # how macOS says "Open with"
            self.file_opened.emit([Path(event.file())])
        return super().event(event)

    def _collect(self) -> None:
        self._collections += 1
        gc.collect(1 if self._collections % 240 else 2)


def run(
    paths: Sequence[Path], *, screenshot: Path | None, with_demo: bool
) -> tuple[list[str], list[str]]:
    """Returns a line for each clip, and the problems that were not dismissed."""
    application = Application()
    window = Window(data_folder())
    session = window.session
    sys.excepthook = lambda kind, error, trace: window.show_fault(log_fault(error))
    signal.signal(signal.SIGINT, lambda *_: application.exit(128 + signal.SIGINT))
    application.file_opened.connect(session.open)
    session.open(paths)
    if with_demo:
        session.open_demo()
    window.show()
    if screenshot:
        _exit_when_idle(window)
    interrupted = application.exec()
    saved = interrupted or not screenshot or window.grab().save(str(screenshot), "PNG")
    problems = list(window.banner.problems)
    window.shut()
    if interrupted:
        raise KeyboardInterrupt
    if not saved:
        raise ExportError(f"The screenshot cannot be written to {screenshot}.")
    return [
        f"{item.clip.path}: {item.title}, {item.finding}".removesuffix(", ")
        for item in session.workspace.items.values()
    ], problems


def _exit_when_idle(window: Window) -> None:
    def look() -> None:
        item, player = window.session.item, window.stage.pane.player
        if window.session.busy:
            return
        if item and (player.playing or player.index != item.key_picture):
            player.seek(item.key_picture)
        elif not any(lane.busy for lane in window.findChildren(Lane)):
            QApplication.exit(0)

    timer = QTimer(window, interval=60)
    timer.timeout.connect(look)
    timer.start()
