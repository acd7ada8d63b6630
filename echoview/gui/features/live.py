"""The commands for a live scanner."""

from echoview.gui.command import Menu, always
from echoview.gui.parts import Parts


def _scan(parts: Parts) -> None:
    from echoview.gui.live.launcher import Launcher

    parts.of(Launcher).ask()


MENU: Menu = [always("live", "Scan live…", ["F9", "Ctrl+Shift+L"], _scan)]
