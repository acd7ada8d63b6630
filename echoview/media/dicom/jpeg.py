"""JPEG frames through OpenCV: ten times quicker than pydicom, and it decodes lossless JPEG."""

import struct
from dataclasses import dataclass

import cv2
import numpy as np

from echoview.arrays import Array

_FRAME_MARKERS = {0xC0, 0xC1, 0xC2, 0xC3, 0xF7}  # baseline, extended, progressive, lossless, LS
_LOSSLESS = 0xC3
_JFIF, _ADOBE = 0xE0, 0xEE
_SAYS_RGB = b"\xff\xee\x00\x0eAdobe\x00\x64\x00\x00\x00\x00\x00"  # colour transform 0


@dataclass(frozen=True)
class JpegHeader:
    width: int
    height: int
    lossless: bool
    names_its_colours: bool  # by a marker, or by subsampling, which only chroma has


def read_header(stream: bytes) -> JpegHeader:
    position, marked = 2, False
    while True:
        while stream[position + 1] == 0xFF:  # fill bytes
            position += 1
        marker, length = struct.unpack_from(">xBH", stream, position)
        if marker in _FRAME_MARKERS:
            height, width, count = struct.unpack_from(">HHB", stream, position + 5)
            sampling = set(stream[position + 11 : position + 10 + 3 * count : 3])
            return JpegHeader(width, height, marker == _LOSSLESS, marked or len(sampling) > 1)
        marked |= marker in (_JFIF, _ADOBE)
        position += 2 + length


def decode(stream: bytes, header: JpegHeader, photometric: str) -> Array:
    """Stored grey values, or RGB. Where the stream is silent about colour, the data set decides."""
    silent = not header.names_its_colours
    if silent and (photometric == "RGB" or header.lossless):
        stream = stream[:2] + _SAYS_RGB + stream[2:]
    pixels = cv2.imdecode(np.frombuffer(stream, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise ValueError("not a JPEG stream that can be decoded")
    if pixels.ndim == 2:
        return pixels
    if silent and header.lossless and photometric.startswith("YBR"):
        return cv2.cvtColor(pixels[..., [2, 0, 1]], cv2.COLOR_YCrCb2RGB)
    return cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)
