"""The commands that reach a PACS."""

from typing import TYPE_CHECKING

from echoview.gui.command import Menu, always, of_study
from echoview.gui.parts import Parts

if TYPE_CHECKING:
    from echoview.gui.pacs.exchange import Exchange


def exchange(parts: Parts) -> "Exchange":
    from echoview.gui.pacs.exchange import Exchange

    return parts.of(Exchange)


MENU: Menu = [
    always("find", "Find in a PACS…", ["Ctrl+F"], lambda p: exchange(p).find()),
    of_study("send", "Send the final report", ["Ctrl+T"], lambda p: exchange(p).send()),
    always("queue", "Sending queue…", ["Ctrl+Shift+T"], lambda p: exchange(p).show_queue()),
    None,
    always("nodes", "Nodes and receiving…", ["F6"], lambda p: exchange(p).set_up()),
]


def attach(parts: Parts) -> None:
    """Called once, as the window is made."""
    parts.session.mirror.after(lambda: exchange(parts))
