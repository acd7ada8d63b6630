"""Where each frame's bytes lie in the file, found without reading them."""

import io
import struct
from typing import BinaryIO

from echoview.media import limits

Span = tuple[int, int]  # offset, length
_ITEM = b"\xfe\xff\x00\xe0"
_FRAME_STARTS = (b"\xff\xd8\xff", b"\xff\x4f\xff\x51", b"\0\0\0\x0cjP  ")  # JPEG, J2K, JP2
_MAX_FRAGMENTS = 50 * limits.MAX_FRAMES


def native_frames(file: BinaryIO, frame_bytes: int, length: int, declared: int) -> list[list[Span]]:
    start = file.tell()
    present = min(length, file.seek(0, io.SEEK_END) - start) // frame_bytes
    return [[(start + index * frame_bytes, frame_bytes)] for index in range(min(declared, present))]


def encapsulated_frames(file: BinaryIO, *, one_fragment_each: bool) -> list[list[Span]]:
    """Whole frames only. Offset tables are often empty or wrong, so start markers divide them."""
    position = file.tell()
    size = file.seek(0, io.SEEK_END)
    frames: list[list[Span]] = []
    for item in range(_MAX_FRAGMENTS):
        file.seek(position)
        head = file.read(16)
        if head[:4] != _ITEM or len(head) < 8:
            break
        (length,) = struct.unpack_from("<L", head, 4)
        starts_frame = one_fragment_each or not frames or head[8:].startswith(_FRAME_STARTS)
        if position + 8 + length > size:
            return frames if starts_frame else frames[:-1]
        if item > 0:  # the first item is the offset table
            if starts_frame:
                frames.append([])
            frames[-1].append((position + 8, length))
        position += 8 + length
    return frames


def read_spans(file: BinaryIO, spans: list[Span]) -> bytes:
    parts = []
    for offset, length in spans:
        file.seek(offset)
        parts.append(file.read(length))
        if len(parts[-1]) < length:
            raise EOFError
    return b"".join(parts)
