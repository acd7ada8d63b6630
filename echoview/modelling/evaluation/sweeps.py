"""Measures finished ONSD bundles, through the product's own pipeline, on unseen sweeps."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from echoview.analysis import Analyzer
from echoview.media.reader import open_clip
from echoview.modelling.evaluation.estimates import bootstrap, share
from echoview.modelling.evaluation.ocular import judged, length_mm
from echoview.modelling.evaluation.ranking import Metrics, Scored, ranking_metrics
from echoview.modelling.training.console import tracked
from echoview.modelling.training.tables import read_labels


def evaluate_sweeps(analyzer: Analyzer, sources: Sequence[Path]) -> tuple[Metrics, Metrics]:
    """The figures of frame choice, and of the widths."""
    rows = [row for source in sources for row in read_labels(source, "path", "key_frames")]
    scored: Scored = []
    usable, kept = [], []
    errors_mm: dict[str, list[float]] = {"onsd_mm": [], "nerve_mm": []}
    for row in tracked(rows, "Scoring sweeps"):
        clip, scale, keys = open_clip(row.file()), row.number("mm_per_px"), row.key_frames()
        onsd = judged(analyzer, clip, scale)
        scored.append((keys, np.array(onsd.scores)))
        usable.append(onsd.usable)
        if not (keys and onsd.usable):
            continue
        kept.append(onsd)
        for column, calipers in {"onsd_mm": onsd.calipers, "nerve_mm": onsd.nerve}.items():
            if (true := row.number(column)) and (found := length_mm(clip, scale, calipers)):
                errors_mm[column].append(found - true)
    called, has_key = np.array(usable), np.array([bool(keys) for keys, _ in scored])
    choice = ranking_metrics(scored) | {
        "sensitivity: rejected, of those without a key frame": share(~called[~has_key]),
        "specificity: kept, of those with one": share(called[has_key]),
    }
    sheath, nerve = map(np.array, errors_mm.values())
    return choice, {
        "calipers proposed, of those kept": share([bool(onsd.calipers) for onsd in kept]),
        "mean absolute error, mm": bootstrap(np.abs(sheath)),
        "bias, mm": bootstrap(sheath),
        "over 1 mm too low": share(sheath < -1),
        "frames disagree": share([onsd.frames_disagree for onsd in kept if onsd.calipers]),
        "nerve: mean absolute error, mm": bootstrap(np.abs(nerve)),
        "nerve: bias, mm": bootstrap(nerve),
    }
