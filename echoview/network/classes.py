"""The kinds of object that are taken, and their encodings. docs/pacs.md lists them."""

from pydicom import uid

from echoview.media.dicom.syntaxes import READABLE

IMPLEMENTATION_UID = uid.UID("2.25.213846190573318420968204175362819450117")
IMPLEMENTATION_NAME = "ECHOVIEW"  # without a version, so that an upgrade stores the same bytes

_USUAL_CLASSES = (uid.UltrasoundMultiFrameImageStorage, uid.UltrasoundImageStorage)
RETIRED_CLASSES = {
    "RetiredUltrasoundMultiFrameImageStorage": uid.UID("1.2.840.10008.5.1.4.1.1.3"),
    "RetiredUltrasoundImageStorage": uid.UID("1.2.840.10008.5.1.4.1.1.6"),
}
_RARE_CLASSES = (
    *RETIRED_CLASSES.values(),
    uid.EnhancedUSVolumeStorage,
    uid.SecondaryCaptureImageStorage,
    uid.MultiFrameTrueColorSecondaryCaptureImageStorage,
    uid.MultiFrameGrayscaleByteSecondaryCaptureImageStorage,
)
CLASSES = (*_USUAL_CLASSES, *_RARE_CLASSES)
PLAIN_SYNTAXES = [uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian]
_USUAL_SYNTAXES = (
    *PLAIN_SYNTAXES,
    uid.JPEGBaseline8Bit,
    uid.JPEGLosslessSV1,
    uid.RLELossless,
    uid.JPEGLSLossless,
    uid.JPEG2000Lossless,
    uid.JPEG2000,
)
SYNTAXES = tuple(dict.fromkeys([*_USUAL_SYNTAXES, *map(uid.UID, READABLE)]))
MOST_CONTEXTS = 128  # in one association (PS3.8 9.3.2.2)


def fetched_kinds() -> list[tuple[uid.UID, uid.UID]]:
    """Each syntax has a context of its own, or the PACS would have to recode to the one agreed."""
    return [
        *((each, syntax) for each in _USUAL_CLASSES for syntax in SYNTAXES),
        *((each, syntax) for each in _RARE_CLASSES for syntax in _USUAL_SYNTAXES),
    ]
