"""Small DICOM files with chosen traits."""

import numpy as np
from pydicom import Dataset, FileMetaDataset, uid
from pydicom.encaps import encapsulate

RAMP = np.tile(np.linspace(0, 1, 32), (24, 1))
GREY = np.rint(RAMP * 255).astype(np.uint8)
COLOURS = np.dstack([GREY, GREY // 2 + 40, 200 - GREY // 2])


def dataset(**attributes):
    data = Dataset()
    for keyword, value in attributes.items():
        setattr(data, keyword, value)
    return data


def write_dicom(
    path, frames, syntax=uid.ExplicitVRLittleEndian, encode=None, extra=(), **attributes
):
    """`extra` holds (tag, VR, value) for what has no keyword."""
    first, bits = frames[0], frames[0].itemsize * 8
    defaults = {
        "SOPClassUID": uid.UltrasoundMultiFrameImageStorage,
        "SOPInstanceUID": uid.generate_uid(),
        "Modality": "US",
        "Rows": first.shape[0],
        "Columns": first.shape[1],
        "NumberOfFrames": len(frames),
        "SamplesPerPixel": 3 if first.ndim == 3 else 1,
        "PhotometricInterpretation": "RGB" if first.ndim == 3 else "MONOCHROME2",
        "BitsAllocated": bits,
        "BitsStored": bits,
        "PixelRepresentation": int(first.dtype.kind == "i"),
        "PixelData": encapsulate([bytes(encode(each)) for each in frames])
        if encode
        else np.stack(frames).tobytes(),
    }
    data = dataset(**defaults | attributes)
    for tag, representation, value in extra:
        data.add_new(tag, representation, value)
    data.file_meta = FileMetaDataset()
    data.file_meta.TransferSyntaxUID = syntax
    data["PixelData"].VR, data["PixelData"].is_undefined_length = "OB", bool(encode)
    data.preamble = bytes(128)
    data.save_as(path, implicit_vr=False, little_endian=True, force_encoding=True)
    return path


def region(box, layout=1, content=1, units=(3, 3), deltas=(0.1, 0.1), **attributes):
    corners = dict(zip(("MinX0", "MinY0", "MaxX1", "MaxY1"), box, strict=True))
    return dataset(
        RegionSpatialFormat=layout,
        RegionDataType=content,
        PhysicalUnitsXDirection=units[0],
        PhysicalUnitsYDirection=units[1],
        PhysicalDeltaX=deltas[0],
        PhysicalDeltaY=deltas[1],
        **{f"RegionLocation{end}": value for end, value in corners.items()},
        **attributes,
    )
