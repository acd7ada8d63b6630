"""The program's entry point. Files to open go straight to the window, since loading the command
line's parser would take a fifth of its time to the first frame."""

import gc
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from echoview.cli.failures import failures_explained


def main() -> None:
    words = sys.argv[1:]
    if not (has_display() and are_only_paths(words)):
        from echoview.cli.main import main as command_line

        command_line()
        return
    gc.disable()  # importing makes no garbage, and the window has its own collector
    with failures_explained():
        from echoview.gui.app import run

        run(list(map(Path, words)), screenshot=None, with_demo=False)


def has_display() -> bool:
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return sys.platform != "linux" or any(map(os.environ.get, screens))


def are_only_paths(words: Sequence[str]) -> bool:
    """A folder may bear a command's name, and then the command is meant."""
    return all(os.path.exists(word) and not re.fullmatch(r"-.*|[a-z]+", word) for word in words)
