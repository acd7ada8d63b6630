"""Progress and notes go to standard error, from the first process only."""

import os
from collections.abc import Iterable
from typing import TypeVar

from rich.console import Console
from rich.progress import track

T = TypeVar("T")
_CONSOLE = Console(
    stderr=True,
    markup=False,
    highlight=False,
    soft_wrap=True,
    quiet=os.environ.get("RANK", "0") != "0",
)


def say(message: str) -> None:
    _CONSOLE.print(message)


def tracked(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    return track(
        items,
        description,
        total,
        console=_CONSOLE,
        transient=True,
        disable=not _CONSOLE.is_terminal,
    )
