"""Which transfer syntaxes can be decoded, and what the others are called."""

from pydicom import Dataset, uid

from echoview.errors import MediaError
from echoview.media.dicom.values import text

ENCAPSULATED_PLAIN = uid.UID("1.2.840.10008.1.2.1.98")
JPEG_2000 = (
    uid.JPEG2000Lossless,
    uid.JPEG2000,
    uid.HTJ2KLossless,
    uid.HTJ2KLosslessRPCL,
    uid.HTJ2K,
)
JPEG = (
    *uid.JPEGTransferSyntaxes,
    *uid.JPEGLSTransferSyntaxes,
    *(f"1.2.840.10008.1.2.4.{retired}" for retired in (52, 53, 54, 55, 56)),  # lossy, one layer
)
READABLE = (
    *uid.UncompressedTransferSyntaxes,
    *uid.MPEGTransferSyntaxes,
    *JPEG,
    *JPEG_2000,
    uid.RLELossless,
    ENCAPSULATED_PLAIN,
)
_NEWER_THAN_PYDICOM = {
    "1.2.840.10008.1.2.4.110": "JPEG XL Lossless",
    "1.2.840.10008.1.2.4.111": "JPEG XL JPEG Recompression",
    "1.2.840.10008.1.2.4.112": "JPEG XL",
    "1.2.840.10008.1.2.8.1": "Deflated Image Frame Compression",
}


def transfer_syntax(data: Dataset) -> uid.UID:
    implicit = data.original_encoding[0]
    unstated = uid.ImplicitVRLittleEndian if implicit else uid.ExplicitVRLittleEndian
    syntax = uid.UID(text(data.file_meta, "TransferSyntaxUID") or unstated)
    if syntax in READABLE:
        return syntax
    unnamed = "a maker's own" if syntax.is_private else "one newer than this program"
    name = _NEWER_THAN_PYDICOM.get(syntax, unnamed if syntax.name == syntax else syntax.name)
    raise MediaError(f"its compression ({name}) is not supported. Export it as JPEG")
