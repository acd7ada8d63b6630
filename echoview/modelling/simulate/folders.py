"""Simulated cases become ordinary files with a labels.csv, as a site's own data would be."""

import csv
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cv2

from echoview.arrays import Picture
from echoview.media.clip import SIMULATED_MARK
from echoview.media.writing import encode_picture, write_video
from echoview.modelling.simulate.heart.cases import echo_case
from echoview.modelling.simulate.organs import organ_scan
from echoview.modelling.simulate.rng import Rng

Row = dict[str, object]


def write_folder(
    folder: Path, write_case: Callable[[Path, int], Row], count: int, workers: int
) -> Iterator[Row]:
    """Yields each row once its files exist, so a stopped run leaves a usable folder."""
    folder.mkdir(parents=True, exist_ok=True)
    pool = ProcessPoolExecutor(workers, initializer=cv2.setNumThreads, initargs=(0,))
    with (folder / "labels.csv").open("w", buffering=1, encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        try:
            rows = pool.map(write_case, [folder] * count, range(count), chunksize=4)
            for index, row in enumerate(rows):
                table.writerows([row, row.values()] if index == 0 else [row.values()])
                yield row
        finally:
            pool.shutdown(cancel_futures=True)


def write_echo(
    folder: Path, index: int, *, seed: int, frame_count: int, fps: float, view: str = ""
) -> Row:
    case = echo_case(seed, index, frame_count, fps, view)
    name = write_frames(folder, index, case.frames, fps)
    faults = ";".join(fault or "" for fault in case.faults)
    return {"path": name, "view": case.view, "exam": case.exam, "faults": faults}


def write_echo_in_turn(folder: Path, index: int, *, seed: int, views: Sequence[str]) -> Row:
    """Each view in turn. One round in five is of clips, which take far longer than stills."""
    round_, place = divmod(index, len(views))
    frame_count = 8 if round_ % 5 == 4 else 1
    return write_echo(folder, index, seed=seed, frame_count=frame_count, fps=6, view=views[place])


def write_organ(folder: Path, index: int, *, seed: int) -> Row:
    name = write_frames(folder, index, [organ_scan(Rng(seed, index))], fps=1)
    return {"path": name, "view": "OTHER", "exam": "other"}


def write_frames(folder: Path, index: int, frames: Sequence[Picture], fps: float) -> str:
    path = folder / f"{index:06}.{'mp4' if len(frames) > 1 else 'jpg'}"
    if len(frames) > 1:
        write_video(path, frames, fps)
    else:
        path.write_bytes(encode_picture(frames[0], ".jpg", jpeg_quality=45 + index % 51))
    with path.open("ab") as file:  # a valid MP4 box, and ignored after a JPEG
        file.write((8 + len(SIMULATED_MARK)).to_bytes(4) + b"free" + SIMULATED_MARK.encode())
    return path.name
