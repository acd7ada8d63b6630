"""One frame's bytes become the RGB picture that the scanner showed."""

import io
from typing import Any

import cv2
import numpy as np
from PIL import Image
from pydicom import Dataset, uid
from pydicom.encaps import encapsulate
from pydicom.pixels import apply_color_lut, get_decoder

from echoview.arrays import Array, Picture
from echoview.errors import MediaError
from echoview.media.dicom import jpeg
from echoview.media.dicom.values import number, text


class PixelFormat:
    def __init__(self, data: Dataset, syntax: uid.UID, pixel_vr: str) -> None:
        self.width, self.height = int(data.Columns), int(data.Rows)
        self._syntax = syntax
        self._photometric = str(data.PhotometricInterpretation)
        self._bits = int(number(data, "BitsStored") or data.BitsAllocated)
        self._options: dict[str, Any] = {
            "rows": self.height,
            "columns": self.width,
            "number_of_frames": 1,
            "samples_per_pixel": int(number(data, "SamplesPerPixel") or 1),
            "bits_allocated": int(data.BitsAllocated),
            "bits_stored": self._bits,
            "pixel_representation": int(number(data, "PixelRepresentation")),
            "planar_configuration": int(number(data, "PlanarConfiguration")),
            "photometric_interpretation": self._photometric,
            "pixel_keyword": "PixelData",
            "pixel_vr": pixel_vr,
        }
        if not 1 <= self._bits <= data.BitsAllocated in (8, 16) or self._options[
            "samples_per_pixel"
        ] not in (1, 3):
            raise MediaError("its pixels are not 8- or 16-bit grey or colour")
        self._palette = self._read_palette(data) if self._photometric == "PALETTE COLOR" else None
        self._window = _window(data)

    @property
    def native_bytes(self) -> int:
        samples = 2 if self._photometric == "YBR_FULL_422" else self._options["samples_per_pixel"]
        return int(self.width * self.height * samples * self._options["bits_allocated"] // 8)

    def picture(self, stream: bytes) -> Picture:
        pixels = self._decode(stream)
        if self._palette is not None:
            return np.take(self._palette, pixels, axis=0, mode="clip")
        if pixels.ndim == 3:
            return np.ascontiguousarray(pixels >> max(self._bits - 8, 0), np.uint8)
        if pixels.dtype != np.uint8:
            low, high = self._window or (pixels.min(), pixels.max())
            pixels = np.interp(pixels, [low, max(high, low + 1.0)], [0, 255]).astype(np.uint8)
        grey = 255 - pixels if self._photometric == "MONOCHROME1" else pixels
        return cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)

    def _decode(self, stream: bytes) -> Array:
        if self._syntax in uid.JPEGTransferSyntaxes + uid.JPEGLSTransferSyntaxes:
            found = jpeg.read_header(stream)
            self._check_size(found.width, found.height)
            if self._syntax in uid.JPEGTransferSyntaxes:
                return jpeg.decode(stream, found, self._photometric)
        elif self._syntax in uid.JPEG2000TransferSyntaxes:
            self._check_size(*Image.open(io.BytesIO(stream), formats=["JPEG2000"]).size)
        source = encapsulate([stream]) if self._syntax.is_encapsulated else stream
        try:
            return get_decoder(self._syntax).as_array(source, **self._options)[0]
        except BaseException as error:
            if type(error).__name__ == "PanicException":  # the RLE decoder is written in Rust
                raise ValueError("not an RLE stream that can be decoded") from error
            raise

    def _check_size(self, width: int, height: int) -> None:
        """Before decoding, since a stream may claim any size."""
        if (width, height) != (self.width, self.height):
            raise MediaError("a frame's size differs from the header's, so the file is damaged")

    def _read_palette(self, data: Dataset) -> Array:
        indices = np.arange(2**self._bits, dtype=np.uint8 if self._bits <= 8 else np.uint16)
        table = apply_color_lut(indices, data)[:, :3]
        if not self._syntax.is_little_endian and "RedPaletteColorLookupTableData" in data:
            table = table.byteswap()  # pydicom reads a plain table as little-endian
        # Tables of 16-bit entries often hold 8-bit values.
        return np.asarray(table >> 8 if table.max() > 255 else table, np.uint8)


def _window(data: Dataset) -> tuple[float, float] | None:
    """The stored values that show as black and white in a picture deeper than 8 bits."""
    centre, width = number(data, "WindowCenter"), number(data, "WindowWidth")
    slope, intercept = (
        number(data, "RescaleSlope") or 1,
        number(data, "RescaleIntercept"),
    )
    if width > 0 and slope > 0:
        return (centre - width / 2 - intercept) / slope, (centre + width / 2 - intercept) / slope
    if text(data, "Modality") == "US":  # one range for the clip, or its gain would flicker
        return 0, 2 ** (number(data, "BitsStored") or 16) - 1
    return None
