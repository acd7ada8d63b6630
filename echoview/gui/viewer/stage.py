"""One, two or four panes. They play together; the selected clip's pane takes the keys."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from echoview.gui.session import Session
from echoview.gui.viewer.pane import Pane
from echoview.gui.viewer.picture import grey_map
from echoview.gui.work.lane import Lane
from echoview.media.cache import FrameCache


class Stage(QWidget):
    moved = Signal()  # the playhead, or whether it plays

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.frames = session, FrameCache()
        self.lane = Lane("frames", self)
        self.panes = [Pane(self.lane, self.frames) for _ in range(4)]
        self.pane, self.count = self.panes[0], 1
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(2)
        for place, pane in enumerate(self.panes):
            self._grid.addWidget(pane, *divmod(place, 2))
            pane.touched.connect(partial(self._touch, pane))
            pane.player.failed.connect(partial(self._fail, pane))
            pane.player.shown.connect(self.moved)
            pane.player.changed.connect(self.moved)
        session.selected.connect(self._follow)
        session.changed.connect(self._refresh)
        self.split(1)

    def split(self, count: int) -> None:
        """The selected clip comes first, then others of its view, then those that follow it."""
        self.count, self.pane = count, self.panes[0]
        item, study = self._session.item, self._session.study
        items = list(study.items) if study else []
        if item:
            start = items.index(item)
            items = sorted(
                items[start:] + items[:start], key=lambda other: other.title != item.title
            )
        for place, pane in enumerate(self.panes):
            pane.setVisible(place < count)
            pane.show_item(items[place] if place < min(count, len(items)) else None)
        self._grid.setColumnStretch(0, 1)
        self._grid.setColumnStretch(1, int(count > 1))
        self._mark()

    def toggle_play(self) -> None:
        playing = any(pane.player.playing for pane in self.panes)
        for pane in self.panes:
            (pane.player.pause if playing else pane.player.play)()

    def set_speed(self, speed: float) -> None:
        for pane in self.panes:
            pane.player.set_speed(speed)

    def set_levels(self, brightness: float, contrast: float) -> None:
        for pane in self.panes:
            pane.picture.set_grey_map(grey_map(brightness, contrast))

    def shut(self) -> None:
        for pane in self.panes:
            pane.player.pause()
        self.lane.close()
        self.frames.close()

    def _follow(self) -> None:
        session = self._session
        shown = {pane.item.key: pane for pane in self.panes if pane.item}
        if not session.key or any(
            session.workspace.owners.get(key) != session.owner for key in shown
        ):
            self.split(self.count)  # two patients never share the screen
            return
        self.pane = shown.get(session.key, self.pane)
        self.pane.show_item(session.item)
        self._mark()

    def _refresh(self, key: str) -> None:
        for pane in self.panes:
            if pane.item and pane.item.key == key:
                pane.show_item(self._session.workspace.items[key])

    def _mark(self) -> None:
        for pane in self.panes:
            pane.mark(chosen=self.count > 1 and pane is self.pane, among=self.count)
        self.moved.emit()

    def _touch(self, pane: Pane) -> None:
        if pane.item:
            self._session.select(pane.item.key)

    def _fail(self, pane: Pane, message: str) -> None:
        if pane.item:
            self._session.workspace.fail(pane.item.key, message)
            self._session.changed.emit(pane.item.key)
        self._session.problem.emit(message)
