"""Tells a 3D volume from a cine. Its slices would otherwise play as if they were moments."""

from pydicom import Dataset, uid
from pydicom.tag import Tag

from echoview.media.dicom.values import items, number, numbers, text

_CARTESIAN_SLICES = 0x3001_1001  # private, in Philips' Cartesian export
_PLANES = 0x0028_0012  # retired
_SLICE_POINTERS = {Tag("SliceLocationVector"), Tag("GridFrameOffsetVector"), Tag("SliceVector")}
_POSITIONS = (
    ("PlanePositionVolumeSequence", "ImagePositionVolume"),
    ("PlanePositionSequence", "ImagePositionPatient"),
)


def is_volume(data: Dataset, frame_count: int, native_frames: int) -> bool:
    """`native_frames` is how many frames the uncompressed pixel data has room for, or zero."""
    stacked = _CARTESIAN_SLICES in data and native_frames >= 2 * frame_count
    if stacked or number(data, _PLANES) > 1:
        return True
    if frame_count < 2:
        return False
    if places := _places(data):
        return len(places) > 1
    return (
        text(data, "SOPClassUID") == uid.EnhancedUSVolumeStorage
        or text(data, "DimensionOrganizationType").startswith("3D")
        or not _SLICE_POINTERS.isdisjoint(map(int, numbers(data, "FrameIncrementPointer")))
    )


def may_be_slices(data: Dataset) -> bool:
    """A hint that counts only where the frames have no times."""
    return bool(number(data, "SpacingBetweenSlices") or number(data, "SliceThickness"))


def _places(data: Dataset) -> set[tuple[float, ...]]:
    return {
        tuple(numbers(position, keyword))
        for frame in items(data, "PerFrameFunctionalGroupsSequence")
        for sequence, keyword in _POSITIONS
        for position in items(frame, sequence)
    }
