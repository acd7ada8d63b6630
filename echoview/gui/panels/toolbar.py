"""The commands that a study's work goes through, from opening it to its report."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QIcon, QKeySequence
from PySide6.QtWidgets import QToolBar

from echoview.paths import RESOURCES

_GROUPS = (  # by command, which names its icon too
    {"folder": "Open", "list": "Studies"},
    {"grid": "Grid", "settle": "Settle by view", "compare": "Compare"},
    {"measure": "Measure"},
    {"report": "Report"},
)


class Toolbar(QToolBar):
    def __init__(self, actions: Mapping[str, QAction]) -> None:
        super().__init__("Tools", movable=False, iconSize=QSize(18, 18))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggleViewAction().setVisible(False)  # or a right click could hide it for good
        for group in _GROUPS:
            if self.actions():
                self.addSeparator()
            for name, text in group.items():
                action = actions[name]
                keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
                action.setToolTip(f"{action.text()} ({keys})".removesuffix(" ()"))
                action.setIcon(QIcon(str(RESOURCES / "icons" / f"{name}.svg")))
                action.setIconText(text)
                action.setIconVisibleInMenu(False)
                self.addAction(action)
