"""JPEG frames as a Matroska video (RFC 9559).

OpenCV's writer would compress them a second time, at one even rate, through a temporary file.
"""

import struct
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

_EPOCH = datetime(2001, 1, 1, tzinfo=UTC)
_IDS = {
    "EBML": "1A45DFA3",
    "DocType": "4282",
    "DocTypeVersion": "4287",
    "DocTypeReadVersion": "4285",
    "Segment": "18538067",
    "Info": "1549A966",
    "TimestampScale": "2AD7B1",
    "Duration": "4489",
    "DateUTC": "4461",
    "MuxingApp": "4D80",
    "WritingApp": "5741",
    "Tracks": "1654AE6B",
    "TrackEntry": "AE",
    "TrackNumber": "D7",
    "TrackUID": "73C5",
    "TrackType": "83",
    "DefaultDuration": "23E383",
    "CodecID": "86",
    "Video": "E0",
    "PixelWidth": "B0",
    "PixelHeight": "BA",
    "DisplayWidth": "54B0",
    "DisplayHeight": "54BA",
    "Cluster": "1F43B675",
    "Timestamp": "E7",
    "SimpleBlock": "A3",
    "Void": "EC",
}
_KEY_FRAME = b"\x81\0\0\x80"  # of track 1, at its cluster's own time


def motion_jpeg(
    frames: Sequence[tuple[float, bytes]],
    size: tuple[int, int],
    pixel_aspect: float,
    taken: datetime,
    *,
    ending: bytes = b"",
) -> bytes:
    """Each frame comes with its time in seconds, from 0. `ending` becomes the file's last bytes."""
    clusters, time_ms = [], -1
    for time_s, jpeg in frames:
        time_ms = max(round(1000 * time_s), time_ms + 1)  # readers need times that rise
        clusters.append(_elements(Timestamp=time_ms, SimpleBlock=_KEY_FRAME + jpeg))
    frame_ms = time_ms / (len(frames) - 1) if time_ms else 40
    info = _elements(
        DateUTC=(taken - _EPOCH) // timedelta(microseconds=1) * 1000,
        TimestampScale=10**6,
        Duration=struct.pack(">d", time_ms + frame_ms),
        MuxingApp=b"EchoView",
        WritingApp=b"EchoView",
    )
    width, height = size
    video = _elements(
        PixelWidth=width,
        PixelHeight=height,
        DisplayWidth=width,
        DisplayHeight=round(height * pixel_aspect),
    )
    track = _elements(
        TrackNumber=1,
        TrackUID=1,
        TrackType=1,
        DefaultDuration=round(frame_ms * 10**6),
        CodecID=b"V_MJPEG",
        Video=video,
    )
    segment = [
        _elements(Info=info, Tracks=_elements(TrackEntry=track)),
        *(_elements(Cluster=cluster) for cluster in clusters),
        _elements(Void=ending),
    ]
    header = _elements(DocType=b"matroska", DocTypeVersion=2, DocTypeReadVersion=2)
    return _elements(EBML=header, Segment=b"".join(segment))


def _elements(**values: bytes | int) -> bytes:
    parts = []
    for name, value in values.items():
        content = value.to_bytes(8, signed=True) if isinstance(value, int) else value
        size = len(content)
        coded = bytes([0x80 | size]) if size < 0x7F else (1 << 56 | size).to_bytes(8)
        parts += [bytes.fromhex(_IDS[name]), coded, content]
    return b"".join(parts)
