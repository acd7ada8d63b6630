"""The commands that reach a PACS."""

from echoview.gui.command import Menu
from echoview.gui.parts import Parts

MENU: Menu = []


def attach(parts: Parts) -> None:
    """Called once, as the window is made."""
