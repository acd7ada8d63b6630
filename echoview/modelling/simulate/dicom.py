"""Simulated frames as the DICOM cine that a scanner would write."""

from collections.abc import Sequence
from pathlib import Path

from pydicom import Dataset, FileMetaDataset, uid
from pydicom.encaps import encapsulate

from echoview.arrays import Picture
from echoview.media.clip import SIMULATED_MARK
from echoview.media.writing import encode_picture


def write_cine(
    path: Path, frames: Sequence[Picture], fps: float, mm_per_px: float, **attributes: object
) -> None:
    """`attributes` are DICOM keywords, such as PatientName."""
    height, width = frames[0].shape[:2]
    region = _dataset(
        {
            "RegionSpatialFormat": 1,
            "RegionDataType": 1,
            "RegionFlags": 0,
            "RegionLocationMinX0": 0,
            "RegionLocationMinY0": 0,
            "RegionLocationMaxX1": width - 1,
            "RegionLocationMaxY1": height - 1,
            "PhysicalUnitsXDirection": 3,
            "PhysicalUnitsYDirection": 3,  # centimetres
            "PhysicalDeltaX": mm_per_px / 10,
            "PhysicalDeltaY": mm_per_px / 10,
        }
    )
    values = {
        "SpecificCharacterSet": "ISO_IR 192",
        "SOPClassUID": uid.UltrasoundMultiFrameImageStorage,
        "SOPInstanceUID": uid.generate_uid(),
        "SeriesInstanceUID": uid.generate_uid(),
        "StudyInstanceUID": uid.generate_uid(entropy_srcs=[str(attributes.get("PatientID"))]),
        "Modality": "US",
        "Manufacturer": SIMULATED_MARK,
        "Rows": height,
        "Columns": width,
        "NumberOfFrames": len(frames),
        "FrameTime": round(1000 / fps, 4),
        "FrameIncrementPointer": "FrameTime",
        "SamplesPerPixel": 3,
        "PlanarConfiguration": 0,
        "PhotometricInterpretation": "YBR_FULL_422",
        "BitsAllocated": 8,
        "BitsStored": 8,
        "HighBit": 7,
        "PixelRepresentation": 0,
        "SequenceOfUltrasoundRegions": [region],
        "PixelData": encapsulate([encode_picture(frame, ".jpg") for frame in frames]),
    }
    data = _dataset(values | attributes)
    data.file_meta = FileMetaDataset()
    data.file_meta.TransferSyntaxUID = uid.JPEGBaseline8Bit
    data.save_as(path, enforce_file_format=True)


def _dataset(values: dict[str, object]) -> Dataset:
    data = Dataset()
    for keyword, value in values.items():
        setattr(data, keyword, value)
    return data
