"""A decoder for frames that need no open file."""

from collections.abc import Callable
from dataclasses import dataclass

from echoview.arrays import Picture


@dataclass(frozen=True)
class Lookup:
    picture_at: Callable[[int], Picture]

    def open(self) -> "Lookup":
        return self

    def read(self, index: int) -> Picture:
        return self.picture_at(index)

    def close(self) -> None:
        """Nothing stays open."""
