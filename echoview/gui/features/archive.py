"""The commands that work on every open study, and the mask that their copies need."""

from typing import TYPE_CHECKING

from echoview.gui.command import Command, Menu, of_study
from echoview.gui.parts import Parts

if TYPE_CHECKING:
    from echoview.gui.sorter import Sorter


def _sorter(parts: Parts) -> "Sorter":
    from echoview.gui.sorter import Sorter

    return parts.of(Sorter)


MENU: Menu = [
    of_study("sort", "Sort into folders…", ["Ctrl+Shift+S"], lambda p: _sorter(p).sort()),
    Command(
        "mask", "Draw the de-identifying mask…", ["Ctrl+Shift+D"], lambda p: _sorter(p).draw_mask()
    ),
    of_study("labels", "Export labels for training…", ["Ctrl+L"], lambda p: p.exporter.labels()),
]
