"""Folders of simulated cases, which are drawn once and then kept."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from echoview.modelling.simulate.folders import Row, write_folder
from echoview.modelling.training.console import tracked
from echoview.runtime.interface import core_count


def simulated(folder: Path, write_case: Callable[[Path, int], Row], count: int) -> Path:
    """The folder appears only when it is whole. Several processes may ask for it at once."""
    if not folder.exists():
        draft = folder.with_name(f"{folder.name}.part{os.environ.get('RANK', '')}")
        rows = write_folder(draft, write_case, count, core_count())
        list(tracked(rows, f"Simulating {folder.name}", count))
        shutil.rmtree(draft) if folder.exists() else draft.rename(folder)
    return folder
