"""Turns what is drawn on the selected clip into measurements."""

import math
import uuid
from dataclasses import replace

from PySide6.QtWidgets import QInputDialog

from echoview.gui.clip_actor import ClipActor
from echoview.gui.parts import Parts
from echoview.gui.viewer.calipers import Tool
from echoview.gui.widgets import open_dialog
from echoview.review.clip import ReviewedClip
from echoview.review.decisions import Measurement, sheath_key


class Measurer(ClipActor):
    def __init__(self, parts: Parts) -> None:
        super().__init__(parts.session, parts.stage)
        for pane in parts.stage.panes:
            pane.picture.calipers.drawn.connect(self._add)
            pane.picture.calipers.moved.connect(self._put)

    def finish(self) -> bool:
        """Enter. False when no tool is in hand, and the key is for something else."""
        if armed := self.calipers.tool is not None:
            self.calipers.place()
        return armed

    def arm(self, tool: Tool) -> None:
        if tool == Tool.SCALE and self.clip.media.regions:
            self._session.hint.emit("This clip has its own scale.")
            return
        if self._is_on_screen():
            self.player.pause()
            self.calipers.arm(tool)
            self._session.hint.emit(tool.value)

    def remove(self) -> None:
        if not self.calipers.held:
            return
        key, result = self.calipers.held[0], self.clip.onsd_result
        dismissed = self.clip.review.proposal_dismissed or bool(
            result and key == sheath_key(result.best_frame)
        )
        self._session.decide(
            lambda review: replace(
                review.with_measurement(key, None), proposal_dismissed=dismissed
            ),
            self.clip.id,
        )

    def _add(self, tool: Tool, line: Measurement) -> None:
        self._session.hint.emit("")
        if tool == Tool.SCALE:
            self._ask_length(self.clip, line)
            return
        key = sheath_key(line.frame) if tool == Tool.SHEATH else uuid.uuid4().hex
        # A sheath's value counts only after Enter, since a line may have been placed blindly.
        self._put(key, replace(line, confirmed=tool != Tool.SHEATH))
        self.calipers.held = (key, 1)

    def _ask_length(self, clip: ReviewedClip, line: Measurement) -> None:
        across_px = math.hypot(
            line.end[0] - line.start[0], (line.end[1] - line.start[1]) * clip.media.pixel_aspect
        )
        dialog = QInputDialog(self._stage)
        dialog.setWindowTitle("Set the scale")
        dialog.setLabelText("The length of that line in millimetres:")
        dialog.setDoubleRange(0.1, 1000)
        dialog.setDoubleDecimals(1)
        dialog.setDoubleValue(10)
        dialog.doubleValueSelected.connect(
            lambda mm: self._session.decide(
                lambda review: replace(review, mm_per_px=mm / across_px), clip.id
            )
        )
        open_dialog(dialog)
