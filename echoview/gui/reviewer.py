"""Turns a key or a gesture on the selected clip into a decision."""

import math
import uuid
from dataclasses import replace

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QInputDialog

from echoview.analysis import Exam
from echoview.gui.state.session import Session
from echoview.gui.viewer.calipers import CaliperEditor, Tool
from echoview.gui.viewer.stage import Stage
from echoview.gui.widgets import open_dialog
from echoview.gui.work.player import Player
from echoview.onsd.calipers import Calipers
from echoview.review.clip import ReviewedClip, Status, proposed
from echoview.review.decisions import BORDERS, PLANES, Measurement, Review, sheath_key


class Reviewer(QObject):
    """Its methods are called only while a clip is selected."""

    def __init__(self, session: Session, stage: Stage) -> None:
        super().__init__(stage)
        self._session, self._stage = session, stage
        for pane in stage.panes:
            pane.picture.calipers.drawn.connect(self._add)
            pane.picture.calipers.moved.connect(self._put)

    @property
    def clip(self) -> ReviewedClip:
        assert self._session.clip
        return self._session.clip

    @property
    def player(self) -> Player:
        return self._stage.pane.player

    @property
    def calipers(self) -> CaliperEditor:
        return self._stage.pane.picture.calipers

    def confirm(self) -> None:
        clip = self.clip
        if self.calipers.tool:
            self.calipers.place()
        elif clip.exam == Exam.ONSD:
            if self._is_on_screen():
                self._confirm_sheath(clip)
        elif clip.exam == Exam.OTHER:
            self._session.set(exam=Exam.OTHER.value)
        elif code := clip.review.view or (clip.view_result and clip.view_result.code):
            self.name_view(code)

    def name_view(self, code: str) -> None:
        self._session.set(view=code, exam="echo" if self.clip.review.exam else "")

    def toggle_star(self) -> None:
        self._session.set(starred=not self.clip.review.starred)

    def next_unsure(self) -> None:
        clips = self._session.study.clips if self._session.study else ()
        place = [clip.id for clip in clips].index(self.clip.id)
        for clip in clips[place + 1 :] + clips[:place]:
            if clip.status == Status.UNSURE:
                self._session.select_clip(clip.id)
                return
        self._session.hint.emit("No other clip of this study is unsure.")

    def go_to_best(self) -> None:
        if self.clip.best_frame is None:
            self._session.hint.emit("This sweep has no measurable frame.")
        else:
            self.player.seek(self.clip.best_frame)

    def go_to_candidate(self, rank: int) -> None:
        frames = self.clip.onsd_result.candidates if self.clip.onsd_result else ()
        if rank <= len(frames):
            self.player.seek(frames[rank - 1])

    def choose_best(self) -> None:
        self.player.pause()
        index = self.player.index
        if self._is_on_screen():
            self._session.decide(lambda review: review.with_best_frame(index), self.clip.id)
            self.propose()

    def reject(self) -> None:
        self._session.decide(Review.with_no_measurable_frame)

    def toggle_key_frame(self) -> None:
        self._toggle_key_frames({self.player.index})

    def toggle_key_loop(self) -> None:
        self._toggle_key_frames(set(self.player.loop))

    def next_plane(self) -> None:
        self._session.set(plane=PLANES[(PLANES.index(self.clip.review.plane) + 1) % len(PLANES)])

    def propose(self) -> None:
        self.player.pause()
        clip, index = self.clip, self.player.index
        key = sheath_key(index)

        def place(found: Calipers | None) -> None:
            if not found:
                self._session.hint.emit(
                    "The sheath's borders are unclear in this frame, so nothing is proposed. O "
                    "draws them."
                )
                return
            proposal = proposed(found, index)
            self._session.decide(
                lambda review: review.with_measurement(key, review.standing.get(key, proposal)),
                clip.id,
            )

        if key not in clip.measurements:
            self._session.analysis.propose(clip, index, place)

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

    def switch_border(self) -> None:
        key = sheath_key(self.player.index)
        if sheath := self.clip.measurements.get(key):
            border = "inner" if sheath.border == "outer" else "outer"
            self._put(key, replace(sheath, border=border))
            self._session.hint.emit(
                f"This value is now recorded as {BORDERS[border]}. Put the calipers there."
            )

    def _is_on_screen(self) -> bool:
        if self.clip.error:
            self._session.hint.emit("That needs the clip's picture. Locate its file first.")
        return not self.clip.error

    def _toggle_key_frames(self, frames: set[int]) -> None:
        """What is on screen says whether they are added, and the stored review says to what."""
        self.player.pause()
        adding = not frames <= set(self.clip.review.key_frames or ())

        def change(review: Review) -> Review:
            marked = set(review.key_frames or ())
            return review.with_key_frames(
                tuple(sorted(marked | frames if adding else marked - frames))
            )

        if self._is_on_screen():
            self._session.decide(change, self.clip.id)

    def _confirm_sheath(self, clip: ReviewedClip) -> None:
        """Only what is on screen can be confirmed, so the first Enter may only go there."""
        key = sheath_key(self.player.index)
        waiting = [each.frame for each in clip.measurements.values() if not each.confirmed]
        if key in clip.measurements and not self.player.playing:
            self._put(key, replace(clip.measurements[key], confirmed=True))
        elif waiting:
            self.player.seek(waiting[0])
            self._session.hint.emit("Check the calipers. Enter confirms them.")
        elif (
            clip.onsd_result
            and clip.best_frame is None
            and not clip.measurements
            and not clip.review.key_frames
        ):
            self.reject()
        else:
            self._session.hint.emit(
                "This frame has no calipers. M proposes them, and O draws them."
            )

    def _put(self, key: str, measurement: Measurement) -> None:
        self._session.decide(lambda review: review.with_measurement(key, measurement), self.clip.id)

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
