"""Turns a key on the selected clips into a decision about their view."""

from echoview.analysis import Exam
from echoview.gui.clip_actor import ClipActor
from echoview.review.clip import Status


class Reviewer(ClipActor):
    def confirm(self) -> None:
        clip = self.clip
        if clip.exam == Exam.OTHER:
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
