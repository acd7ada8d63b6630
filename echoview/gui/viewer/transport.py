"""The controls under the picture."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSlider, QWidget

from echoview.gui.viewer.stage import Stage
from echoview.gui.widgets import Choice, action_button, label, row

SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0)


class Transport(QWidget):
    def __init__(self, stage: Stage, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._stage = stage
        self._speed = Choice(
            {str(speed): f"{speed:g}\u00d7" for speed in SPEEDS},
            lambda speed: stage.set_speed(float(speed)),
        )
        self._speed.setFixedWidth(70)
        self._time = label(role="muted")
        self._time.setFixedWidth(50)
        self.brightness, self.contrast = self._slider("Brightness"), self._slider("Contrast")
        self._play = action_button(actions["play"], "Pause")
        self._play.setFixedWidth(64)
        levels = (
            label("Bright", "muted"),
            self.brightness,
            label("Contrast", "muted"),
            self.contrast,
        )
        self.setLayout(row(self._play, self._speed, self._time, None, *levels, margin=6))
        self._stage.moved.connect(self._refresh)

    def change_speed(self, steps: int) -> None:
        place = SPEEDS.index(self._stage.pane.player.speed) + steps
        self._stage.set_speed(SPEEDS[min(max(place, 0), len(SPEEDS) - 1)])

    def change_levels(self, brighter: int, harder: int) -> None:
        self.brightness.setValue(self.brightness.value() + brighter)
        self.contrast.setValue(self.contrast.value() + harder)

    def reset_levels(self) -> None:
        self.brightness.setValue(0)
        self.contrast.setValue(0)

    def _slider(self, name: str) -> QSlider:
        slider = QSlider(Qt.Orientation.Horizontal)
        slider.setRange(-10, 10)
        slider.setPageStep(1)
        slider.setAccessibleName(name)
        slider.setMaximumWidth(90)
        slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        slider.valueChanged.connect(
            lambda: self._stage.set_levels(self.brightness.value() / 10, self.contrast.value() / 10)
        )
        return slider

    def _refresh(self) -> None:
        player = self._stage.pane.player
        self._play.setText("Pause" if player.playing else "Play")
        self._speed.setEnabled(len(player.loop) > 1)
        self._speed.show_value(str(player.speed))
        self._time.setText(f"{player.time_s:.2f} s" if player.clip and player.clip.fps else "")
