"""Names for a file's content. Reviews are filed under them, so neither may ever change."""

import hashlib
import os
from pathlib import Path

from echoview.media.faults import reading

_SAMPLE_BYTES = 2**18
_SAMPLES = 16


def fingerprint(path: Path) -> str:
    """The SHA-256 of the whole file, as `sha256sum` prints it."""
    with reading(path), path.open("rb", buffering=0) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def released_fingerprint(path: Path) -> str:
    """The key in a store of schema 1. Over 4 MB it only samples, so two cines may share it."""
    with reading(path), path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        digest = hashlib.sha256(str(size).encode())
        span = max(size - _SAMPLE_BYTES, 0)
        for sample in range(_SAMPLES if span else 1):
            file.seek(span * sample // (_SAMPLES - 1))
            digest.update(file.read(_SAMPLE_BYTES))
    return digest.hexdigest()[:32]
