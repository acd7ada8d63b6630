"""What a command can reach, so that the commands need not know the window."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, cast

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QMenu

from echoview.gui.panels.banner import Banner
from echoview.gui.panels.clip_list import ClipList
from echoview.gui.panels.inspector import Inspector
from echoview.gui.reviewer import Reviewer
from echoview.gui.state.session import Session
from echoview.gui.viewer.stage import Stage
from echoview.gui.viewer.transport import Transport
from echoview.gui.widgets import TEXT_FIELDS, open_dialog
from echoview.gui.work.player import Player

if TYPE_CHECKING:
    from echoview.gui.exporter import Exporter
    from echoview.gui.organiser import Organiser

T = TypeVar("T")


@dataclass(frozen=True)
class Parts:
    window: QMainWindow
    actions: Mapping[str, QAction]  # by the name of their command
    menus: Mapping[str, QMenu]  # by their title
    session: Session
    reviewer: Reviewer
    stage: Stage
    transport: Transport
    clips: ClipList
    inspector: Inspector
    banner: Banner
    _made: dict[object, Any] = field(default_factory=dict)

    def of(self, kind: Callable[["Parts"], T]) -> T:
        """The window's one part of this kind, made when it is first asked for."""
        if kind not in self._made:
            self._made[kind] = kind(self)
        return cast(T, self._made[kind])

    @cached_property
    def organiser(self) -> "Organiser":
        from echoview.gui.organiser import Organiser

        return Organiser(self.session, self.window)

    @cached_property
    def exporter(self) -> "Exporter":
        from echoview.gui.exporter import Exporter

        return Exporter(self.session, self.window)

    @property
    def player(self) -> Player:
        return self.stage.pane.player

    def export_picture(self, suffix: str) -> None:
        self.exporter.picture(self.player.index, suffix)

    def compare(self) -> None:
        """The selected clips, if there are several."""
        clips = self.session.clips
        self.clips.show_list()
        if len(clips) > 1:
            self.session.select_clip(clips[0].id)
            self.stage.set_side_by_side(clips)
        else:
            self.stage.split_further()

    def compare_earlier(self) -> None:
        self.clips.show_list()
        if not self.stage.show_earlier():
            self.session.hint.emit("This patient has no earlier study with this view or eye.")

    def show_keys(self) -> None:
        from echoview.gui.dialogs.keys import KeysDialog

        open_dialog(KeysDialog(self.menus, self.window))

    def escape(self) -> None:
        calipers = self.stage.pane.picture.calipers
        typing = isinstance(self.window.focusWidget(), TEXT_FIELDS)
        if not (calipers.tool or calipers.draft or typing):
            self.banner.dismiss()
        calipers.arm(None)
        self.session.hint.emit("")
        if self.session.study:
            self.stage.pane.picture.setFocus()
