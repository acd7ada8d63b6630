"""How a clip is drawn: as a row of the list, or as a tile of the grid."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from echoview.gui import theme
from echoview.gui.panels.clip_rows import ClipRows, Index
from echoview.gui.widgets import thumbnail
from echoview.gui.work.previews import Previews
from echoview.media.regions import Mode
from echoview.review.captions import finding, titles
from echoview.review.clip import ReviewedClip, Status

CAPTION_PX = 17
_MARKS = {Status.CONFIRMED: "✓", Status.UNSURE: "?"}
_Align = Qt.AlignmentFlag


class RowPainter(QStyledItemDelegate):
    def __init__(self, rows: ClipRows) -> None:
        super().__init__(rows)
        self._rows = rows

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(200, 56)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        clip, box = self._rows.clip(index.row()), option.rect
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(box, QColor(theme.SELECTED))
        frame = QRect(box.left() + 8, box.top() + 3, 67, 50)
        _paint_picture(painter, frame, thumbnail(clip).toImage())
        _paint_badge(painter, frame, str(self._rows.numbers[clip.id]), theme.TEXT, _Align.AlignLeft)
        lines = (
            (["★ " * clip.review.starred + each for each in titles(clip)], theme.TEXT, 13),
            (["✓ " * (clip.status == Status.CONFIRMED) + finding(clip)], _colour(clip), 12),
            ([" · ".join([*_kinds(clip), clip.media.path.name])], theme.MUTED, 11),
        )
        for number, (wordings, colour, size) in enumerate(lines):
            line = QRect(frame.right() + 9, frame.top() + 17 * number, box.width() - 88, 17)
            _paint_text(painter, line, wordings, colour, size)
        painter.restore()


class TilePainter(QStyledItemDelegate):
    def __init__(self, rows: ClipRows, previews: Previews) -> None:
        super().__init__(rows)
        self._rows, self._previews = rows, previews
        self.size, self.columns = QSize(100, 90), 1

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self.size

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        clip, box = self._rows.clip(index.row()), option.rect
        painter.save()
        painter.setClipRect(box)
        self._paint_caption(painter, box, index.row())
        frame = box.adjusted(2, CAPTION_PX, -2, -3)
        _paint_picture(painter, frame, self._previews.picture(clip) or thumbnail(clip).toImage())
        number = f"{self._rows.numbers[clip.id]}{' ★' * clip.review.starred}"
        _paint_badge(painter, frame, number, theme.TEXT, _Align.AlignLeft)
        mark = "!" if clip.error else _MARKS.get(clip.status, "")
        _paint_badge(painter, frame, mark, _colour(clip), _Align.AlignRight)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setPen(QPen(QColor(theme.TEXT), 2))
            painter.drawRect(frame)
        painter.restore()

    def _paint_caption(self, painter: QPainter, box: QRect, row: int) -> None:
        """A group's heading runs over all its tiles in a line, and each paints its own part."""
        group, line_start = self._rows.group(row), row - row % self.columns
        run = range(max(group.start, line_start), min(group.stop, line_start + self.columns))
        left = box.left() - (row - run.start) * box.width()
        band = QRect(left + 2, box.top(), len(run) * box.width() - 4, CAPTION_PX)
        clips = [self._rows.clip(each) for each in group]
        clip = next((each for each in clips if not each.settled), clips[0])
        tint = QColor(_colour(clip))
        tint.setAlpha(40)
        painter.fillRect(band, tint)
        _paint_text(painter, band.adjusted(3, 0, -1, 0), titles(clip), _colour(clip), 11)


def _colour(clip: ReviewedClip) -> str:
    if not clip.settled and any(not each.confirmed for each in clip.measurements.values()):
        return theme.DOUBT
    nothing_to_decide = clip.settled and clip.status != Status.CONFIRMED
    return theme.MUTED if nothing_to_decide else theme.STATUS_COLOURS[clip.status]


def _kinds(clip: ReviewedClip) -> list[str]:
    if not clip.fingerprint:
        return []
    kinds = {
        "no picture": clip.error,
        "colour": clip.mode == Mode.COLOUR,
        "still": clip.media.frame_count == 1,
        "simulated": clip.media.simulated,
    }
    return list(filter(kinds.get, kinds))


def _paint_picture(painter: QPainter, frame: QRect, picture: QImage) -> None:
    painter.fillRect(frame, QColor("black"))
    fitted = QRect(frame)
    fitted.setSize(picture.size().scaled(frame.size(), Qt.AspectRatioMode.KeepAspectRatio))
    fitted.moveCenter(frame.center())
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(fitted, picture)


def _paint_badge(
    painter: QPainter, frame: QRect, text: str, colour: str, side: Qt.AlignmentFlag
) -> None:
    if text:
        _set_font(painter, 11)
        box = painter.boundingRect(frame.adjusted(3, 1, -3, 0), side | _Align.AlignTop, text)
        painter.fillRect(box.adjusted(-3, -1, 3, 0), QColor("black"))
        painter.setPen(QColor(colour))
        painter.drawText(box, _Align.AlignCenter, text)


def _paint_text(
    painter: QPainter, box: QRect, wordings: Sequence[str], colour: str, size: int
) -> None:
    """The first wording that fits, or else as much as fits of the last."""
    _set_font(painter, size)
    metrics = painter.fontMetrics()
    fitting = (text for text in wordings if metrics.horizontalAdvance(text) <= box.width())
    cut = metrics.elidedText(wordings[-1], Qt.TextElideMode.ElideRight, box.width())
    painter.setPen(QColor(colour))
    painter.drawText(box, _Align.AlignVCenter | Qt.TextFlag.TextSingleLine, next(fitting, cut))


def _set_font(painter: QPainter, size: int) -> None:
    font = painter.font()
    font.setPixelSize(size)
    painter.setFont(font)
