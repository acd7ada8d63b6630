"""Finds the files to open among files, folders and DICOMDIR exports."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from echoview.errors import MediaError
from echoview.media import limits
from echoview.media.faults import reading
from echoview.media.reader import kind_of

# A file with such a name and other content is broken, so it earns a message instead of silence.
_MEDIA_SUFFIXES = {".dcm", ".dicom", ".mp4", ".mov", ".avi", ".gif", ".png", ".jpg", ".jpeg"}
_DIRECTORY_CLASS = b"1.2.840.10008.1.3.10"


@dataclass(frozen=True)
class Found:
    path: Path
    error: str | None = None  # set for a folder or link that cannot be searched


def natural_order(path: Path) -> list[tuple[int, str]]:
    """Sorts clip2 before clip10."""
    parts = re.findall(r"([0-9]{0,18})([^0-9]*)", str(path).casefold())
    return [(int(number or -1), text) for number, text in parts]


def find_files(paths: Iterable[str | os.PathLike[str]]) -> list[Found]:
    """Each file once, in order. A file that was named is kept whatever it holds."""
    search = _Search()
    found: list[Found] = []
    for path in map(Path, paths):
        try:
            found += list(search.named(path))
        except MediaError as error:
            found.append(Found(path, f"{path.name}: {error}."))
    return found


class _Search:
    def __init__(self) -> None:
        self._seen: set[str] = set()
        self._entries = self._repeats = 0

    def named(self, path: Path) -> Iterator[Found]:
        self._entries = self._repeats = 0
        root = path.parent if _is_index(path) else path
        if not self._is_new(root):
            return
        if not os.path.isdir(root):
            yield Found(root)
            return
        files = list(self._folder(root, 0))
        if not files and not self._repeats:
            raise MediaError("the folder holds no DICOM, video or picture files")
        yield from files

    def _is_new(self, path: Path) -> bool:
        real = os.path.realpath(path)
        new = real not in self._seen
        self._seen.add(real)
        self._repeats += not new
        return new

    def _folder(self, folder: Path, depth: int) -> Iterator[Found]:
        try:
            with reading(folder):
                if depth > limits.MAX_FOLDER_DEPTH:
                    raise MediaError(
                        f"it is over the limit of {limits.MAX_FOLDER_DEPTH} folders deep"
                    )
                entries = [entry for entry in folder.iterdir() if not entry.name.startswith(".")]
        except MediaError as error:
            yield Found(folder, str(error))
            return
        self._entries += len(entries)
        if self._entries > limits.MAX_FILES:
            raise MediaError(
                f"it is over the limit of {limits.MAX_FILES:,} files. Open a part of it"
            )
        for entry in sorted(entries, key=natural_order):
            if os.path.isdir(entry) and folder.resolve().is_relative_to(entry.resolve()):
                yield Found(entry, f"{entry.name}: the link loops back to a folder that holds it.")
            elif not self._is_new(entry):
                continue
            elif os.path.isdir(entry):
                yield from self._folder(entry, depth + 1)
            elif _is_worth_opening(entry):
                yield Found(entry)


def _is_index(path: Path) -> bool:
    """A DICOMDIR stands for its folder: the files beside it are the truth, and it may be stale."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        return _DIRECTORY_CLASS in file.read(256)


def _is_worth_opening(path: Path) -> bool:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            return False
        if kind_of(path) is None:
            return path.suffix.lower() in _MEDIA_SUFFIXES or (
                not path.suffix and not path.stat().st_size
            )
        return not _is_index(path)
    except OSError:
        return True  # opening it will name the cause
