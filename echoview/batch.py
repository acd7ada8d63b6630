"""Analyses many files, several at once, and yields them in order."""

import threading
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from echoview.analysis import Analysis, Analyzer
from echoview.errors import MediaError
from echoview.media.clip import Clip
from echoview.media.discovery import Found
from echoview.media.reader import open_clip
from echoview.runtime.interface import core_count


@dataclass(frozen=True)
class Outcome:
    path: Path
    clip: Clip | None = None
    analysis: Analysis | None = None
    error: str | None = None


def threads_for(file_count: int) -> int:
    """A clip on each core beats all cores on each clip, since decoding then runs in parallel."""
    return max(1, core_count() // max(file_count, 1))


def analyze_files(
    analyzer: Analyzer,
    files: Sequence[Found],
    *,
    exam: str = "auto",
    mm_per_px: float | None = None,
) -> Generator[Outcome, None, None]:
    stopped = threading.Event()

    def watch(share: float) -> None:
        if stopped.is_set():
            raise CancelledError

    def analyze(found: Found) -> Outcome:
        if found.error:
            return Outcome(found.path, error=found.error)
        try:
            clip = open_clip(found.path)
            analysis = analyzer.analyze(clip, exam=exam, mm_per_px=mm_per_px, progress=watch)
        except MediaError as error:
            return Outcome(found.path, error=str(error))
        return Outcome(found.path, clip, analysis)

    workers = analyzer.engine.clips_at_once
    pool, running = ThreadPoolExecutor(workers), deque[Future[Outcome]]()
    try:
        for found in files:
            running.append(pool.submit(analyze, found))
            if len(running) > 4 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        stopped.set()
        pool.shutdown(cancel_futures=True)
