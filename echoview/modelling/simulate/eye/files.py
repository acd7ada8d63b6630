"""A simulated eye as a file, with its row of labels."""

from pathlib import Path

import cv2

from echoview.modelling.simulate.eye.sweep import eye_case
from echoview.modelling.simulate.folders import Row, write_frames
from echoview.onsd.key_frames import format_key_frames


def write_eye(folder: Path, index: int, *, seed: int, frame_count: int, fps: float) -> Row:
    case = eye_case(seed, index, frame_count)
    row: Row = {
        "path": write_frames(folder, index, case.frames, fps),
        "exam": "onsd",
        "subject": case.subject,
        "sweep_type": case.kind,
        "key_frames": format_key_frames(case.key_frames),
        "onsd_mm": round(case.sheath_mm, 3),
        "mm_per_px": round(case.mm_per_px, 5),
    }
    if frame_count == 1:
        row |= {"mask": f"{index:06}.mask.png", "clarity": round(float(case.clarity[0]), 2)}
        (folder / str(row["mask"])).write_bytes(cv2.imencode(".png", case.masks[0])[1].tobytes())
    return row
