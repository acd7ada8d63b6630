"""Frames become PNG, JPEG or MP4 files."""

import shutil
import tempfile
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import cv2

from echoview.arrays import Picture
from echoview.errors import ExportError


def encode_picture(picture: Picture, suffix: str = ".png", *, jpeg_quality: int = 90) -> bytes:
    options = [cv2.IMWRITE_JPEG_QUALITY, jpeg_quality] if suffix == ".jpg" else []
    return cv2.imencode(suffix, cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), options)[1].tobytes()


def write_video(path: Path, frames: Iterable[Picture], fps: float) -> None:
    pictures = iter(frames)
    first = next(pictures)
    # The codec needs even sides.
    below, beside = first.shape[0] % 2, first.shape[1] % 2
    size = (first.shape[1] + beside, first.shape[0] + below)
    # OpenCV opens only some names on Windows and hides write errors, so Python does the last step.
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "clip.mp4")
        writer = cv2.VideoWriter(str(draft), cv2.VideoWriter.fourcc(*"mp4v"), _writable(fps), size)
        if not writer.isOpened():
            raise ExportError(f"A video of {size[0]} x {size[1]} pixels cannot be written as MP4.")
        for picture in chain([first], pictures):
            even = cv2.copyMakeBorder(picture, 0, below, 0, beside, cv2.BORDER_REPLICATE)
            writer.write(cv2.cvtColor(even, cv2.COLOR_RGB2BGR))
        writer.release()
        shutil.copyfile(draft, path)


def _writable(fps: float) -> float:
    """OpenCV makes the rate a fraction over a power of ten; MPEG-4's numerator has 16 bits."""
    return next(round(fps, digits) for digits in (3, 2, 1, 0) if fps * 10**digits < 2**16 - 1)
