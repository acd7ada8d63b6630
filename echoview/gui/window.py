"""The main window, which only wires its parts together."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QLockFile, QSize, Qt
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMenu, QSplitter, QStackedWidget

from echoview.analysis import Exam
from echoview.gui import commands
from echoview.gui.commands import Command, Needs
from echoview.gui.exporter import Exporter
from echoview.gui.panels.banner import Banner
from echoview.gui.panels.clip_list import ClipList
from echoview.gui.panels.inspector import Inspector
from echoview.gui.panels.status import StatusLine
from echoview.gui.panels.welcome import Welcome
from echoview.gui.reviewer import Reviewer
from echoview.gui.session import Session
from echoview.gui.viewer.stage import Stage
from echoview.gui.viewer.transport import Transport
from echoview.gui.widgets import boxed, column, message
from echoview.gui.work.lane import Lane

_RECENT = 10


class Window(QMainWindow):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.setWindowTitle("EchoView")
        self.setAcceptDrops(True)
        self.session = session = Session(folder, self)
        self.stage, self.clips, self.banner = Stage(session), ClipList(session), Banner()
        self.transport, self.reviewer, self.exporter = (
            Transport(self.stage),
            Reviewer(session, self.stage),
            Exporter(session, self),
        )
        self.commands: dict[str, QAction] = {}
        self.menu_actions: dict[str, list[QAction]] = {}
        self._build_menus()
        self.transport.attach(self.commands)
        self.inspector, self.status = Inspector(session, self.commands), StatusLine(session)
        self._lay_out()
        self._may_lose_changes = False
        session.problem.connect(self.banner.add)
        session.selected.connect(self._follow)
        session.changed.connect(self._enable)
        for lane in self.findChildren(Lane):
            lane.crashed.connect(self.show_fault)
        self._follow()
        session.check_store()
        self._lock = QLockFile(str(folder / "window.lock"))
        self._lock.setStaleLockTime(0)
        if not self._lock.tryLock(0) and self._lock.error() == QLockFile.LockError.LockFailedError:
            self.banner.add(
                "EchoView is open in another window too. Both save. If both change the same "
                "thing, the later change stands."
            )

    def choose_files(self) -> None:
        self.session.open(
            [Path(name) for name in QFileDialog.getOpenFileNames(self, "Open clips")[0]]
        )

    def choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Open a folder"):
            self.session.open([Path(folder)])

    def escape(self) -> None:
        calipers = self.stage.pane.picture.calipers
        if not calipers.tool and not calipers.draft and not self.inspector.note.hasFocus():
            self.banner.dismiss()
        calipers.arm(None)
        self.session.hint.emit("")
        self.stage.pane.picture.setFocus()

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
        self.session.store.write({})
        if self.session.store.unsaved and not self._may_lose_changes:
            event.ignore()
            message(
                self,
                f"{self.session.store.notice}\n\nQuit and lose them?",
                verb="Quit",
                then=self._quit_anyway,
            )
            return
        self.session.prefer(
            geometry=_text(self.saveGeometry()), splitter=_text(self._splitter.saveState())
        )
        self.shut()

    def shut(self) -> None:
        """Stop all work and wait for the threads."""
        self.session.close()
        self.stage.shut()
        for lane in self.findChildren(Lane):
            lane.close()
        self._lock.unlock()

    def _quit_anyway(self) -> None:
        self._may_lose_changes = True
        self.close()

    def _build_menus(self) -> None:
        self._needs: dict[QAction, Needs] = {}
        for title, listed in commands.menus(self).items():
            menu = self.menuBar().addMenu(title)
            self.menu_actions[title] = [self._action(command) for command in listed]
            menu.addActions(self.menu_actions[title])
            if self.commands["report"] in self.menu_actions[title]:
                self.recent = QMenu("Recent studies", menu)
                self.recent.aboutToShow.connect(self._list_recent)
                menu.insertMenu(self.commands["demo"], self.recent)
                for name in ("report", "close"):
                    menu.insertSeparator(self.commands[name])

    def _action(self, command: Command) -> QAction:
        self.commands[command.name] = action = QAction(command.text, self)
        keys = command.keys
        action.setShortcuts(
            QKeySequence.keyBindings(keys)
            if isinstance(keys, QKeySequence.StandardKey)
            else list(map(QKeySequence, keys))
        )
        action.triggered.connect(lambda: command.run())
        self._needs[action] = command.needs
        return action

    def _list_recent(self) -> None:
        self.recent.clear()
        for study in self.session.workspace.stored_studies()[:_RECENT]:
            self.recent.addAction(
                study.title[:100].replace("&", "&&"),
                partial(self.session.open, list(map(Path, study.paths))),
            )

    def _lay_out(self) -> None:
        middle = column(self.stage, self.transport)
        middle.setSpacing(0)
        middle.setStretch(0, 1)
        self._splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        for part in (self.clips, boxed(middle), self.inspector):
            self._splitter.addWidget(part)
        self._splitter.setStretchFactor(1, 1)
        self._splitter.setSizes([280, 760, 320])
        self._pages = QStackedWidget()
        self._pages.addWidget(Welcome(self.commands))
        self._pages.addWidget(self._splitter)
        whole = column(self.banner, self._pages)
        whole.setSpacing(0)
        whole.setStretch(1, 1)
        self.setCentralWidget(boxed(whole))
        self.setStatusBar(self.status)
        self.resize(
            QSize(1366, 800).boundedTo(self.screen().availableSize().expandedTo(QSize(1200, 700)))
        )
        self.restoreGeometry(QByteArray.fromBase64(self.session.preferences.geometry.encode()))
        self._splitter.restoreState(
            QByteArray.fromBase64(self.session.preferences.splitter.encode())
        )

    def _follow(self) -> None:
        self._pages.setCurrentIndex(bool(self.session.key))
        self.stage.pane.picture.setFocus()
        self.transport.reset_levels()
        self._enable()

    def _enable(self) -> None:
        item = self.session.item
        met = {
            Needs.NOTHING,
            *(
                [Needs.CLIP, Needs.SWEEP if item.exam == Exam.ONSD else Needs.NO_SWEEP]
                if item
                else []
            ),
        }
        for action, needs in self._needs.items():
            action.setEnabled(needs in met)


def _text(state: QByteArray) -> str:
    return state.toBase64().toStdString()
