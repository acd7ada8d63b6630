"""The commands that hand a study over."""

from echoview.gui.command import Command, Menu, of_study
from echoview.gui.parts import Parts

MENU: Menu = [
    of_study("report", "Export the report…", ["Ctrl+E"], lambda p: p.exporter.report()),
    None,
    Command("png", "Export this frame as PNG…", ["Ctrl+P"], lambda p: p.export_picture(".png")),
    Command("mp4", "Export this clip as MP4…", ["Ctrl+M"], lambda p: p.export_picture(".mp4")),
]


def attach(parts: Parts) -> None:
    """Called once, as the window is made."""
