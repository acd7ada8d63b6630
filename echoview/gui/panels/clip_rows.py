"""The rows of the clip list, and how one is drawn."""

from html import escape
from typing import Any

from PySide6.QtCore import (
    QAbstractListModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QRect,
    QSize,
    Qt,
)
from PySide6.QtGui import QColor, QFont, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from echoview.gui import theme
from echoview.gui.widgets import thumbnail
from echoview.review.captions import finding, title
from echoview.review.clip import ReviewedClip, Status
from echoview.review.study import Study

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


def passes(clip: ReviewedClip, wanted: str) -> bool:
    if wanted == "all":
        return True
    return wanted in (clip.view, clip.exam, clip.status, "starred" * clip.review.starred)


class ClipRows(QAbstractListModel):
    """A row that has passed the filter stays until the filter changes, so that nothing jumps."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.ids: list[str] = []
        self._clips: dict[str, ReviewedClip] = {}
        self._wanted = "all"

    def clip(self, row: int) -> ReviewedClip:
        return self._clips[self.ids[row]]

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.ids)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return f"{title(self.clip(index.row()))}, {finding(self.clip(index.row()))}"
        if role == Qt.ItemDataRole.ToolTipRole:
            return f"<p>{escape(str(self.clip(index.row()).media.path))}</p>"
        return None

    def refill(self, study: Study | None, wanted: str) -> None:
        self.beginResetModel()
        self._clips, self._wanted = study.by_id if study else {}, wanted
        self.ids = [id for id, clip in self._clips.items() if passes(clip, wanted)]
        self.endResetModel()

    def follow(self, study: Study | None) -> None:
        """The same study, changed."""
        clips, listed = study.by_id if study else {}, set(self.ids)
        ids = [id for id, clip in clips.items() if id in listed or passes(clip, self._wanted)]
        if [id for id in ids if id in listed] != self.ids:  # some have left, or changed places
            self.beginResetModel()
            self._clips, self.ids = clips, ids
            self.endResetModel()
            return
        self._clips = clips
        for row, id in enumerate(ids):
            if id not in listed:
                self.beginInsertRows(_ROOT, row, row)
                self.ids.insert(row, id)
                self.endInsertRows()


class ClipPainter(QStyledItemDelegate):
    def __init__(self, rows: ClipRows) -> None:
        super().__init__(rows)
        self._rows = rows

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(200, 67)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        clip, box = self._rows.clip(index.row()), option.rect
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(box, QColor("#1d3a58"))
        frame = QRect(box.left() + 8, box.top() + 5, 76, 57)
        painter.fillRect(frame, QColor("black"))
        if picture := thumbnail(clip):
            fitted = QRect(frame.topLeft(), picture.size() / 2)
            fitted.moveCenter(frame.center())
            painter.drawPixmap(fitted, picture)
        still = clip.fingerprint and clip.media.frame_count == 1
        kind = {
            "no picture": clip.error and clip.fingerprint,
            "simulated": clip.media.simulated,
            "still": still,
        }
        lines = (
            ("★ " * clip.review.starred + title(clip), theme.TEXT, 13),
            (
                "✓ " * (clip.status == Status.CONFIRMED) + finding(clip),
                theme.STATUS_COLOURS[clip.status],
                12,
            ),
            (" · ".join([*filter(kind.get, kind), clip.media.path.name]), theme.MUTED, 11),
        )
        for number, (text, colour, size) in enumerate(lines):
            font = QFont(option.font)
            font.setPixelSize(size)
            painter.setFont(font)
            painter.setPen(QColor(colour))
            shown = painter.fontMetrics().elidedText(
                text, Qt.TextElideMode.ElideRight, box.width() - 98
            )
            painter.drawText(frame.right() + 9, box.top() + 20 + 18 * number, shown)
        painter.restore()
