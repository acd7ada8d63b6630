"""PNG, JPEG and BMP pictures."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from echoview.arrays import Picture
from echoview.errors import MediaError
from echoview.media import limits
from echoview.media.clip import Clip


@dataclass(frozen=True)
class _StillDecoder:
    path: Path

    def open(self) -> "_StillDecoder":
        return self

    def read(self, index: int) -> Picture:
        try:
            with Image.open(self.path) as image:
                limits.check_picture(*image.size)
                upright = ImageOps.exif_transpose(image)
        except Image.DecompressionBombError as error:
            raise MediaError(f"it is over the limit of {limits.MAX_PIXELS:,} pixels") from error
        if upright.mode.startswith("I"):  # Pillow would clip 16-bit grey, not scale it
            upright = Image.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
        return np.asarray(upright.convert("RGB"))

    def close(self) -> None:
        """Nothing stays open."""


def open_still(path: Path) -> Clip:
    decoder = _StillDecoder(path)
    height, width = decoder.read(0).shape[:2]
    return Clip(path, width, height, 1, decoder, details=(("Format", "Picture"),))
