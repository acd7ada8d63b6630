"""The main window, which only wires its parts together."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QSplitter, QStackedWidget

from echoview.analysis import Exam
from echoview.gui.command import Command, Needs
from echoview.gui.commands import MENUS, attach_features
from echoview.gui.dialogs.keys import KeysDialog
from echoview.gui.exporter import Exporter
from echoview.gui.organiser import Organiser
from echoview.gui.panels.banner import Banner
from echoview.gui.panels.clip_list import ClipList
from echoview.gui.panels.inspector import Inspector
from echoview.gui.panels.start_page import StartPage
from echoview.gui.panels.status import StatusLine
from echoview.gui.panels.study_header import StudyHeader
from echoview.gui.parts import Parts
from echoview.gui.reviewer import Reviewer
from echoview.gui.state.session import Session
from echoview.gui.viewer.stage import Stage
from echoview.gui.viewer.transport import Transport
from echoview.gui.widgets import boxed, column, message, open_dialog
from echoview.gui.work.lane import Lane


class Window(QMainWindow):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.setWindowTitle("EchoView")
        self.setAcceptDrops(True)
        self.session = session = Session(folder, self)
        self.commands: dict[str, QAction] = {}
        self._commands: dict[QAction, Command] = {}
        self._menus = {title: self._menu(title) for title in MENUS if MENUS[title]}
        self.start, self.banner = StartPage(session, self.commands), Banner()
        self.header, self.clips = StudyHeader(session, self.commands), ClipList(session)
        self.stage, self.inspector = Stage(session), Inspector(session, self.commands)
        self.transport = Transport(self.stage, self.commands)
        self.status = StatusLine(session, self.commands)
        self.parts = Parts(
            self,
            self.commands,
            self._menus,
            session,
            Reviewer(session, self.stage),
            Organiser(session, self),
            Exporter(session, self),
            self.stage,
            self.transport,
            self.clips,
            self.inspector,
            self.banner,
            show_keys=lambda: open_dialog(KeysDialog(self._menus, self)),
            quit=self.close,
        )
        self._closing = self._may_lose_changes = False
        self._lay_out()
        attach_features(self.parts)
        self._wire()
        self._follow()

    def show_fault(self, text: str) -> None:
        """One dialog for a fault that repeats."""
        if text not in self.banner.problems:
            self.banner.add(text)
            message(self, text)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.session.open(
            [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        )
        event.setDropAction(Qt.DropAction.CopyAction)  # a move would have the sender delete them
        event.accept()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.session.mirror.unsaved and not self._may_lose_changes:
            event.ignore()
            self._closing = True
            self._finish_closing()
            return
        self.session.prefer(
            geometry=_text(self.saveGeometry()), splitter=_text(self._splitter.saveState())
        )
        self.hide()  # the last backup takes a moment
        self.shut()

    def shut(self) -> None:
        """Stop all work and wait for the threads."""
        self.stage.shut()
        self.session.close()
        for lane in self.findChildren(Lane):
            lane.close()

    def _finish_closing(self) -> None:
        """Once the last decision is saved, or it is plain that it cannot be."""
        mirror = self.session.mirror
        if not self._closing or (mirror.unsaved and not mirror.failure):
            return
        self._closing = False
        if mirror.unsaved:
            question = f"{mirror.failure}\n\nYour last changes are not saved. Quit and lose them?"
            message(self, question, verb="Quit", then=self._quit_anyway)
        else:
            self.close()

    def _quit_anyway(self) -> None:
        self._may_lose_changes = True
        self.close()

    def _menu(self, title: str) -> QMenu:
        menu = self.menuBar().addMenu(title)
        for command in MENUS[title]:
            if command:
                menu.addAction(self._action(command))
            else:
                menu.addSeparator()
        return menu

    def _action(self, command: Command) -> QAction:
        self.commands[command.name] = action = QAction(command.text, self)
        keys = command.keys
        action.setShortcuts(
            QKeySequence.keyBindings(keys)
            if isinstance(keys, QKeySequence.StandardKey)
            else list(map(QKeySequence, keys))
        )
        action.triggered.connect(lambda: command.run(self.parts))
        self._commands[action] = command
        return action

    def _wire(self) -> None:
        """From what a person asks of a widget to what does it."""
        session = self.session
        self.start.opened.connect(session.open_study)
        self.start.erased.connect(self.parts.organiser.erase)
        self.header.chosen.connect(session.select)
        for part in (self.clips, self.stage, self.inspector):
            part.chosen.connect(session.select_clip)
        self.inspector.decided.connect(lambda values: session.set(**values))
        self.stage.failed.connect(session.faults.report)
        session.problem.connect(self.banner.add)
        session.selected.connect(self._follow)
        session.changed.connect(self._enable)
        session.changed.connect(self._finish_closing, Qt.ConnectionType.QueuedConnection)
        session.mirror.after(self._restore_layout)
        for lane in self.findChildren(Lane):
            lane.crashed.connect(self.show_fault)

    def _lay_out(self) -> None:
        middle = column(self.stage, self.transport)
        middle.setSpacing(0)
        middle.setStretch(0, 1)
        self._splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        for part in (boxed(column(self.header, self.clips)), boxed(middle), self.inspector):
            self._splitter.addWidget(part)
        self._splitter.setStretchFactor(1, 1)
        self._splitter.setSizes([280, 760, 320])
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start)
        self._pages.addWidget(self._splitter)
        whole = column(self.banner, self._pages)
        whole.setSpacing(0)
        whole.setStretch(1, 1)
        self.setCentralWidget(boxed(whole))
        self.setStatusBar(self.status)
        self.resize(
            QSize(1366, 800).boundedTo(self.screen().availableSize().expandedTo(QSize(1200, 700)))
        )

    def _restore_layout(self) -> None:
        saved = self.session.preferences
        self.restoreGeometry(QByteArray.fromBase64(saved.geometry.encode()))
        self._splitter.restoreState(QByteArray.fromBase64(saved.splitter.encode()))

    def _follow(self) -> None:
        self._pages.setCurrentWidget(self._splitter if self.session.study else self.start)
        (self.stage.pane.picture if self.session.study else self.start).setFocus()
        self.transport.reset_levels()
        self._enable()

    def _enable(self) -> None:
        clip = self.session.clip
        met = {
            Needs.NOTHING: True,
            Needs.STUDY: self.session.study is not None,
            Needs.CLIP: clip is not None,
            Needs.SWEEP: clip is not None and clip.exam == Exam.ONSD,
            Needs.NO_SWEEP: clip is not None and clip.exam != Exam.ONSD,
        }
        for action, command in self._commands.items():
            enabled = met[command.needs] and (not command.when or command.when(self.parts))
            action.setEnabled(bool(enabled))


def _text(state: QByteArray) -> str:
    return state.toBase64().toStdString()
