"""One clip playing: its headline, picture and timeline."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QSizePolicy, QWidget

from echoview.arrays import Picture
from echoview.gui import theme
from echoview.gui.viewer.picture import PictureView
from echoview.gui.viewer.timeline import Timeline
from echoview.gui.widgets import column, label, row
from echoview.gui.work.lane import Lane
from echoview.gui.work.player import Player
from echoview.media.cache import FrameCache
from echoview.review.captions import headline, when
from echoview.review.clip import ReviewedClip, Status


class Pane(QWidget):
    touched = Signal()

    def __init__(self, lane: Lane, frames: FrameCache) -> None:
        super().__init__()
        self.clip: ReviewedClip | None = None
        self.player, self.picture, self.timeline = (
            Player(lane, frames, self),
            PictureView(),
            Timeline(),
        )
        self.headline, self._simulated, self._counter = (
            label(role="title"),
            label("SIMULATED", "warning"),
            label(role="muted"),
        )
        self.headline.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        top = row(self.headline, self._simulated, self._counter, margin=6)
        top.setStretch(0, 1)
        self.earlier = label(role="earlier", wrap=True)
        layout = column(self.earlier, top, self.picture, self.timeline)
        layout.setSpacing(0)
        layout.setStretchFactor(self.picture, 1)
        self.setLayout(layout)
        self.setAutoFillBackground(True)
        self.player.shown.connect(self._show_frame)
        self.player.changed.connect(self._show_position)
        self.picture.pressed.connect(self.touched)
        self.picture.stepped.connect(self.player.step)
        self.timeline.sought.connect(self.player.seek)
        self.timeline.sought.connect(self.touched)

    def show_clip(self, clip: ReviewedClip | None, *, earlier: bool = False) -> None:
        """A clip of an earlier study is marked with its date, and cannot be changed."""
        self.picture.editable = not earlier
        self.earlier.setVisible(earlier)
        if clip and earlier:
            self.earlier.setText(f"EARLIER STUDY · {when(clip.recorded_at, clip.time_source)}")
        if clip is self.clip:
            return
        recovered = self.clip and self.clip.error and clip and not clip.error
        self.clip = clip
        self.picture.show_clip(clip)
        self.timeline.show_clip(clip)
        self._simulated.setVisible(bool(clip and clip.media.simulated))
        if recovered or self.player.clip is not (clip and clip.media):
            self.player.load(clip.media if clip else None)
            if earlier and clip and clip.confirmed_sheaths:
                self.player.seek(clip.key_picture)
        if clip and clip.error:
            self.player.pause()
        self._show_position()

    def mark(self, *, chosen: bool, among: int) -> None:
        self.timeline.setFixedHeight(72 if among > 2 else 104)
        self.headline.setStyleSheet("font-size: 12px" if among > 1 else "")
        _paint(self, QPalette.ColorRole.Window, "#1d3a58" if chosen else theme.PANEL)

    def _show_frame(self, index: int, picture: Picture) -> None:
        self.picture.show_frame(index, picture)
        self._show_position()

    def _show_position(self) -> None:
        clip, index = self.clip, self.picture.index or 0
        self.timeline.show_position(self.player.index, self.player.loop)
        self.headline.setText(headline(clip, index) if clip else "")
        self._counter.setText(
            f"{index + 1} / {clip.media.frame_count}" if clip and not clip.error else ""
        )
        if clip:
            status = clip.status
            if clip.view_result and status != Status.CONFIRMED:
                status = (
                    Status.SUGGESTED
                    if clip.view_result.segment_at(index).accepted
                    else Status.UNSURE
                )
            _paint(self.headline, QPalette.ColorRole.WindowText, theme.STATUS_COLOURS[status])


def _paint(widget: QWidget, role: QPalette.ColorRole, colour: str) -> None:
    palette = widget.palette()
    if palette.color(role) != QColor(colour):
        palette.setColor(role, QColor(colour))
        widget.setPalette(palette)
