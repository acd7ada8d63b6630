"""Which of the files and folders that a person named are to be sent."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from echoview.media.discovery import list_files
from echoview.media.reader import Kind, kind_of


def dicom_among(paths: Sequence[Path]) -> tuple[list[Path], dict[Path, str]]:
    """The files, and each path that gives none with the cause. A folder's other files stay."""
    files: dict[Path, Path] = {}
    faults: dict[Path, str] = {}
    for path in paths:
        listing = list_files([path])
        unread = {each.path: each.error for each in listing.found if each.error}
        if listing.companions:  # a folder of reports alone holds no clip, which is no fault here
            unread.pop(path, None)
        found = [each.path for each in listing.found if not each.error] + listing.companions
        wanted = [each for each in found if each == path or _should_be_dicom(each)]
        if not wanted and not unread:
            faults[path] = "The folder holds no DICOM file."
        faults |= {each: error.removeprefix(f"{each.name}: ") for each, error in unread.items()}
        files |= {each.resolve(): each for each in wanted}
    return list(files.values()), faults


def _should_be_dicom(path: Path) -> bool:
    """One that is broken or unreadable earns a message."""
    with suppress(OSError):
        return path.suffix.lower() in (".dcm", ".dicom") or kind_of(path) == Kind.DICOM
    return True
