"""The rows of the clip list and the tiles of the grid: which there are, and in what order."""

from html import escape
from itertools import groupby
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, QPersistentModelIndex, Qt

from echoview.review.browsing import by_view, passes
from echoview.review.captions import finding, title
from echoview.review.clip import ReviewedClip
from echoview.review.study import Study

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


class ClipRows(QAbstractListModel):
    """A row that has passed the filter stays until the filter changes, so that nothing jumps."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.ids: list[str] = []
        self.numbers: dict[str, int] = {}  # from 1, in the whole study's order of acquisition
        self.wanted, self.grouped = "all", False
        self._clips: dict[str, ReviewedClip] = {}
        self._groups: list[range] = []

    def clip(self, row: int) -> ReviewedClip:
        return self._clips[self.ids[row]]

    def group(self, row: int) -> range:
        """The rows that share this one's heading."""
        return next((each for each in self._groups if row in each), range(row, row + 1))

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.ids)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        clip = self.clip(index.row())
        words = ", ".join(filter(None, [f"{self.numbers[clip.id]}: {title(clip)}", finding(clip)]))
        if role == Qt.ItemDataRole.DisplayRole:
            return words
        return f"<p>{escape(words)}<br>{escape(str(clip.media.path))}</p>"

    def refill(self, study: Study | None, wanted: str) -> None:
        self.wanted = wanted
        self.beginResetModel()
        self.ids = self._take(study, set())
        self.endResetModel()

    def follow(self, study: Study | None) -> None:
        """The same study, changed."""
        listed, before = set(self.ids), self._clips
        ids = self._take(study, listed)
        if [id for id in ids if id in listed] != self.ids:  # some have left, or changed places
            self.beginResetModel()
            self.ids = ids
            self.endResetModel()
            return
        for row, id in enumerate(ids):
            if id not in listed:
                self.beginInsertRows(_ROOT, row, row)
                self.ids.insert(row, id)
                self.endInsertRows()
        if ids and (self.grouped or list(before) != list(self._clips)):  # headings, or numbers
            self.dataChanged.emit(self.index(0), self.index(len(ids) - 1))
            return
        for row, id in enumerate(ids):
            if before.get(id) is not self._clips[id]:
                self.dataChanged.emit(self.index(row), self.index(row))

    def _take(self, study: Study | None, listed: set[str]) -> list[str]:
        self._clips = study.by_id if study else {}
        self.numbers = {id: number for number, id in enumerate(self._clips, 1)}
        shown = [
            clip for id, clip in self._clips.items() if id in listed or passes(clip, self.wanted)
        ]
        self._groups, start = [], 0
        if self.grouped:
            shown = by_view(shown)
            for _, group in groupby(shown, title):
                self._groups.append(range(start, start := start + len(list(group))))
        return [clip.id for clip in shown]
