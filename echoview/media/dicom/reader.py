"""A DICOM file becomes a Clip."""

import io
import struct
import warnings
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from pydicom import Dataset, dcmread, uid

from echoview.arrays import Picture
from echoview.errors import MediaError
from echoview.media import limits, video
from echoview.media.clip import SIMULATED_MARK, Clip, Decoder
from echoview.media.dicom import header, layout
from echoview.media.dicom.calibration import read_calibration
from echoview.media.dicom.pixels import PixelFormat
from echoview.media.dicom.values import number, text
from echoview.media.facts import Facts
from echoview.media.faults import NoImageError, reading
from echoview.media.regions import Mode

Opener = Callable[[], BinaryIO]
_MAYBE_ULTRASOUND = {"US", "IVUS", "OT", "SC", "XC", ""}  # frame grabbers write the vague ones
_PIXEL_TAGS = (b"\xe0\x7f\x10\x00", b"\x7f\xe0\x00\x10")

# pydicom's warnings quote tag values, which may be a patient's.
warnings.filterwarnings("ignore", module="pydicom")


@dataclass(frozen=True)
class _Frames:
    stream: Opener
    spans: list[list[layout.Span]]
    format: PixelFormat

    def open(self) -> "_Frames":
        return self

    def read(self, index: int) -> Picture:
        with self.stream() as file:
            return self.format.picture(layout.read_spans(file, self.spans[index]))

    def close(self) -> None:
        """Nothing stays open."""


def read_header(path: Path) -> Dataset:
    with _opener(path)() as file:
        return dcmread(file, stop_before_pixels=True, force=True)


def header_of(clip: Clip) -> Dataset:
    """Raises if the file is no longer the clip's."""
    try:
        with reading(clip.path):
            return read_header(clip.path)
    finally:
        clip.source.verify()


def open_dicom(path: Path) -> tuple[Facts, Decoder]:
    stream = _opener(path)
    with stream() as file:
        data = dcmread(file, stop_before_pixels=True, force=True)
        syntax = _transfer_syntax(data)
        pixel_vr, length = _enter_pixel_data(file, data, syntax)
        width, height = int(data.Columns), int(data.Rows)
        declared = max(int(number(data, "NumberOfFrames")), 1)
        limits.check_picture(width, height)
        limits.check_frames(declared)
        decoder: Decoder
        if syntax in uid.MPEGTransferSyntaxes:
            decoder = movie = _embedded_video(file, stream)
            width, height, count = movie.width, movie.height, movie.frame_count
        else:
            pixels = PixelFormat(data, syntax, pixel_vr)
            if syntax.is_encapsulated:
                spans = layout.encapsulated_frames(
                    file, one_fragment_each=syntax == uid.RLELossless
                )
            else:
                spans = layout.native_frames(file, pixels.native_bytes, length, declared)
            decoder, count = _Frames(stream, spans, pixels), len(spans)
    if count == 0:
        raise MediaError("the file is cut short before its first whole frame. Copy it again")
    limits.check_frames(count)

    calibration = read_calibration(data, width, height)
    notes = list(calibration.warnings)
    times_s = header.frame_times_s(data, count)
    modality = text(data, "Modality")
    if count < declared:
        notes.append(f"The file is cut short: it holds {count} of its {declared} frames.")
    if count > 1 and times_s is None:
        notes.append("The file gives no frame times, so the speed shown is not the true one.")
    if modality not in _MAYBE_ULTRASOUND:
        notes.append(f"This is a {modality} image, not ultrasound.")
    facts = Facts(
        width,
        height,
        count,
        times_s=times_s,
        all_regions=calibration.regions,
        pixel_aspect=calibration.pixel_aspect,
        mode=calibration.mode or Mode.TWO_D,
        recorded=header.recorded(data),
        lossy=header.is_lossy(data, syntax),
        identity=header.identity(data),
        ultrasound=modality in _MAYBE_ULTRASOUND,
        simulated=text(data, "Manufacturer") == SIMULATED_MARK,
        warnings=tuple(notes),
        details=(("Format", f"DICOM, {syntax.name}"), *header.details(data)),
    )
    return facts, decoder


def _opener(path: Path) -> Opener:
    """A deflated file becomes a plain one in memory; pydicom would inflate it without a limit."""
    deflated = uid.DeflatedExplicitVRLittleEndian.encode()
    with path.open("rb") as file:
        head = file.read(1024)
        if deflated not in head:
            return lambda: path.open("rb")
        (meta_length,) = struct.unpack_from("<L", head, 140)
        file.seek(0)
        meta = file.read(144 + meta_length)
        inflater = zlib.decompressobj(-zlib.MAX_WBITS)
        body = inflater.decompress(file.read(limits.MAX_INFLATED_BYTES), limits.MAX_INFLATED_BYTES)
    if len(body) == limits.MAX_INFLATED_BYTES:
        raise MediaError(f"it inflates past the limit of {limits.MAX_INFLATED_BYTES >> 20} MB")
    plain = meta.replace(deflated, uid.ExplicitVRLittleEndian.encode().ljust(len(deflated), b"\0"))
    whole = plain + body
    return lambda: io.BytesIO(whole)


def _transfer_syntax(data: Dataset) -> uid.UID:
    implicit = data.original_encoding[0]
    unstated = uid.ImplicitVRLittleEndian if implicit else uid.ExplicitVRLittleEndian
    syntax = uid.UID(text(data.file_meta, "TransferSyntaxUID") or unstated)
    decodable = (
        *uid.UncompressedTransferSyntaxes,
        *uid.JPEGTransferSyntaxes,
        *uid.JPEGLSTransferSyntaxes,
        *uid.JPEG2000TransferSyntaxes,
        *uid.MPEGTransferSyntaxes,
        uid.RLELossless,
    )
    if syntax not in decodable:
        raise MediaError(f"its compression ({syntax.name}) is not supported. Export it as JPEG")
    return syntax


def _enter_pixel_data(file: BinaryIO, data: Dataset, syntax: uid.UID) -> tuple[str, int]:
    """Step over the element's header, and give its value representation and length."""
    if file.read(4) not in _PIXEL_TAGS:
        kind = uid.UID(text(data, "SOPClassUID")).name.removesuffix(" Storage")
        if "Rows" in data or "Image" in kind or not kind:
            raise MediaError(
                "the file has no pixel data; it is cut short or damaged. Copy it again"
            )
        raise NoImageError(f"it is a DICOM {kind}, which holds no image")
    field, pixel_vr = file.read(4), "OW"
    if field in (b"OB\0\0", b"OW\0\0", b"UN\0\0"):  # some writers are explicit whatever they claim
        field, pixel_vr = file.read(4), field[:2].decode()
    return pixel_vr, int.from_bytes(field, "little" if syntax.is_little_endian else "big")


def _embedded_video(file: BinaryIO, stream: Opener) -> video.Video:
    fragments = layout.encapsulated_frames(file, one_fragment_each=True)
    spans = [span for (span,) in fragments]

    def movie() -> BinaryIO:
        with stream() as source:
            return io.BytesIO(layout.read_spans(source, spans))

    return video.survey(movie)
