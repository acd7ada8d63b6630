"""Shows a picture or a movie's frame as it will be exported."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QWidget

from echoview.arrays import Picture
from echoview.export.pictures import Annotator
from echoview.gui.widgets import column, label, to_pixmap
from echoview.gui.work.lane import Job, Lane
from echoview.review.item import Item


class PreviewDialog(QDialog):
    def __init__(self, item: Item, index: int, lane: Lane, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export preview")
        self._item, self._index, self._lane = item, index, lane
        self.preview = label()
        self.preview.setFixedSize(640, 460)
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.deidentify = QCheckBox("&De-identify: mask all outside the scan field")
        caution = label(
            "Text that lies on the scan itself is not removed. Check the picture before you "
            "share it.",
            "muted",
        )
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Save | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(self.preview, self.deidentify, caution, buttons, margin=14))
        self.deidentify.toggled.connect(self._render)
        self._job = Job(lane)
        self.finished.connect(lambda: self._job.cancel())
        self._render()

    def _render(self) -> None:
        item, index, deidentify = self._item, self._index, self.deidentify.isChecked()
        self._job.cancel()
        self.preview.clear()
        self._job = self._lane.submit(
            lambda _: Annotator(item, deidentify=deidentify).frame(index),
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
