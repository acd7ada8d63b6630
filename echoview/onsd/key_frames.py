"""Key frames as text, such as `24-52;60`, counted from 0; and the labels made from them."""

import re
from collections.abc import Iterable
from itertools import groupby

import numpy as np

from echoview.arrays import Array
from echoview.media.limits import MAX_FRAMES

_SPAN = re.compile(r"([0-9]{1,9})(?:\.0)?(?:-([0-9]{1,9}))?")  # a spreadsheet may write 12 as 12.0


def format_key_frames(indices: Iterable[int]) -> str:
    runs = [
        [index for _, index in run]
        for _, run in groupby(enumerate(sorted(indices)), lambda pair: pair[1] - pair[0])
    ]
    return (
        ";".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs) or "none"
    )


def parse_key_frames(text: str) -> list[int]:
    if text.casefold() in ("", "none"):
        return []
    indices: set[int] = set()
    for part in filter(
        None, re.split(r"[;,\s]", re.sub(r"\s*[-\u2010-\u2015\u2212]\s*", "-", text))
    ):
        span = _SPAN.fullmatch(part)
        if not span or not int(span[1]) <= int(span[2] or span[1]) < MAX_FRAMES:
            raise ValueError(f"'{part}' is not a frame or a rising range such as 24-52")
        indices.update(range(int(span[1]), int(span[2] or span[1]) + 1))
    return sorted(indices)


def soft_labels(key_frames: list[int], frame_count: int, sigma: float) -> Array:
    """A Gaussian of the distance to the nearest key frame. A sigma of 0 gives hard labels."""
    if not key_frames:
        return np.zeros(frame_count, np.float32)
    distance = np.abs(np.arange(frame_count)[:, None] - key_frames).min(axis=1)
    return np.asarray(
        np.exp(-(distance**2) / (2 * sigma**2)) if sigma else distance == 0, np.float32
    )
