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
        for column, mask in {"mask": case.masks[0], "nerve_mask": case.nerves[0]}.items():
            row[column] = name = f"{index:06}.{column}.png"
            (folder / name).write_bytes(cv2.imencode(".png", mask)[1].tobytes())
        row["clarity"] = round(float(case.clarity[0]), 2)
    return row | {"nerve_mm": round(case.nerve_mm, 3) if case.nerve_mm else ""}
