"""The commands that work on every open study."""

from echoview.gui.command import Menu, of_study

MENU: Menu = [
    of_study("labels", "Export labels for training…", ["Ctrl+L"], lambda p: p.exporter.labels()),
]
