"""Stored values become what the scanner showed: grey levels, palettes and YBR colours."""

import cv2
import numpy as np
from pydicom import Dataset
from pydicom.pixels import apply_color_lut, apply_voi

from echoview.arrays import Array, Picture
from echoview.media.dicom.values import items, number, text


def palette(data: Dataset, bits: int, *, little_endian: bool) -> Array:
    indices = np.arange(2**bits, dtype=np.uint8 if bits <= 8 else np.uint16)
    table = apply_color_lut(indices, data)[:, :3]
    if not little_endian and "RedPaletteColorLookupTableData" in data:
        table = table.byteswap()  # pydicom reads a plain table as little-endian
    # Tables of 16-bit entries often hold 8-bit values.
    return np.asarray(table >> 8 if table.max() > 255 else table, np.uint8)


def grey_levels(data: Dataset, bits: int, first: Array) -> Array:
    """A level for each bit pattern of `first`'s type. Frames share it, or gain would flicker."""
    size = first.dtype.itemsize
    stored = np.arange(256**size, dtype=f"u{size}").view(first.dtype)
    shares = _through_voi(data, stored, bits)
    if shares is None:
        low, high = _range(data, bits, first)
        shares = (stored - float(low)) / max(high - low, 1)
    levels = np.rint(np.clip(shares, 0, 1) * 255).astype(np.uint8)
    return 255 - levels if text(data, "PhotometricInterpretation") == "MONOCHROME1" else levels


def ybr_to_rgb(pixels: Picture, photometric: str) -> Picture:
    if photometric.startswith("YBR_PARTIAL"):  # luma spans 16 to 235, and chroma 16 to 240
        full = (pixels - np.array([16.0, 128, 128])) * [255 / 219, 255 / 224, 255 / 224]
        pixels = np.clip(np.rint(full + [0, 128, 128]), 0, 255).astype(np.uint8)
    return cv2.cvtColor(np.ascontiguousarray(pixels[..., [0, 2, 1]]), cv2.COLOR_YCrCb2RGB)


def looks_like_rgb(pixels: Array) -> bool:
    """A scan is mostly grey, which is three equal samples in RGB, and neutral chroma in YBR."""
    samples = pixels[::4, ::4].astype(int)
    chroma = samples[..., 1:]
    return bool(np.abs(chroma - samples[..., :1]).mean() < np.abs(chroma - 128).mean())


def _through_voi(data: Dataset, stored: Array, bits: int) -> Array | None:
    """From 0 to 1, by the window or the table of PS3.3 C.11.2; None without a usable one."""
    slope = number(data, "RescaleSlope") or 1
    values = stored * slope + number(data, "RescaleIntercept")
    centre, width = number(data, "WindowCenter"), number(data, "WindowWidth")
    # A window may be left over from before the picture was reduced to fewer bits.
    if 1 < width <= 2 ** (bits + 2) * abs(slope) and values.min() <= centre <= values.max():
        if text(data, "VOILUTFunction") == "SIGMOID":
            return np.asarray(0.5 + 0.5 * np.tanh(2 * (values - centre) / width))
        return np.asarray((values - centre + 0.5) / (width - 1) + 0.5)
    if tables := items(data, "VOILUTSequence"):
        entries = apply_voi(values.astype(np.int64), data)
        return np.asarray(entries / (2 ** tables[0].LUTDescriptor[2] - 1))
    return None


def _range(data: Dataset, bits: int, first: Array) -> tuple[int, int]:
    darkest, brightest = int(first.min()), int(first.max())
    if darkest < 0 or (bits > 8 and text(data, "Modality") != "US"):
        return darkest, brightest
    if bits == 16:  # converters write 16 whatever the data's depth
        bits = next((depth for depth in (8, 10, 12) if 0 < brightest < 2**depth), bits)
    return 0, 2**bits - 1
