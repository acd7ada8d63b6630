"""The rows of the clip list, and how one is drawn."""

from collections.abc import Callable
from html import escape
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from echoview.gui import theme
from echoview.gui.session import Session
from echoview.gui.work.thumbnails import Thumbnails
from echoview.review.item import Item, Status

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


def passes(item: Item, wanted: str) -> bool:
    return wanted in ("all", item.view, item.exam, item.status, "starred" * item.review.starred)


class ClipRows(QAbstractListModel):
    """A row that has passed the filter stays until the filter changes, so that nothing jumps."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.keys: list[str] = []
        self.wanted = "all"

    def item(self, row: int) -> Item:
        return self._session.workspace.items[self.keys[row]]

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.keys)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return f"{self.item(index.row()).title}, {self.item(index.row()).finding}"
        if role == Qt.ItemDataRole.ToolTipRole:
            return f"<p>{escape(str(self.item(index.row()).clip.path))}</p>"
        return None

    def refill(self) -> None:
        study = self._session.study
        self.beginResetModel()
        self.keys = [item.key for item in study.items if passes(item, self.wanted)] if study else []
        self.endResetModel()

    def admit(self, key: str) -> None:
        session = self._session
        owner = session.workspace.owners[key]
        if (
            owner == session.owner
            and key not in self.keys
            and passes(session.workspace.items[key], self.wanted)
        ):
            members = session.workspace.members(owner)
            row = len(set(members[: members.index(key)]).intersection(self.keys))
            self.beginInsertRows(_ROOT, row, row)
            self.keys.insert(row, key)
            self.endInsertRows()


class ClipPainter(QStyledItemDelegate):
    def __init__(self, item_at: Callable[[int], Item], thumbnails: Thumbnails) -> None:
        super().__init__(thumbnails)
        self._item_at, self._thumbnails = item_at, thumbnails

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(200, 67)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        item, box = self._item_at(index.row()), option.rect
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(box, QColor("#1d3a58"))
        frame = QRect(box.left() + 8, box.top() + 5, 76, 57)
        painter.fillRect(frame, QColor("black"))
        if thumbnail := self._thumbnails.get(item):
            fitted = QRect(frame.topLeft(), thumbnail.size() / 2)
            fitted.moveCenter(frame.center())
            painter.drawPixmap(fitted, thumbnail)
        kind = ["simulated"] * item.clip.simulated + ["still"] * (item.clip.frame_count == 1)
        lines = (
            ("★ " * item.review.starred + item.title, theme.TEXT, 13),
            (
                "✓ " * (item.status == Status.CONFIRMED) + item.finding,
                theme.STATUS_COLOURS[item.status],
                12,
            ),
            (" · ".join([*kind, item.clip.path.name]), theme.MUTED, 11),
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
