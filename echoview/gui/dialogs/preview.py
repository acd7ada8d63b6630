"""Shows a picture or a movie's frame as it will be exported."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from echoview.arrays import Picture
from echoview.export.pictures import Annotator
from echoview.gui.widgets import column, dialog_buttons, label, to_pixmap
from echoview.gui.work.lane import Job, Lane
from echoview.review.clip import ReviewedClip


class PreviewDialog(QDialog):
    def __init__(self, clip: ReviewedClip, index: int, lane: Lane, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export preview")
        self._clip, self._index, self._lane = clip, index, lane
        self.preview = label()
        self.preview.setFixedSize(640, 460)
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.deidentify = QCheckBox("&De-identify: mask all outside the scan field")
        caution = label(
            "Text that lies on the scan itself is not removed. Check the picture before you "
            "share it.",
            "muted",
        )
        buttons = dialog_buttons(self, "Save")
        self.setLayout(column(self.preview, self.deidentify, caution, buttons, margin=14))
        self.deidentify.toggled.connect(self._render)
        self._job = Job(lane)
        self.finished.connect(lambda: self._job.cancel())
        self._render()

    def _render(self) -> None:
        clip, index, deidentify = self._clip, self._index, self.deidentify.isChecked()
        self._job.cancel()
        self.preview.clear()
        self._job = self._lane.submit(
            lambda _: Annotator(clip, deidentify=deidentify).frame(index),
            self._show,
            self.preview.setText,
        )

    def _show(self, picture: Picture) -> None:
        density = self.devicePixelRatioF()
        pixmap = to_pixmap(picture).scaled(
            self.preview.size() * density,
            Qt.AspectRatioMode.KeepAspectRatio,
            Qt.TransformationMode.SmoothTransformation,
        )
        pixmap.setDevicePixelRatio(density)
        self.preview.setPixmap(pixmap)
