"""Makes the commands into Qt's actions and menus, and keeps them enabled when they can be used."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPoint
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from echoview.analysis import Exam
from echoview.gui.command import Command, Needs
from echoview.gui.commands import MENUS
from echoview.gui.parts import Parts


class Menus:
    def __init__(self, bar: QMenuBar, run: Callable[[Command], object]) -> None:
        self._window, self._run = bar.window(), run
        self.actions: dict[str, QAction] = {}  # by the name of their command
        self._commands: dict[QAction, Command] = {}
        self.by_title = {title: bar.addMenu(title) for title in MENUS}
        for title, menu in self.by_title.items():
            for command in MENUS[title]:
                if command:
                    menu.addAction(self._action(command))
                else:
                    menu.addSeparator()

    def enable(self, parts: Parts) -> None:
        sweeps = {clip.exam == Exam.ONSD for clip in parts.session.clips}
        met = {
            Needs.NOTHING: True,
            Needs.STUDY: parts.session.study is not None,
            Needs.CLIP: bool(sweeps),
            Needs.SWEEP: sweeps == {True},
            Needs.NO_SWEEP: sweeps == {False},
        }
        for action, command in self._commands.items():
            enabled = met[command.needs] and (not command.when or command.when(parts))
            action.setEnabled(bool(enabled))
            if command.checked:
                action.setChecked(command.checked(parts))

    def pop_up(self, groups: Sequence[Sequence[str]], at: QPoint) -> None:
        """Commands and whole menus, by name. What cannot be used is left out."""
        menu = QMenu(self._window)
        menu.aboutToHide.connect(menu.deleteLater)
        for group in groups:
            menu.addSeparator()
            for name in group:
                if name not in self.by_title:
                    if self.actions[name].isEnabled():
                        menu.addAction(self.actions[name])
                elif self._suits_clip(inner := self.by_title[name]):
                    menu.addAction(inner.menuAction())  # addMenu would give it away
        menu.popup(at)

    def _suits_clip(self, menu: QMenu) -> bool:
        own = (action for action in menu.actions() if action in self._commands)
        return any(each.isEnabled() and self._commands[each].needs != Needs.STUDY for each in own)

    def _action(self, command: Command) -> QAction:
        self.actions[command.name] = action = QAction(command.text, self._window)
        keys = command.keys
        action.setShortcuts(
            QKeySequence.keyBindings(keys)
            if isinstance(keys, QKeySequence.StandardKey)
            else list(map(QKeySequence, keys))
        )
        action.setCheckable(command.checked is not None)
        action.setAutoRepeat(command.repeats)
        action.triggered.connect(lambda: self._run(command))
        self._commands[action] = command
        return action
