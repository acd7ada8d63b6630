"""Turns a key or a gesture on the selected clip into a decision."""

import math
import uuid
from dataclasses import replace

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QInputDialog

from echoview.analysis import Exam
from echoview.gui.session import Session
from echoview.gui.viewer.calipers import CaliperEditor, Tool
from echoview.gui.viewer.stage import Stage
from echoview.gui.widgets import open_dialog
from echoview.gui.work.player import Player
from echoview.onsd.calipers import Calipers
from echoview.review.decisions import BORDERS, PLANES, Measurement
from echoview.review.item import Item, proposed, sheath_name


class Reviewer(QObject):
    """Its methods are called only while a clip is selected."""

    def __init__(self, session: Session, stage: Stage) -> None:
        super().__init__(stage)
        self._session, self._stage = session, stage
        for pane in stage.panes:
            pane.picture.calipers.drawn.connect(self._add)
            pane.picture.calipers.moved.connect(self._put)

    @property
    def item(self) -> Item:
        assert self._session.item
        return self._session.item

    @property
    def player(self) -> Player:
        return self._stage.pane.player

    @property
    def calipers(self) -> CaliperEditor:
        return self._stage.pane.picture.calipers

    def confirm(self) -> None:
        item = self.item
        if self.calipers.tool:
            self.calipers.place()
        elif item.exam == Exam.ONSD:
            self._confirm_sheath(item)
        elif item.exam == Exam.OTHER:
            self._session.set(exam=Exam.OTHER.value)
        elif code := item.review.view or (item.view_result and item.view_result.code):
            self.name_view(code)

    def name_view(self, code: str) -> None:
        self._session.set(view=code, exam="echo" if self.item.review.exam else "")

    def go_to_best(self) -> None:
        if self.item.best_frame is None:
            self._session.hint.emit("This sweep has no measurable frame.")
        else:
            self.player.seek(self.item.best_frame)

    def go_to_candidate(self, rank: int) -> None:
        frames = self.item.onsd_result.candidates if self.item.onsd_result else ()
        if rank <= len(frames):
            self.player.seek(frames[rank - 1])

    def choose_best(self) -> None:
        self.player.pause()
        self._session.set(
            best_frame=self.player.index, key_frames=self.item.review.key_frames or None
        )
        self.propose()

    def toggle_key_frames(self, frames: range) -> None:
        self.player.pause()
        marked = set(self.item.review.key_frames or ())
        marked = marked - set(frames) if marked >= set(frames) else marked | set(frames)
        self._session.set(key_frames=tuple(sorted(marked)) or None)

    def next_plane(self) -> None:
        self._session.set(plane=PLANES[(PLANES.index(self.item.review.plane) + 1) % len(PLANES)])

    def propose(self) -> None:
        self.player.pause()
        item, index = self.item, self.player.index
        name = sheath_name(index)

        def place(found: Calipers | None) -> None:
            if not found:
                self._session.hint.emit(
                    "The sheath's borders are unclear in this frame, so nothing is proposed. O "
                    "draws them."
                )
                return
            proposal = proposed(found, index)
            self._session.decide(
                lambda review: review.with_measurement(
                    name, review.measurements.get(name, proposal)
                ),
                key=item.key,
            )

        if name not in item.measurements:
            self._session.analyst.propose(item, index, place)

    def arm(self, tool: Tool) -> None:
        if tool == Tool.SCALE and self.item.clip.regions:
            self._session.hint.emit("This clip has its own scale.")
            return
        self.player.pause()
        self.calipers.arm(tool)
        self._session.hint.emit(tool.value)

    def remove(self) -> None:
        if not self.calipers.held:
            return
        name, result = self.calipers.held[0], self.item.onsd_result
        dismissed = self.item.review.proposal_dismissed or bool(
            result and name == sheath_name(result.best_frame)
        )
        self._session.decide(
            lambda review: replace(
                review.with_measurement(name, None), proposal_dismissed=dismissed
            )
        )

    def switch_border(self) -> None:
        name = sheath_name(self.player.index)
        if sheath := self.item.measurements.get(name):
            border = "inner" if sheath.border == "outer" else "outer"
            self._put(name, replace(sheath, border=border))
            self._session.hint.emit(
                f"This value is now recorded as {BORDERS[border]}. Put the calipers there."
            )

    def _confirm_sheath(self, item: Item) -> None:
        """Only what is on screen can be confirmed, so the first Enter may only go there."""
        name = sheath_name(self.player.index)
        waiting = [each.frame for each in item.measurements.values() if not each.confirmed]
        if name in item.measurements and not self.player.playing:
            self._put(name, replace(item.measurements[name], confirmed=True))
        elif waiting:
            self.player.seek(waiting[0])
            self._session.hint.emit("Check the calipers. Enter confirms them.")
        elif (
            item.onsd_result
            and item.best_frame is None
            and not item.measurements
            and not item.review.key_frames
        ):
            self._session.set(key_frames=())
        else:
            self._session.hint.emit(
                "This frame has no calipers. M proposes them, and O draws them."
            )

    def _put(self, name: str, measurement: Measurement) -> None:
        self._session.decide(lambda review: review.with_measurement(name, measurement))

    def _add(self, tool: Tool, line: Measurement) -> None:
        self._session.hint.emit("")
        if tool == Tool.SCALE:
            self._ask_length(self.item, line)
            return
        name = sheath_name(line.frame) if tool == Tool.SHEATH else uuid.uuid4().hex
        # A sheath's value counts only after Enter, since a line may have been placed blindly.
        self._put(name, replace(line, confirmed=tool != Tool.SHEATH))
        self.calipers.held = (name, "end")

    def _ask_length(self, item: Item, line: Measurement) -> None:
        across_px = math.hypot(
            line.end[0] - line.start[0], (line.end[1] - line.start[1]) * item.clip.pixel_aspect
        )
        dialog = QInputDialog(self._stage)
        dialog.setWindowTitle("Set the scale")
        dialog.setLabelText("The length of that line in millimetres:")
        dialog.setDoubleRange(0.1, 1000)
        dialog.setDoubleDecimals(1)
        dialog.setDoubleValue(10)
        dialog.doubleValueSelected.connect(
            lambda mm: self._session.decide(
                lambda review: replace(review, mm_per_px=mm / across_px), key=item.key
            )
        )
        open_dialog(dialog)
