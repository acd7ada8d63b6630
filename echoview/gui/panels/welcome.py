"""What the start page shows while the catalogue is empty."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QFrame, QWidget

from echoview.gui.widgets import action_button, column, label, row
from echoview.wording import NOTICE


class Welcome(QWidget):
    def __init__(self, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        icon = label()
        icon.setPixmap(QApplication.windowIcon().pixmap(96))
        texts = (
            icon,
            label("Drop echo clips or optic nerve sweeps here", "hero"),
            label("DICOM, MP4, MOV, AVI, GIF, PNG or JPEG. Whole folders work too."),
        )
        notice = label(f"{NOTICE}\nNothing leaves this computer. F1 lists the keys.", "muted")
        for part in (*texts, notice):
            part.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = [
            action_button(actions["folder"], "Open a folder", "primary"),
            action_button(actions["files"], "Open files"),
            action_button(actions["demo"], "Try the demo"),
        ]
        frame, layout = (
            QFrame(),
            column(None, *texts, row(None, *buttons, None), None, notice, margin=24),
        )
        layout.setSpacing(16)
        frame.setObjectName("drop")
        frame.setLayout(layout)
        self.setLayout(column(frame, margin=32))
