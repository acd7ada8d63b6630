"""Prints a page of HTML as a one-page PDF. Qt shapes every script and embeds its fonts."""

import sys
from collections.abc import Sequence
from functools import cache

from PySide6.QtCore import QBuffer, QCoreApplication, QMarginsF, QUrl
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFont,
    QGuiApplication,
    QImage,
    QPageLayout,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextDocument,
)

from echoview import __version__
from echoview.arrays import Picture


@cache
def start_qt() -> QCoreApplication:
    """Fonts need an application. On Linux it must not ask for a display."""
    platform = ["-platform", "offscreen"] if sys.platform == "linux" else []
    return QGuiApplication.instance() or QGuiApplication(["echoview", *platform])


def print_page(html: str, width: int, pictures: Sequence[Picture | QImage]) -> bytes:
    document, font = QTextDocument(), QFont()
    font.setPixelSize(11)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    font.setFeature(QFont.Tag("liga"), 0)  # or a search for "Griffin" misses "Griﬃn"
    document.setDefaultFont(font)
    document.setUseDesignMetrics(True)
    document.setDefaultStyleSheet("h1, p { margin: 0 } h3 { margin-top: 10px; margin-bottom: 2px }")
    for number, picture in enumerate(pictures):
        image = picture if isinstance(picture, QImage) else _image(picture)
        document.addResource(
            QTextDocument.ResourceType.ImageResource, QUrl(f"picture:{number}"), image
        )
    document.setHtml(html)
    document.setTextWidth(width)

    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setCreator(f"EchoView {__version__}")
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(14, 14, 14, 14), QPageLayout.Unit.Millimeter)
    context = QAbstractTextDocumentLayout.PaintContext()
    context.palette.setColor(QPalette.ColorRole.Text, QColor("black"))  # not the window's theme
    with QPainter(writer) as painter:
        zoom = min(
            writer.width() / document.size().width(), writer.height() / document.size().height()
        )
        painter.scale(zoom, zoom)
        document.documentLayout().draw(painter, context)
    return bytes(buffer.data().data())


def _image(picture: Picture) -> QImage:
    width, height, form = picture.shape[1], len(picture), QImage.Format.Format_RGB888
    return QImage(picture.data, width, height, picture.strides[0], form).copy()
