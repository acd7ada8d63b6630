"""Opens a file as a Clip. Its first bytes say what it is; its name plays no part."""

import hashlib
import os
import stat
from dataclasses import replace
from enum import Enum, auto
from pathlib import Path

from echoview.errors import MediaError
from echoview.media import limits
from echoview.media.clip import SIMULATED_MARK, Clip
from echoview.media.faults import reading
from echoview.media.still import open_still
from echoview.media.video import open_video

_MP4_BOXES = (b"ftyp", b"moov", b"mdat", b"wide", b"free")
_VIDEO_STARTS = (b"GIF8", b"\x1aE\xdf\xa3", b"0&\xb2u", b"\0\0\1\xba")  # GIF, Matroska, WMV, MPEG
_SAMPLE_BYTES = 2**18
_SAMPLES = 16


class Kind(Enum):
    DICOM = auto()
    VIDEO = auto()
    STILL = auto()


def kind_of(path: Path) -> Kind | None:
    with path.open("rb") as file:
        head = file.read(132)
    if head[128:] == b"DICM":
        return Kind.DICOM
    if head.startswith((b"\x89PNG", b"\xff\xd8\xff")) or (head[:2], head[6:10]) == (
        b"BM",
        bytes(4),
    ):
        return Kind.STILL
    if head[4:8] in _MP4_BOXES or head[8:12] == b"AVI " or head.startswith(_VIDEO_STARTS):
        return Kind.VIDEO
    # Without a preamble, a data set starts with an early element of group 2 or 8.
    return Kind.DICOM if head[:2] in (b"\2\0", b"\x08\0") and head[3:4] == b"\0" else None


def open_clip(path: str | os.PathLike[str]) -> Clip:
    """Read a file's header. Raises an EchoViewError that names the file and the cause."""
    path = Path(path)
    with reading(path):
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise MediaError("it is not an ordinary file")
        if status.st_size == 0:
            raise MediaError("the file is empty. Copy it again")
        if status.st_size > limits.MAX_FILE_BYTES:
            raise MediaError(f"it is over the limit of {limits.MAX_FILE_BYTES >> 30} GB a file")
        match kind_of(path):
            case Kind.DICOM:
                from echoview.media.dicom.reader import open_dicom  # pydicom is slow to import

                return open_dicom(path)
            case Kind.VIDEO:
                return _marked(open_video(path))
            case Kind.STILL:
                return _marked(open_still(path))
        raise MediaError("its content is not DICOM, a video or a picture")


def _marked(clip: Clip) -> Clip:
    with clip.path.open("rb") as file:
        file.seek(-len(SIMULATED_MARK), os.SEEK_END)
        return replace(clip, simulated=file.read() == SIMULATED_MARK.encode())


def fingerprint(path: Path) -> str:
    """Names a file by content. Over 4 MB it is sampled, so a USB stick is not read whole.

    Saved reviews are filed under this value: it must never change.
    """
    with reading(path), path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        digest = hashlib.sha256(str(size).encode())
        span = max(size - _SAMPLE_BYTES, 0)
        for sample in range(_SAMPLES if span else 1):
            file.seek(span * sample // (_SAMPLES - 1))
            digest.update(file.read(_SAMPLE_BYTES))
    return digest.hexdigest()[:32]
