"""An echo clip's probabilities, and the person's answer."""

from collections.abc import Mapping
from itertools import zip_longest

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QGridLayout, QProgressBar, QWidget

from echoview.echo.views import NAMES, view_name
from echoview.gui.widgets import Choice, action_button, column, label, row
from echoview.review.clip import ReviewedClip
from echoview.wording import percent

_SHOWN = 3


class ViewPanel(QWidget):
    decided = Signal(object)  # values, by the name of a review's field

    def __init__(self, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self.guesses = [
            (label(), QProgressBar(textVisible=False), label(role="muted")) for _ in range(_SHOWN)
        ]
        grid = QGridLayout()
        grid.setVerticalSpacing(4)
        for place, parts in enumerate(self.guesses):
            parts[1].setFixedWidth(56)
            parts[2].setFixedWidth(30)
            for side, part in enumerate(parts):
                grid.addWidget(part, place, side)
        options = {
            code: f"{name}  ({actions[code].shortcut().toString()})" for code, name in NAMES.items()
        }
        self.change = Choice(
            {"": "Not confirmed"} | options, lambda code: self.decided.emit({"view": code})
        )
        buttons = row(
            action_button(actions["confirm"], "Confirm", "primary"),
            action_button(actions["unsure"], "Next unsure"),
        )
        self.setLayout(
            column(
                label("THE MODEL", "heading"),
                grid,
                label("YOUR ANSWER", "heading"),
                self.change,
                buttons,
            )
        )

    def show_clip(self, clip: ReviewedClip) -> None:
        ranked = list(clip.view_result.probabilities.items())[:_SHOWN] if clip.view_result else []
        for (name, bar, share), guess in zip_longest(self.guesses, ranked):
            name.setText(view_name(guess[0]) if guess else "")
            bar.setValue(round(100 * guess[1]) if guess else 0)
            share.setText(percent(guess[1]) if guess else "")
        self.change.show_value(clip.review.view)
