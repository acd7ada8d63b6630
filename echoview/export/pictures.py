"""Frames with their overlays, as PNG or MP4."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from echoview.arrays import Array, Picture
from echoview.media.clip import UNTIMED_FPS
from echoview.media.field import find_field
from echoview.media.writing import write_video
from echoview.review import captions
from echoview.review.clip import ReviewedClip
from echoview.review.decisions import Measurement
from echoview.runtime.feed import Progress, unwatched

_CONFIRMED, _PROPOSED, _TEXT = (80, 220, 160), (255, 190, 70), (235, 238, 242)
_LEAST_WIDTH = 640  # below this the text would not be legible
_FONT = cv2.FONT_HERSHEY_SIMPLEX
_SUBPIXEL_BITS = 4


class Annotator:
    """Gives square pixels, and puts its text on bands outside the picture."""

    def __init__(self, clip: ReviewedClip, *, deidentify: bool = False) -> None:
        self._clip, media = clip, clip.media
        self._mask: Array | None = None
        if deidentify:
            field = find_field(media)
            # Without a scan there is nothing that is safe to show.
            self._mask = field.mask(media.height, media.width) * np.uint8(field.found)
        zoom = max(1, _LEAST_WIDTH / max(media.width, media.height * media.pixel_aspect))
        self._size = np.maximum(
            np.round(np.array([media.width, media.height * media.pixel_aspect]) * zoom), 1
        ).astype(int)
        self._zoom = self._size / (media.width, media.height)
        self._unit = max(self._size[0], _LEAST_WIDTH * 0.7) / _LEAST_WIDTH

    def __call__(self, picture: Picture, index: int) -> Picture:
        clip = self._clip
        if self._mask is not None:
            picture = cv2.bitwise_and(picture, picture, mask=self._mask)
        picture = cv2.resize(picture, self._size.tolist(), interpolation=cv2.INTER_LINEAR)
        for measurement in clip.measurements.values():
            if measurement.frame == index:
                self._draw(picture, measurement)
        footer = (
            f"Frame {index + 1}/{clip.media.frame_count}   "
            f"{'SIMULATED   ' * clip.media.simulated}EchoView, research use"
        )
        return np.vstack(
            [self._band(captions.headline(clip, index), 0.6), picture, self._band(footer, 0.45)]
        )

    def frame(self, index: int) -> Picture:
        return self(self._clip.media.frame(index), index)

    def _band(self, text: str, size: float) -> Picture:
        band = np.zeros((round(50 * size * self._unit), self._size[0], 3), np.uint8)
        cv2.putText(
            band, text, (8, round(len(band) * 0.7)), _FONT, size * self._unit, _TEXT, 1, cv2.LINE_AA
        )
        return band

    def _draw(self, picture: Picture, measurement: Measurement) -> None:
        colour = _CONFIRMED if measurement.confirmed else _PROPOSED

        def placed(point: tuple[float, float]) -> Array:
            return np.asarray((np.array(point) + 0.5) * self._zoom - 0.5)

        def line(start: Array, end: Array, *, dashed: bool = False) -> None:
            stops = (
                (np.linspace(start, end, 14 if dashed else 2) * 2**_SUBPIXEL_BITS)
                .round()
                .astype(int)
                .tolist()
            )
            for one, other in zip(stops[::2], stops[1::2], strict=True):
                cv2.line(
                    picture,
                    one,
                    other,
                    colour,
                    max(1, round(self._unit * 1.5)),
                    cv2.LINE_AA,
                    _SUBPIXEL_BITS,
                )

        start, end = placed(measurement.start), placed(measurement.end)
        line(start, end, dashed=not measurement.confirmed)
        if measurement.retina:
            line(placed(measurement.retina), (start + end) / 2, dashed=True)
        for point in (start, end):
            for arm in np.eye(2) * 6 * self._unit:
                line(point - arm, point + arm)
        text, size = captions.value(self._clip, measurement), 0.6 * self._unit
        (width, height), _ = cv2.getTextSize(text, _FONT, size, 1)
        corner = np.array([(start[0] + end[0] - width) / 2, max(start[1], end[1]) + 2.5 * height])
        left, bottom = (
            np.maximum(np.minimum(corner, self._size - (width, 6)), 0).astype(int).tolist()
        )
        cv2.rectangle(
            picture, (left - 3, bottom - height - 3), (left + width + 3, bottom + 5), (0, 0, 0), -1
        )
        cv2.putText(picture, text, (left, bottom), _FONT, size, colour, 1, cv2.LINE_AA)


def movie(clip: ReviewedClip, *, deidentify: bool, progress: Progress = unwatched) -> bytes:
    media, annotate = clip.media, Annotator(clip, deidentify=deidentify)
    fps, times_s = min(max(media.fps or UNTIMED_FPS, 1), 240), np.array(media.timeline_s)
    # MP4 has one rate, so uneven frames are resampled to keep their true speed.
    ticks_s = np.linspace(times_s[0], times_s[-1], media.frame_count)
    indices = np.searchsorted((times_s[1:] + times_s[:-1]) / 2, ticks_s).tolist()

    def frames() -> Iterator[Picture]:
        for index, picture in zip(indices, media.frames(indices), strict=True):
            progress(index / media.frame_count)
            yield annotate(picture, index)

    with tempfile.TemporaryDirectory() as folder:
        write_video(Path(folder, "clip.mp4"), frames(), fps)
        return Path(folder, "clip.mp4").read_bytes()
