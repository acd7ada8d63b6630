"""What every part that acts on the selected clip starts from."""

from PySide6.QtCore import QObject

from echoview.gui.state.session import Session
from echoview.gui.viewer.calipers import CaliperEditor
from echoview.gui.viewer.stage import Stage
from echoview.gui.work.player import Player
from echoview.review.clip import ReviewedClip
from echoview.review.decisions import Measurement


class ClipActor(QObject):
    """Its methods are called only while a clip is selected."""

    def __init__(self, session: Session, stage: Stage) -> None:
        super().__init__(stage)
        self._session, self._stage = session, stage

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

    def _is_on_screen(self) -> bool:
        if self.clip.error:
            self._session.hint.emit("That needs the clip's picture. Locate its file first.")
        return not self.clip.error

    def _put(self, key: str, measurement: Measurement) -> None:
        self._session.decide(lambda review: review.with_measurement(key, measurement), self.clip.id)
