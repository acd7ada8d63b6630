"""The commands for a live scanner."""

from echoview.gui.command import Menu

MENU: Menu = []
