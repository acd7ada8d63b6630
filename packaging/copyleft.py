"""Finds what is under the GPL among an installer's contents. The LGPL is allowed."""

import re
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

_LIBRARY = re.compile(
    r"(lib)?(x26[45]|xvid|postproc|rubberband|vidstab|frei0r|fftw|gsl|jbig|lzo2|readline|gdbm"
    r"|Qt6?(Charts|DataVisualization|Graphs|Quick3D|VirtualKeyboard|WaylandCompositor))",
    re.IGNORECASE,
)
_FFMPEG = re.compile(r"avcodec|avformat|avutil|ffmpeg")
_GPL = re.compile(r"(?<![A-Za-z])A?GPL|GNU (Affero )?General Public")
_OTHER_TERMS = re.compile(r"\bor\b(?![ -]later)|exception", re.IGNORECASE)


def under_gpl(packages: Iterable[metadata.Distribution], libraries: Iterable[str]) -> list[str]:
    names = [package.name for package in packages if any(map(_is_gpl, _declared(package)))]
    for path in map(Path, libraries):
        # FFmpeg's licence depends on how it was built, and it says which.
        if _LIBRARY.match(path.name) or (
            _FFMPEG.search(path.name) and re.search(rb"license: (GPL|nonfree)", path.read_bytes())
        ):
            names.append(path.name)
    return sorted(names)


def _declared(package: metadata.Distribution) -> Iterator[str]:
    """Its own terms. A long `License` field goes on to those of the libraries that it holds."""
    fields = package.metadata
    yield (fields.get("License-Expression") or fields.get("License") or "").partition("\n")[0]
    classifiers = fields.get_all("Classifier") or []
    yield " or ".join(each for each in classifiers if each.startswith("License"))


def _is_gpl(terms: str) -> bool:
    return bool(_GPL.search(terms)) and not _OTHER_TERMS.search(terms)
