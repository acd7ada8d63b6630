"""JPEG frames, ten times quicker than through pydicom, and of every depth without a GPL decoder."""

import struct
from dataclasses import dataclass

import cv2
import imagecodecs
import numpy as np

from echoview.arrays import Array
from echoview.errors import MediaError

_LOSSLESS, _JPEG_LS = 0xC3, 0xF7
_FRAME_MARKERS = {0xC0, 0xC1, 0xC2, 0xC9, 0xCA, _LOSSLESS, _JPEG_LS}
_UNSUPPORTED_MARKERS = {0xC5, 0xC6, 0xC7, 0xCB, 0xCD, 0xCE, 0xCF, 0xDE}
_JFIF, _ADOBE = 0xE0, 0xEE
_SAYS_RGB = b"\xff\xee\x00\x0eAdobe\x00\x64\x00\x00\x00\x00\x00"  # colour transform 0


@dataclass(frozen=True)
class JpegHeader:
    width: int
    height: int
    bits: int
    components: int
    marker: int  # names the coding process
    names_its_colours: bool  # by a marker, or by subsampling, which only chroma has

    @property
    def lossless(self) -> bool:
        return self.marker in (_LOSSLESS, _JPEG_LS)


def read_header(stream: bytes) -> JpegHeader:
    position, marked = 2, False
    while True:
        while stream[position + 1] == 0xFF:  # fill bytes
            position += 1
        marker, length = struct.unpack_from(">xBH", stream, position)
        if marker in _UNSUPPORTED_MARKERS:
            raise MediaError(
                "hierarchical and arithmetic lossless JPEG are not supported. Export it as JPEG"
            )
        if marker in _FRAME_MARKERS:
            bits, height, width, count = struct.unpack_from(">BHHB", stream, position + 4)
            sampling = set(stream[position + 11 : position + 10 + 3 * count : 3])
            return JpegHeader(width, height, bits, count, marker, marked or len(sampling) > 1)
        marked |= marker in (_JFIF, _ADOBE)
        position += 2 + length


def decode(stream: bytes, header: JpegHeader, photometric: str) -> Array:
    """A lossless stream gives its stored values, whatever its markers say; others grey or RGB."""
    if header.marker == _JPEG_LS:
        return imagecodecs.jpegls_decode(stream)
    if header.lossless:
        unconverted = "RGB" if header.components == 3 else None
        return imagecodecs.jpeg8_decode(stream, colorspace=unconverted, outcolorspace=unconverted)
    if photometric == "RGB" and not header.names_its_colours:
        stream = stream[:2] + _SAYS_RGB + stream[2:]
    if header.bits > 8:
        return imagecodecs.jpeg8_decode(stream)
    pixels = cv2.imdecode(np.frombuffer(stream, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise ValueError("not a JPEG stream that can be decoded")
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)
