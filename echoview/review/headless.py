"""Studies with their results and saved reviews, without a window."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from echoview.analysis import Analyzer
from echoview.errors import MediaError
from echoview.media.discovery import find_files
from echoview.media.reader import fingerprint, open_clip
from echoview.review.store import Store
from echoview.review.study import Study
from echoview.review.workspace import Workspace


def review_files(
    paths: Sequence[Path], analyzer: Analyzer, store: Store, mm_per_px: float | None
) -> tuple[list[Study], list[str]]:
    """The studies, and a message for each file that failed. Nothing is stored."""
    workspace, problems = Workspace(store), []
    for found in find_files(paths):
        key = None
        try:
            if found.error:
                raise MediaError(found.error)
            clip, key = open_clip(found.path), fingerprint(found.path)
            if workspace.add(key, clip):
                _analyse(workspace, key, analyzer, mm_per_px)
        except MediaError as error:
            problems.append(str(error))
            if key:
                workspace.fail(key, str(error))
    return workspace.studies(), problems


def _analyse(workspace: Workspace, key: str, analyzer: Analyzer, mm_per_px: float | None) -> None:
    item = workspace.items[key]
    workspace.items[key] = item = replace(
        item, review=replace(item.review, mm_per_px=item.review.mm_per_px or mm_per_px)
    )
    question = workspace.question(key, analyzer.version)
    if not workspace.recall(key, question):
        analysis = analyzer.analyze(item.clip, exam=question.exam, mm_per_px=question.mm_per_px)
        workspace.items[key] = replace(item, analysis=analysis)
