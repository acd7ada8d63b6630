"""The help page. It is made from the menus, so it cannot go out of date."""

from collections.abc import Mapping, Sequence
from html import escape

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QMenu, QTextBrowser, QWidget

from echoview import __version__
from echoview.gui import theme
from echoview.gui.widgets import column, label
from echoview.wording import NOTICE

_MOUSE = (
    "The wheel steps through frames, and Ctrl+wheel zooms. Drag the picture to pan, the "
    "timeline to scrub, or a caliper to move it."
)


class KeysDialog(QDialog):
    def __init__(self, menus: Mapping[str, QMenu], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"EchoView {__version__}: keys")
        tables = [_table(name, menu.actions()) for name, menu in menus.items()]
        self.page = QTextBrowser()
        self.page.setHtml(
            '<table width="100%"><tr>'
            + "".join(f"<td>{''.join(tables[start::3])}</td>" for start in range(3))
            + "</tr></table>"
        )
        self.setLayout(
            column(
                label(_MOUSE, wrap=True), self.page, label(NOTICE, "muted", wrap=True), margin=12
            )
        )
        self.resize(1120, 660)


def _table(name: str, actions: Sequence[QAction]) -> str:
    native = QKeySequence.SequenceFormat.NativeText
    rows = (
        f'<tr><td width="105" style="color: {theme.ACCENT}">'
        f"{escape(action.shortcut().toString(native))}</td><td>{escape(action.text())}</td></tr>"
        for action in actions
        if not action.shortcut().isEmpty()
    )
    return f"<h3>{name.replace('&', '')}</h3><table>{''.join(rows)}</table>"
