"""Feeds a clip's frames to a model in batches."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from echoview.arrays import Picture
from echoview.media.clip import Clip

Progress = Callable[[float], None]  # told the share done; it may raise to cancel
Feed = Iterator[tuple[Sequence[int], list[Picture]]]


def unwatched(share: float) -> None:
    """A Progress for callers that show none."""


def batches(
    clip: Clip,
    indices: Sequence[int],
    crop: Callable[[Picture], Picture],
    size: int,
    progress: Progress,
) -> Feed:
    squares = map(crop, clip.frames(indices))
    for start in range(0, len(indices), size):
        progress(start / len(indices))
        yield indices[start : start + size], list(islice(squares, size))
