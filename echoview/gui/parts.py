"""What a command can reach, so that the commands need not know the window."""

from collections.abc import Callable
from dataclasses import dataclass

from echoview.gui.exporter import Exporter
from echoview.gui.organiser import Organiser
from echoview.gui.panels.banner import Banner
from echoview.gui.panels.clip_list import ClipList
from echoview.gui.panels.inspector import Inspector
from echoview.gui.reviewer import Reviewer
from echoview.gui.state.session import Session
from echoview.gui.viewer.stage import Stage
from echoview.gui.viewer.transport import Transport
from echoview.gui.work.player import Player


@dataclass(frozen=True)
class Parts:
    session: Session
    reviewer: Reviewer
    organiser: Organiser
    exporter: Exporter
    stage: Stage
    transport: Transport
    clips: ClipList
    inspector: Inspector
    banner: Banner
    show_keys: Callable[[], object]
    quit: Callable[[], object]

    @property
    def player(self) -> Player:
        return self.stage.pane.player

    def export_picture(self, suffix: str) -> None:
        self.exporter.picture(self.player.index, suffix)

    def compare_earlier(self) -> None:
        if not self.stage.show_earlier():
            self.session.hint.emit("This patient has no earlier study with this view or eye.")

    def escape(self) -> None:
        calipers = self.stage.pane.picture.calipers
        if not calipers.tool and not calipers.draft and not self.inspector.note.hasFocus():
            self.banner.dismiss()
        calipers.arm(None)
        self.session.hint.emit("")
        if self.session.study:
            self.stage.pane.picture.setFocus()
